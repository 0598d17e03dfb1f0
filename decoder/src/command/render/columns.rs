//! The columns of the tables of ranges, of GPU work and of values, and what each row shows in them, on a terminal
//! and in the page. `csv` has its own.
//! A new figure is first a field in `report::figures` or `report::gpu`, which puts it into JSON.

use super::grid::Column;
use crate::command::units::{self, ABSENT};
use crate::report::{Durations, GpuWork, Kind, Number, Range, Series};
use crate::text;

/// A figure as it is shown, and what it is sorted by.
#[derive(serde::Serialize)]
pub struct Cell(pub String, pub Option<f64>);

/// One row's figures.
pub type Cells = Vec<Cell>;

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self(text.into(), None)
    }

    pub fn after(self, sign: &str) -> Self {
        Self(sign.to_owned() + &self.0, self.1)
    }
}

pub fn texts(cells: Cells) -> Vec<String> {
    cells.into_iter().map(|cell| cell.0).collect()
}

/// A column, whether it is shown, and how to fill it.
pub type Layout<'a, T> = [(Column, bool, &'a dyn Fn(&T) -> Cell)];

const MAX: Column = Column { heading: "observed max", brief: "obs. max", importance: 8 };

pub fn of_ranges(rows: &[&Range]) -> (Vec<Column>, Vec<Cells>) {
    let any = |test: fn(&Range) -> bool| rows.iter().any(|row| test(row));
    let has_gpu = any(|row| row.gpu_launches > 0);
    let total = if has_gpu {
        Column { heading: "CPU total", brief: "CPU", importance: 5 }
    } else {
        Column::new("total", 5)
    };
    let gpu_total = Column { heading: "GPU total", brief: "GPU", importance: 5 };
    let layout: &Layout<'_, Range> = &[
        (Column::new("count", 7), true, &|row| count(row.durations.count)),
        (total, true, &|row| total_of(&row.durations, row.durations.total_ns)),
        (gpu_total, has_gpu, &|row| gpu_sum(row.gpu_ns, row.gpu_timed_launches, row.gpu_launches)),
        (Column::new("timed", 5), any(Range::is_partly_timed), &|row| match row.gpu_launches {
            0 => Cell::text(ABSENT),
            launches => share(row.gpu_timed_launches, launches),
        }),
        (Column::new("self", 1), true, &|row| total_of(&row.durations, row.self_ns)),
        (Column::new("mean", 2), true, &|row| mean(&row.durations)),
        (Column::new("p50", 3), true, &|row| percentile(&row.durations, row.durations.p50_ns)),
        (Column::new("p99", 6), true, &|row| percentile(&row.durations, row.durations.p99_ns)),
        (MAX, true, &|row| duration(row.durations.max_ns)),
        (Column::new("its id", 4), any(|row| worst_id(row).is_some()), &|row| {
            Cell::text(worst_id(row).map_or(ABSENT.into(), text::printable))
        }),
        (Column::new("sampled", 6), any(|row| row.durations.times.is_thinned()), &|row| {
            share(row.durations.percentile_samples, row.durations.count)
        }),
    ];
    fill(layout, rows)
}

pub fn of_gpu_work(rows: &[&GpuWork]) -> (Vec<Column>, Vec<Cells>) {
    let any = |test: fn(&GpuWork) -> bool| rows.iter().any(|row| test(row));
    let layout: &Layout<'_, GpuWork> = &[
        (Column::new("launches", 7), true, &|row| count(row.launches)),
        (Column::new("timed", 7), any(GpuWork::is_partly_timed), &|row| count(row.durations.count)),
        (Column::new("total", 6), true, &|row| {
            gpu_sum(row.durations.total_ns, row.durations.count, row.launches)
        }),
        (Column::new("mean", 5), true, &|row| mean(&row.durations)),
        (Column::new("min", 3), true, &|row| duration(row.durations.min_ns)),
        (Column::new("p50", 1), true, &|row| percentile(&row.durations, row.durations.p50_ns)),
        (Column::new("p99", 2), true, &|row| percentile(&row.durations, row.durations.p99_ns)),
        (MAX, true, &|row| duration(row.durations.max_ns)),
        (Column::new("sampled", 2), any(|row| row.durations.times.is_thinned()), &|row| {
            share(row.durations.percentile_samples, row.durations.count)
        }),
        (Column::new("bytes", 4), any(|row| row.id.kind == Kind::Copy), &|row| {
            Cell(units::prefixed(row.bytes as f64, "B"), Some(row.bytes as f64))
        }),
        (Column::new("bandwidth", 4), any(|row| row.bytes_per_second.is_some()), &|row| {
            Cell(
                row.bytes_per_second.map_or(ABSENT.into(), |rate| units::prefixed(rate, "B/s")),
                row.bytes_per_second,
            )
        }),
    ];
    fill(layout, rows)
}

pub fn of_series(rows: &[&Series]) -> (Vec<Column>, Vec<Cells>) {
    let is_valued = rows.iter().any(|row| row.last.0.to_f64().is_some());
    let number = |it: Number| Cell(units::number(it), it.0.to_f64());
    let layout: &Layout<'_, Series> = &[
        (Column::new("count", 5), true, &|row| known_count(Some(row.count))),
        (Column::new("last", 4), is_valued, &|row| number(row.last)),
        (Column::new("min", 2), is_valued, &|row| number(row.min)),
        (Column::new("mean", 1), is_valued, &|row| number(row.mean)),
        (Column::new("max", 3), is_valued, &|row| number(row.max)),
    ];
    fill(layout, rows)
}

pub fn fill<T>(layout: &Layout<'_, T>, rows: &[&T]) -> (Vec<Column>, Vec<Cells>) {
    let shown = || layout.iter().filter(|(_, is_shown, _)| *is_shown);
    let cells = rows.iter().map(|row| shown().map(|(_, _, cell)| cell(row)).collect());
    (shown().map(|(column, ..)| *column).collect(), cells.collect())
}

fn worst_id(row: &Range) -> Option<&str> {
    row.durations.worst.as_ref()?.id.as_deref()
}

fn bound(sum: u64) -> &'static str {
    if sum == u64::MAX { ">" } else { "" }
}

fn count(count: u64) -> Cell {
    known_count(Some(count)).after(bound(count))
}

pub fn known_count(count: Option<u64>) -> Cell {
    Cell(count.map_or(ABSENT.into(), units::count), count.map(|it| it as f64))
}

pub fn duration(nanos: Option<u64>) -> Cell {
    time(nanos.map(|it| it as f64))
}

pub fn time(nanos: Option<f64>) -> Cell {
    Cell(nanos.map_or(ABSENT.into(), units::duration), nanos)
}

fn total_of(all: &Durations, nanos: u64) -> Cell {
    duration((all.count > 0).then_some(nanos)).after(bound(nanos))
}

fn gpu_sum(nanos: u64, timed: u64, launches: u64) -> Cell {
    duration((timed > 0).then_some(nanos)).after(if (1..launches).contains(&timed) {
        "≥"
    } else {
        bound(nanos)
    })
}

fn mean(all: &Durations) -> Cell {
    time(all.mean_ns)
}

pub fn percentile(all: &Durations, nanos: Option<u64>) -> Cell {
    duration(nanos).after(if all.times.is_thinned() && nanos.is_some() { "~" } else { "" })
}

fn share(part: u64, whole: u64) -> Cell {
    let text = if part < whole { units::share(part, whole) } else { "all".into() };
    Cell(text, Some(part as f64 / whole.max(1) as f64))
}
