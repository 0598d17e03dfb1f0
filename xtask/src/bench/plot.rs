//! Each tool's latency distribution, with the tail stretched out.

use std::path::Path;

use anyhow::{Context, Result};
use plotters::coord::Shift;
use plotters::prelude::*;
use rangekeeper_board::output::{Output, Series};

use super::tables::{FLOOR, PEERS, QUEUED, SUSTAINED};

/// The horizontal axis counts nines: 2 is p99. Beyond four, pre-emption is all that shows.
const NINES: u32 = 4;
const POINTS_PER_NINE: u32 = 16;
const LEAST_NS: f64 = 20.0;
const GREATEST_NS: f64 = 30_000.0;
const FONT: (&str, u32) = ("sans-serif", 16);

/// In the order of the tables. Apart from the grey, they are Okabe and Ito's, for colour-blind eyes.
const COLOURS: [RGBColor; 7] = [
    RGBColor(130, 130, 130),
    RGBColor(86, 180, 233),
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(0, 158, 115),
];

pub fn draw(pairs: &Output, path: &Path) -> Result<()> {
    let page = SVGBackend::new(path, (960, 460)).into_drawing_area();
    page.fill(&WHITE)?;
    let (panels, legend) = page.split_vertically(400);
    let (left, right) = panels.split_horizontally(480);
    let tools = |ours: &[_]| [&[FLOOR], ours, &PEERS].concat();
    let series = |ours, part| -> Vec<_> {
        tools(ours).iter().map(|(_, case)| pairs.series(case, part)).collect()
    };
    panel(&left, "In bursts", &series(&QUEUED, "each"))?;
    panel(&right, "Sustained", &series(&SUSTAINED, "sustained"))?;

    // A column for each tool, and the floor apart.
    let places = [(50, 0), (310, 0), (310, 1), (580, 0), (580, 1), (790, 0), (790, 1)];
    for (((label, case), colour), (x, row)) in tools(&QUEUED).iter().zip(COLOURS).zip(places) {
        if pairs.series(case, "each").is_some() {
            let y = 16 + 22 * row;
            legend.draw(&PathElement::new([(x, y), (x + 22, y)], colour.stroke_width(3)))?;
            legend.draw(&Text::new(*label, (x + 28, y - 6), FONT))?;
        }
    }
    page.present().with_context(|| format!("cannot write {}", path.display()))
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn panel(area: &Area, title: &str, all: &[Option<&Series>]) -> Result<()> {
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT.0, 20))
        .margin(10)
        .margin_right(30)
        .x_label_area_size(44)
        .y_label_area_size(72)
        .build_cartesian_2d(0.0..f64::from(NINES), (LEAST_NS..GREATEST_NS).log_scale())?;
    chart
        .configure_mesh()
        .x_labels(NINES as usize + 1)
        .x_label_formatter(&|nines| percentile_label(*nines))
        .y_label_formatter(&|nanos| format!("{nanos:.0}"))
        .x_desc("percentile")
        .y_desc("one pair and its timing, ns")
        .label_style(FONT)
        .x_max_light_lines(0)
        .light_line_style(BLACK.mix(0.05))
        .bold_line_style(BLACK.mix(0.2))
        .draw()?;
    for (series, colour) in all.iter().zip(COLOURS) {
        let Some(series) = series else { continue };
        chart.draw_series(LineSeries::new(points(series), colour.stroke_width(2)))?;
    }
    Ok(())
}

fn share(nines: f64) -> f64 {
    1.0 - 10_f64.powf(-nines)
}

fn percentile_label(nines: f64) -> String {
    format!("{:.*}", (nines as usize).saturating_sub(2), share(nines) * 100.0)
}

fn points(series: &Series) -> impl Iterator<Item = (f64, f64)> {
    (1..=NINES * POINTS_PER_NINE).filter_map(|point| {
        let nines = f64::from(point) / f64::from(POINTS_PER_NINE);
        let nanos = series.quantile(share(nines))?;
        // Plotters would draw it on the upper edge, as if it were no greater.
        (nanos <= GREATEST_NS).then_some((nines, nanos))
    })
}
