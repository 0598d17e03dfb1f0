//! The two CSV formats.

use crate::report::{Identity, Kind, Number, Report};
use anyhow::Result;
use csv::Writer;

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

const NSYS: [&str; 10] = [
    "Time (%)",
    "Total Time (ns)",
    "Instances",
    "Avg (ns)",
    "Med (ns)",
    "Min (ns)",
    "Max (ns)",
    "StdDev (ns)",
    "Style",
    "Range",
];

/// Ranges, marks and counters in one table, with the names of the JSON fields as columns.
pub fn plain(report: &Report) -> Result<Vec<u8>> {
    let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    out.write_record(IDENTITY.iter().chain(&DURATIONS).chain(&VALUES))?;
    let identity = |id: &Identity, count: u64| {
        let names = [&id.domain, &id.category, &id.name].map(|name| inert(name.printable()));
        (id.run, id.kind, names, id.cut, count)
    };
    for row in &report.ranges {
        out.serialize((
            identity(&row.id, row.count),
            (row.total_ns, row.self_ns, one_decimal(row.mean_ns), one_decimal(row.stddev_ns)),
            (row.min_ns, row.max_ns, row.p50_ns, row.p90_ns, row.p99_ns),
            (row.percentile_samples, row.saturated),
            [""; VALUES.len()],
        ))?;
    }
    for row in report.marks.iter().chain(&report.counters) {
        let values: [Number; VALUES.len()] = [row.last, row.min, row.max, row.mean];
        out.serialize((identity(&row.id, row.count), [""; DURATIONS.len()], values))?;
    }
    Ok(out.into_inner()?)
}

/// As `nsys stats -r nvtx_sum -f csv`. Names are kept byte for byte, except on a terminal.
pub fn nsys(report: &Report, is_terminal: bool) -> Result<Vec<u8>> {
    let mut out = Writer::from_writer(Vec::new());
    out.write_record(NSYS)?;
    let all_ns: f64 = report.ranges.iter().map(|row| row.total_ns as f64).sum();
    for row in &report.ranges {
        let figures = [
            one_decimal(Some(100.0 * row.total_ns as f64 / all_ns.max(1.0))),
            row.total_ns.to_string(),
            row.count.to_string(),
            one_decimal(row.mean_ns),
            row.p50_ns.map_or_else(String::new, |median_ns| format!("{median_ns}.0")),
            row.min_ns.to_string(),
            row.max_ns.to_string(),
            one_decimal(row.stddev_ns),
            if row.id.kind == Kind::StartEnd { "StartEnd" } else { "PushPop" }.into(),
        ];
        let names = [&row.id.domain, &row.id.name];
        let names =
            names.map(|name| if is_terminal { name.printable().into() } else { name.bytes() });
        out.write_record(figures.map(String::into_bytes).iter().chain([&names.join(&b':')]))?;
    }
    Ok(out.into_inner()?)
}

fn one_decimal(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.1}"))
}

/// Keeps a spreadsheet from taking `text` for a formula.
fn inert(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
