//! The page's rows, each with its figures over time and its distribution.

use super::time_line::TimeLine;
use crate::command::render::{labels, notes};
use crate::command::units;
use crate::decode::{Bucket, Reread, Stretch, Trend};
use crate::report::{Budget, Durations, Places, Report, Row};
use anyhow::Result;
use indexmap::IndexSet;
use serde::Serialize;
use std::ops::RangeInclusive;

/// The rows share this many points in time, which take 8 MB or so.
const POINTS: usize = 180_000;
const POINTS_OF_A_ROW: RangeInclusive<usize> = 8..=2000;
/// Neighbouring buckets are joined to keep a distribution within this.
const BARS: usize = 128;

#[derive(Serialize)]
pub struct Shown<'a> {
    name: String,
    domain: String,
    kind: &'static str,
    group: Option<String>,
    count: u64,
    budgets: &'a [Budget],
    misses: Option<u64>,
    headroom_ns: Option<i64>,
    /// Of a mark or a counter: the last, the least, the mean and the greatest.
    values: Option<[String; 4]>,
    /// The values that were no miss, by each budget that it had.
    value_limits: IndexSet<String>,
    times: Option<Times>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Times {
    total_ns: u64,
    mean_ns: Option<f64>,
    min_ns: Option<u64>,
    p50_ns: Option<u64>,
    p90_ns: Option<u64>,
    p99_ns: Option<u64>,
    max_ns: Option<u64>,
    is_thinned: bool,
    worst: Option<Worst>,
    /// Each bar's least and greatest time, and its count.
    bars: Vec<[u64; 3]>,
    /// A pause in which the row did not run is `None`.
    points: Vec<Option<Point>>,
    /// The longest time that one point stands for.
    point_ms: u64,
}

/// When, p50, p99, the maximum, the count and the misses. It stands where its maximum was.
type Point = (u64, Option<u64>, Option<u64>, u64, u64, u64);

#[derive(Serialize)]
struct Worst {
    at_ms: Option<u64>,
    text: String,
}

pub fn show<'a>(
    report: &'a Report,
    places: &Places,
    time_line: &TimeLine<'_>,
    replay: Reread<'_>,
) -> Result<Vec<Shown<'a>>> {
    let share = POINTS / (report.ranges.len() + report.gpu.len()).max(1);
    let most = share.clamp(*POINTS_OF_A_ROW.start(), *POINTS_OF_A_ROW.end());
    let mut trends = Vec::from_iter(report.rows().map(|_| Trend::new(most)));
    replay(&mut |window| {
        let place_ms =
            |monotonic_ns| time_line.place_ms(window.header.run, monotonic_ns).unwrap_or(0);
        let extent = place_ms(window.opened_ns())..place_ms(window.header.monotonic_ns);
        places.of(window).for_each(|(place, figures)| trends[place].add(extent.clone(), &figures));
        Ok(())
    })?;
    Ok(report.rows().zip(trends).map(|(row, trend)| Shown::new(row, &trend, time_line)).collect())
}

impl<'a> Shown<'a> {
    fn new(row: Row<'a>, trend: &Trend, time_line: &TimeLine<'_>) -> Self {
        let (id, found) = (row.id(), row.supervision());
        let (mut notes, values) = match row {
            Row::Range(range) => (notes::on_range(range), None),
            Row::Gpu(work) => (notes::on_gpu_work(work), None),
            Row::Series(it) => {
                (Vec::new(), Some([it.last, it.min, it.mean, it.max].map(units::number)))
            }
        };
        notes.extend(notes::on_supervision((id, found)));
        let plotted =
            trend.stretches().iter().map(|it| it.times.timing.count).fold(0, u64::saturating_add);
        if row.durations().is_some_and(|all| plotted < all.count) {
            let [part, whole] = [plotted, row.count()].map(units::count);
            notes.push(format!(
                "The windows that are in the log hold {part} of its {whole} instances."
            ));
        }
        Self {
            name: labels::row(id),
            domain: id.domain.printable(),
            kind: id.kind.name(),
            group: labels::part(&id.part),
            count: row.count(),
            budgets: &found.budgets,
            misses: row.misses(),
            headroom_ns: found.headroom_ns,
            values,
            value_limits: found.budgets.iter().filter_map(labels::value_limits).collect(),
            times: row.durations().map(|all| Times::new(all, trend.stretches(), time_line)),
            notes,
        }
    }
}

impl Times {
    fn new(all: &Durations, stretches: &[Stretch], time_line: &TimeLine<'_>) -> Self {
        let worst = all.worst.as_ref().map(|worst| {
            let thread = labels::thread(worst.thread, worst.thread_name.as_deref());
            let mut facts = vec![format!("{} on {thread}", units::nanos(worst.duration_ns))];
            facts.extend(worst.parent.as_ref().map(|name| format!("in \"{}\"", name.printable())));
            facts.extend(labels::details(worst.id.as_deref(), worst.payload));
            facts.extend(units::moment(worst.when).map(|moment| format!("at {moment}")));
            let text = format!("{}, in run {}", facts.join(", "), worst.run);
            Worst { at_ms: time_line.place_ms(worst.run.0, worst.monotonic_ns), text }
        });
        let lengths = stretches.iter().map(|it| it.extent.end.saturating_sub(it.extent.start));
        let point_ms = lengths.max().unwrap_or(0);
        Self {
            total_ns: all.total_ns,
            mean_ns: all.mean_ns,
            min_ns: all.min_ns,
            p50_ns: all.p50_ns,
            p90_ns: all.p90_ns,
            p99_ns: all.p99_ns,
            max_ns: all.max_ns,
            is_thinned: all.times.is_thinned(),
            worst,
            bars: bars(&all.times.histogram.buckets()),
            points: points(stretches, point_ms),
            point_ms,
        }
    }
}

fn points(stretches: &[Stretch], point_ms: u64) -> Vec<Option<Point>> {
    let (mut points, mut reached_ms) = (Vec::new(), None::<u64>);
    for Stretch { extent, peak_at, times, misses } in stretches {
        let pause_ms = reached_ms.map_or(0, |reached_ms| extent.start.saturating_sub(reached_ms));
        if pause_ms > point_ms / 2 + 1 {
            points.push(None);
        }
        reached_ms = reached_ms.max(Some(extent.end));
        let [p50_ns, p99_ns] = [50, 99].map(|percent| times.percentile_ns(percent));
        let (max_ns, count) = (times.timing.max_ns, times.timing.count);
        points.push(Some((*peak_at, p50_ns, p99_ns, max_ns, count, *misses)));
    }
    points
}

/// Bars are equally wide on a logarithmic axis, or nearly. Their number a doubling falls until they fit.
fn bars(buckets: &[Bucket]) -> Vec<[u64; 3]> {
    use rangekeeper_core::frame::buckets::{MAX_PRECISION, bounds, index};
    let is_within = |precision: &u8| {
        buckets.iter().all(|it| index(it.low_ns, *precision) == index(it.high_ns, *precision))
    };
    let joined = (0..=MAX_PRECISION).rev().filter(is_within).map(|precision| {
        let bars =
            buckets.chunk_by(|a, b| index(a.low_ns, precision) == index(b.low_ns, precision));
        let bars = bars.filter_map(|alike| {
            let (low_ns, high_ns) = bounds(index(alike[0].low_ns, precision), precision)?;
            Some([low_ns, high_ns, alike.iter().map(|it| it.count).fold(0, u64::saturating_add)])
        });
        bars.collect::<Vec<_>>()
    });
    joined.into_iter().find(|bars| bars.len() <= BARS).unwrap_or_default()
}
