//! The report: what every output format shows. Its field names are those of the JSON format.

mod advice;
mod figures;
mod gpu;
mod health;
mod identity;
mod merge;
mod runs;
mod select;

pub use figures::{Durations, Number, Range, Series};
pub use gpu::GpuWork;
pub use health::{Finding, Health};
pub use identity::{Identity, Kind, Name};
pub use runs::{Clock, End, RunId, RunSummary};
pub use select::{Selection, Sort};

use crate::decode::Log;
use merge::Rows;
use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    pub ranges: Vec<Range>,
    pub gpu: Vec<GpuWork>,
    pub marks: Vec<Series>,
    pub counters: Vec<Series>,
    pub runs: Vec<RunSummary>,
    /// The sum over the runs, and `input_health`.
    pub health: Health,
    /// What belongs to no run.
    #[serde(skip)]
    pub input_health: Health,
    #[serde(skip)]
    pub grouping: Grouping,
    /// Whether the log has no figures at all, whatever was selected.
    #[serde(skip)]
    pub nothing_recorded: bool,
}

/// Which rows become one.
#[derive(Clone, Copy)]
pub struct Grouping {
    pub split_runs: bool,
    pub merge_categories: bool,
}

impl Report {
    pub fn new(log: &Log, grouping: Grouping, full_names: bool) -> Self {
        let input_health = Health::of_input(log.damage);
        let mut health = input_health.clone();
        let mut rows = Rows::new(grouping);
        let mut runs = Vec::new();
        for (&id, run) in &log.runs {
            let doubts = rows.add(RunId(id), run);
            let summary = RunSummary::new(RunId(id), run, Health::of_run(run, doubts));
            health.merge(&summary.health);
            runs.push(summary);
        }
        let (ranges, gpu, series) = rows.finish(full_names);
        let nothing_recorded = ranges.is_empty() && gpu.is_empty() && series.is_empty();
        let (counters, marks) = series.into_iter().partition(|row| row.id.kind == Kind::Counter);
        Self {
            ranges,
            gpu,
            marks,
            counters,
            runs,
            health,
            input_health,
            grouping,
            nothing_recorded,
        }
    }
}
