//! The page's runs: what they are called, how they ended, and the time line of each.

use super::LISTED;
use crate::command::render::{ending, notes};
use crate::command::units::{self, MILLISECOND};
use crate::decode::{Log, Run};
use crate::report::{End, Report, RunSummary};
use indexmap::IndexSet;
use serde::Serialize;
use std::cell::RefCell;
use std::collections::HashMap;

/// A sentence names so many runs, and counts the rest.
const NAMED: usize = 3;

pub struct Runs<'a> {
    pub log: &'a Log,
    report: &'a Report,
    summaries: HashMap<u64, &'a RunSummary>,
    /// The ids of those that the page has.
    shown: RefCell<IndexSet<u64>>,
}

#[derive(Serialize)]
pub struct Shown {
    name: String,
    about: String,
    ending: String,
    is_orderly: bool,
    is_listed: bool,
    /// When it began, in milliseconds since the epoch.
    origin_ms: Option<u64>,
    /// From its first window's beginning to its last one's end.
    extent_ms: [u64; 2],
}

impl<'a> Runs<'a> {
    pub fn new(log: &'a Log, report: &'a Report) -> Self {
        let mut listed = Vec::from_iter(&report.runs);
        listed.sort_by_key(|run| is_orderly(run));
        let shown = RefCell::new(listed.iter().take(LISTED).map(|run| run.id.0).collect());
        Self {
            log,
            report,
            summaries: report.runs.iter().map(|run| (run.id.0, run)).collect(),
            shown,
        }
    }

    pub fn are_several(&self) -> bool {
        self.summaries.len() > 1
    }

    /// Its place among the page's runs.
    pub fn place(&self, run: u64) -> usize {
        self.shown.borrow_mut().insert_full(run).0
    }

    /// With as much of its id as `--run` is likely to need.
    pub fn name(&self, run: u64) -> String {
        let summary = self.summaries[&run];
        format!("{}, run {:.8}", notes::process(summary), summary.id.to_string())
    }

    /// A sentence to follow one about these, if the page has several.
    pub fn whose(&self, runs: &[u64]) -> String {
        let names = Vec::from_iter(runs.iter().take(NAMED).map(|run| self.name(*run))).join("; ");
        match runs.len() {
            _ if !self.are_several() => String::new(),
            0 => String::new(),
            1..=NAMED => format!(" In {names}."),
            many => {
                format!(" In {names}; and {}.", units::counted((many - NAMED) as u64, "more run"))
            }
        }
    }

    /// Milliseconds into the run.
    pub fn place_ms(&self, run: u64, monotonic_ns: u64) -> u64 {
        monotonic_ns.saturating_sub(started_ns(&self.log.runs[&run])) / MILLISECOND
    }

    /// If it knows the wall clock, and saw no step in it.
    pub fn origin_ms(&self, run: u64) -> Option<u64> {
        let run = &self.log.runs[&run];
        Some(
            run.calendar.steady(started_ns(run)).wall_ns.filter(|_| !run.calendar.has_stepped())?
                / MILLISECOND,
        )
    }

    pub fn extent_ms(&self, run: u64) -> [u64; 2] {
        let calendar = &self.log.runs[&run].calendar;
        [calendar.opened_ns(), calendar.closed_ns()].map(|nanos| self.place_ms(run, nanos))
    }

    pub fn finish(&self) -> Vec<Shown> {
        let shown = |(place, id): (usize, &u64)| {
            let run = self.summaries[id];
            let ending = match (&run.ending, run.end) {
                (Some(ending), _) => ending::account(self.report, run, ending),
                (_, Some(End::Finished)) => "It finished.".into(),
                (_, Some(End::SizeCap)) => {
                    "Its log reached the size cap, and it may have run on.".into()
                }
                _ => "It went on after the time that is shown.".into(),
            };
            Shown {
                name: self.name(*id),
                about: format!("Run {}: {}", run.id, notes::on_run(run)),
                ending,
                is_orderly: is_orderly(run),
                is_listed: place < LISTED,
                origin_ms: self.origin_ms(*id),
                extent_ms: self.extent_ms(*id),
            }
        };
        self.shown.borrow().iter().enumerate().map(shown).collect()
    }
}

fn is_orderly(run: &RunSummary) -> bool {
    run.ending.as_ref().map_or(run.end != Some(End::SizeCap), |it| it.is_orderly())
}

fn started_ns(run: &Run) -> u64 {
    run.description.get().map_or(run.calendar.opened_ns(), |it| it.started_ns)
}
