//! The `csv` format.

use crate::report::{Durations, Identity, Number, Report};
use anyhow::Result;
use serde::Serialize;

const IDENTITY: [&str; 7] = ["run", "kind", "domain", "category", "name", "cut", "count"];
const DURATIONS: [&str; 11] = [
    "total_ns",
    "self_ns",
    "mean_ns",
    "stddev_ns",
    "min_ns",
    "max_ns",
    "p50_ns",
    "p90_ns",
    "p99_ns",
    "percentile_samples",
    "saturated",
];
const VALUES: [&str; 4] = ["last", "min", "max", "mean"];
const GPU_TIME: [&str; 3] = ["gpu_launches", "gpu_timed_launches", "gpu_ns"];
const GPU_WORK: [&str; 4] = ["symbol", "launches", "bytes", "bytes_per_second"];

/// All rows in one table, with the names of the JSON fields as columns.
pub fn plain(report: &Report) -> Result<Vec<u8>> {
    let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    out.write_record([&IDENTITY[..], &DURATIONS, &VALUES, &GPU_TIME, &GPU_WORK].concat())?;
    for row in &report.ranges {
        out.serialize((
            identity(&row.id, row.durations.count),
            durations(&row.durations, Some(row.self_ns)),
            [""; VALUES.len()],
            (row.gpu_launches, row.gpu_timed_launches, row.gpu_ns),
            [""; GPU_WORK.len()],
        ))?;
    }
    for row in &report.gpu {
        let (symbol, rate) = (inert(row.symbol.printable()), one_decimal(row.bytes_per_second));
        out.serialize((
            identity(&row.id, row.durations.count),
            durations(&row.durations, None),
            [""; VALUES.len() + GPU_TIME.len()],
            (symbol, row.launches, row.bytes, rate),
        ))?;
    }
    for row in report.marks.iter().chain(&report.counters) {
        let values: [Number; VALUES.len()] = [row.last, row.min, row.max, row.mean];
        let gpu = [""; GPU_TIME.len() + GPU_WORK.len()];
        out.serialize((identity(&row.id, row.count), [""; DURATIONS.len()], values, gpu))?;
    }
    Ok(out.into_inner()?)
}

fn identity(id: &Identity, count: u64) -> impl Serialize {
    let names = [&id.domain, &id.category, &id.name].map(|name| inert(name.printable()));
    (id.run, id.kind, names, id.cut, count)
}

fn durations(all: &Durations, self_ns: Option<u64>) -> impl Serialize {
    (
        (all.total_ns, self_ns, one_decimal(all.mean_ns), one_decimal(all.stddev_ns)),
        (all.min_ns, all.max_ns, all.p50_ns, all.p90_ns, all.p99_ns),
        (all.percentile_samples, all.saturated),
    )
}

pub fn one_decimal(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.1}"))
}

/// Keeps a spreadsheet from taking `text` for a formula.
pub fn inert(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
