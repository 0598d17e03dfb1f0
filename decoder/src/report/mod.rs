//! The report: what every output format shows. Its field names are those of the JSON format.

mod absent;
mod advice;
mod budget;
mod calls;
mod chain;
mod configuration;
pub mod degraded;
mod drift;
mod ending;
mod figures;
mod gpu;
mod group;
mod health;
mod id;
mod identity;
mod merge;
mod open;
mod row;
mod runs;
mod section;
mod supervision;
pub mod tree;
mod unmatched;
mod wrappers;

pub use absent::{Presence, absent_runs};
pub use budget::Budget;
pub use calls::{CallGraph, Caller};
pub use chain::{Chain, Stage};
pub use configuration::{Configuration, Rule, Subject};
pub use ending::Ending;
pub use figures::{Durations, Number, Range, Series, WorstInstance, thread_name};
pub use gpu::GpuWork;
pub use group::{Group, GroupKey, Grouping, Part};
pub use health::{Finding, Health};
pub use id::{id_text, instance_id};
pub use identity::{Identity, Kind, Name};
pub use open::OpenRange;
pub use row::{Places, Row};
pub use runs::{Clock, End, RunId, RunSummary};
pub use section::Section;
pub use supervision::Supervision;
pub use unmatched::Unmatched;

use crate::decode::Log;
use merge::Merger;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report {
    pub ranges: Vec<Range>,
    pub gpu: Vec<GpuWork>,
    pub marks: Vec<Series>,
    pub counters: Vec<Series>,
    pub triggers: Vec<Series>,
    pub chains: Vec<Chain>,
    #[serde(flatten)]
    pub calls: CallGraph,
    /// What was open when each run's log ended.
    pub open: Vec<OpenRange>,
    pub unmatched: Vec<Unmatched>,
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
    /// Whether its figures are those of the windows in a span of time.
    #[serde(skip)]
    pub is_of_span: bool,
    /// The paths of `calls`, if the table is to show them in place of the ranges.
    #[serde(skip)]
    pub tree: Option<Vec<tree::Path>>,
}

impl Report {
    pub fn supervision(&self) -> impl Iterator<Item = (&Identity, &Supervision)> {
        self.rows().map(|row| (row.id(), row.supervision()))
    }

    /// What was open when this run's log ended.
    pub fn open_in(&self, run: &RunSummary) -> &[OpenRange] {
        &self.open[run.open.clone()]
    }

    /// How many more were open than `open` has.
    pub fn open_unlisted(&self) -> u64 {
        self.runs.iter().map(|run| run.open_unlisted).fold(0, u64::saturating_add)
    }

    /// Of all the runs together.
    pub fn merged(log: &Log) -> Self {
        Self::new(log, Grouping::default(), false)
    }

    pub fn new(log: &Log, grouping: Grouping, full_names: bool) -> Self {
        let mut report = Self { grouping, is_of_span: !log.span.is_all(), ..Self::default() };
        report.input_health = Health::of_input(log.damage);
        report.health = report.input_health.clone();
        let mut rows = Merger::new(log);
        for run in log.runs.values() {
            let (part, first_open) = (report.grouping.part(run), report.open.len());
            let health =
                Health::of_run(run, rows.add(run, &part, report.grouping.merge_categories));
            report.health.merge(&health);
            report.open.extend(OpenRange::all(run));
            report.runs.push(RunSummary::new(run, part, first_open..report.open.len(), health));
        }
        report.unmatched = unmatched::find(log, &report.runs);
        report.runs.sort_by(|a, b| a.group.cmp(&b.group));
        rows.finish(&mut report, full_names);
        report.chains = Chain::all(log, |run| report.grouping.part(run));
        let is_empty = report.rows().next().is_none() && report.open.is_empty();
        report.nothing_recorded =
            is_empty && !report.is_of_span && report.runs.iter().any(|run| run.windows > 0);
        report
    }
}
