//! The figures of one moment.

use super::live::HISTORY;
use crate::decode::{Distribution, Figures};
use crate::report::{Range, Report, Row, RunId};
use std::collections::HashMap;
use std::time::Duration;

pub struct Snapshot {
    /// Of all that has come.
    pub report: Report,
    /// For each of its rows.
    pub recent: Vec<Recent>,
    /// For each of its chains, which is shown as a range is.
    pub chains: Vec<(Range, Recent)>,
    pub runs: Runs,
    /// Of the runs that were heard from last: what a configuration calls the process, and how it is.
    pub states: HashMap<RunId, (String, &'static str)>,
    /// Since the last frame, if there has been one.
    pub silence: Option<Duration>,
    /// The places among its open ranges of those that seem to hang: in the live runs, or else in the last.
    pub hung: Vec<usize>,
    /// Why frames or rows may be missing.
    pub remarks: Vec<String>,
}

pub struct Runs {
    pub live: usize,
    /// They have stopped sending, without an end marker.
    pub quiet: usize,
    /// Their log has reached its size cap, and they may well be running.
    pub capped: usize,
    pub ended: usize,
}

/// A row in its latest windows.
#[derive(Default)]
pub struct Recent {
    /// If not, these are the last windows that there were.
    pub is_live: bool,
    pub times: Distribution,
    pub per_second: f64,
    /// Its total over the time. Several threads can take it past 1.
    pub load: f64,
    pub has_fault: bool,
    /// From the newest window back. An idle one has none.
    pub peaks: Vec<Option<Peak>>,
}

/// What a sparkline shows of a window: its maximum, or else how often the row ran.
#[derive(Clone, Copy)]
pub struct Peak {
    pub height: u64,
    pub has_fault: bool,
}

impl Runs {
    pub fn by_state(&self) -> [(&'static str, usize); 4] {
        [("live", self.live), ("quiet", self.quiet), ("capped", self.capped), ("ended", self.ended)]
    }
}

impl Snapshot {
    pub fn rows(&self) -> impl Iterator<Item = (Row<'_>, &Recent)> {
        self.report.rows().zip(&self.recent)
    }

    pub fn chains(&self) -> impl Iterator<Item = (Row<'_>, &Recent)> {
        self.chains.iter().map(|(chain, recent)| (Row::Range(chain), recent))
    }
}

impl Recent {
    /// `covered_ns` is the length of all the recent windows of its run.
    pub(super) fn add(&mut self, figures: &Figures, covered_ns: f64) {
        self.times.merge(&figures.times);
        self.per_second +=
            figures.times.timing.count.max(figures.values.count) as f64 * 1e9 / covered_ns.max(1.0);
        self.load += figures.times.timing.total_ns as f64 / covered_ns.max(1.0);
        self.has_fault |= figures.has_fault();
    }

    pub(super) fn add_peak(&mut self, age: u64, peak: Peak) {
        let Some(age) = usize::try_from(age).ok().filter(|age| *age < HISTORY) else { return };
        self.peaks.resize(self.peaks.len().max(age + 1), None);
        let held = self.peaks[age].get_or_insert(peak);
        held.height = held.height.max(peak.height);
        held.has_fault |= peak.has_fault;
    }
}

impl Peak {
    pub(super) fn of(figures: &Figures) -> Self {
        let height = figures.times.timing.max_ns.max(figures.values.count);
        Self { height, has_fault: figures.has_fault() }
    }
}
