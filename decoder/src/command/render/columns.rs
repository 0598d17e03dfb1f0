//! The columns of the tables of ranges and of GPU work, and what each row shows in them. `csv` has its own.
//! A new figure is first a field in `report::figures` or `report::gpu`, which puts it into JSON.

use super::grid::Column;
use crate::command::units::{self, ABSENT};
use crate::report::{Durations, GpuWork, Kind, Range};
use crate::text;

/// One row's figures.
pub type Cells = Vec<String>;

/// A column, whether it is shown, and how to fill it.
pub type Layout<'a, T> = [(Column, bool, &'a dyn Fn(&T) -> String)];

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
            0 => ABSENT.into(),
            launches => share(row.gpu_timed_launches, launches),
        }),
        (Column::new("self", 1), true, &|row| total_of(&row.durations, row.self_ns)),
        (Column::new("mean", 2), true, &|row| mean(&row.durations)),
        (Column::new("p50", 3), true, &|row| percentile(&row.durations, row.durations.p50_ns)),
        (Column::new("p99", 6), true, &|row| percentile(&row.durations, row.durations.p99_ns)),
        (MAX, true, &|row| duration(row.durations.max_ns)),
        (Column::new("its id", 4), any(|row| worst_id(row).is_some()), &|row| {
            worst_id(row).map_or(ABSENT.into(), text::printable)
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
            units::prefixed(row.bytes as f64, "B")
        }),
        (Column::new("bandwidth", 4), any(|row| row.bytes_per_second.is_some()), &|row| {
            row.bytes_per_second.map_or(ABSENT.into(), |rate| units::prefixed(rate, "B/s"))
        }),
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

fn count(count: u64) -> String {
    format!("{}{}", bound(count), units::count(count))
}

fn duration(nanos: Option<u64>) -> String {
    nanos.map_or(ABSENT.into(), |nanos| units::duration(nanos as f64))
}

fn total_of(all: &Durations, nanos: u64) -> String {
    format!("{}{}", bound(nanos), duration((all.count > 0).then_some(nanos)))
}

fn gpu_sum(nanos: u64, timed: u64, launches: u64) -> String {
    let sign = if (1..launches).contains(&timed) { "≥" } else { bound(nanos) };
    format!("{sign}{}", duration((timed > 0).then_some(nanos)))
}

fn mean(all: &Durations) -> String {
    all.mean_ns.map_or(ABSENT.into(), units::duration)
}

fn percentile(all: &Durations, nanos: Option<u64>) -> String {
    let sign = if all.times.is_thinned() && nanos.is_some() { "~" } else { "" };
    format!("{sign}{}", duration(nanos))
}

fn share(part: u64, whole: u64) -> String {
    if part < whole { units::share(part, whole) } else { "all".into() }
}
