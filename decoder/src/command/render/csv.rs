//! The `csv` format.

use crate::report::{Durations, GroupKey, Identity, Report, Row, Supervision};
use crate::text;
use anyhow::Result;
use serde::Serialize;

// The headings, in their order.
const IDENTITY: &str = "run,kind,domain,category,name,cut,count";
const DURATIONS: &str = "total_ns,self_ns,mean_ns,stddev_ns,min_ns,max_ns,p50_ns,p90_ns,p99_ns,\
    percentile_samples,saturated";
const VALUES: &str = "last,min,max,mean";
const GPU_TIME: &str = "gpu_launches,gpu_timed_launches,gpu_ns";
const GPU_WORK: &str = "symbol,launches,bytes,bytes_per_second";
const SUPERVISION: &str = "budget_max_ns,budget_min_ns,budget_period_ns,budget_tolerance_ns,\
    budget_tolerated_misses,budget_of_last,budgets_differ,supervised_count,\
    misses,overruns,underruns,breaches,stalls,late,missing,incomplete,headroom_ns,\
    periods_count,periods_mean_ns,periods_min_ns,periods_max_ns,periods_jitter_ns,\
    budget_min_period_ns,budget_min_value,budget_max_value,judged_count,early,\
    budget_max_age_ns,stale,oldest_ns";

/// All rows in one table, with the names of the JSON fields as columns.
pub fn plain(report: &Report) -> Result<Vec<u8>> {
    let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let has_groups = report.grouping.keys.iter().any(|key| *key != GroupKey::Run);
    let headings = [IDENTITY, DURATIONS, VALUES, GPU_TIME, GPU_WORK, SUPERVISION].join(",");
    out.write_record(headings.split(',').chain(has_groups.then_some("group")))?;
    for row in report.rows() {
        let first = identity(row.id(), row.count());
        let last = (supervision(row.supervision()), group(row.id()));
        match row {
            Row::Range(range) => {
                let times = durations(&range.durations, Some(range.self_ns));
                let gpu_time = (range.gpu_launches, range.gpu_timed_launches, range.gpu_ns);
                out.serialize((first, times, blank(VALUES), gpu_time, blank(GPU_WORK), last))?;
            }
            Row::Gpu(work) => {
                let (times, rate) = (durations(&work.durations, None), work.bytes_per_second);
                let work =
                    (inert(work.symbol.printable()), work.launches, work.bytes, one_decimal(rate));
                out.serialize((first, times, blank(VALUES), blank(GPU_TIME), work, last))?;
            }
            Row::Series(series) => {
                let values = [series.last, series.min, series.max, series.mean];
                let gpu = [GPU_TIME, GPU_WORK].map(blank);
                out.serialize((first, blank(DURATIONS), values, gpu, last))?;
            }
        }
    }
    Ok(out.into_inner()?)
}

/// An empty cell below each of these headings.
fn blank(headings: &str) -> Vec<&str> {
    headings.split(',').map(|_| "").collect()
}

fn identity(id: &Identity, count: u64) -> impl Serialize {
    let names = [&id.domain, &id.category, &id.name].map(|name| inert(name.printable()));
    (id.part.run, id.kind, names, id.cut, count)
}

/// No cell at all without groups.
fn group(id: &Identity) -> Vec<String> {
    id.part.group.iter().map(|group| inert(text::printable(&group.to_string()))).collect()
}

fn durations(all: &Durations, self_ns: Option<u64>) -> impl Serialize {
    (
        (all.total_ns, self_ns, one_decimal(all.mean_ns), one_decimal(all.stddev_ns)),
        (all.min_ns, all.max_ns, all.p50_ns, all.p90_ns, all.p99_ns),
        (all.percentile_samples, all.saturated),
    )
}

/// All empty for a row without a budget.
fn supervision(row: &Supervision) -> impl Serialize {
    let (budget, periods) = (row.budget, row.periods);
    let limits = budget.map(|it| [it.max_ns, it.min_ns, it.period_ns, it.tolerance_ns]);
    let tolerated = (budget.map(|it| it.tolerated_misses), budget.and_then(|it| it.of_last));
    (
        (limits.unwrap_or_default(), tolerated),
        (row.misses.and(Some(row.budgets_differ)), row.misses.and(Some(row.supervised_count))),
        [row.misses, row.overruns, row.underruns, row.breaches, row.stalls],
        (row.late, row.missing, row.incomplete, row.headroom_ns),
        (periods.map(|it| it.count), one_decimal(periods.and_then(|it| it.mean_ns))),
        (periods.map(|it| it.min_ns), periods.map(|it| it.max_ns)),
        one_decimal(periods.and_then(|it| it.jitter_ns)),
        budget.map(|it| (it.min_period_ns, it.min_value, it.max_value)).unwrap_or_default(),
        (row.misses.and(Some(row.judged_count)), row.early),
        (budget.and_then(|it| it.max_age_ns), row.stale, row.oldest_ns),
    )
}

pub fn one_decimal(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.1}"))
}

/// Keeps a spreadsheet from taking `text` for a formula.
pub fn inert(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
