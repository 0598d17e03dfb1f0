//! Runs in which a periodic range never came, which the other runs of a merged report would hide.

use super::{RunId, RunSummary};
use rangekeeper_core::rules::DEFAULT_STARTUP;
use std::collections::HashSet;

/// What one run has of a range with a period.
pub struct Presence<'a> {
    pub run: &'a RunSummary,
    pub has_range: bool,
    /// The period and its tolerance.
    pub longest_gap_ns: u64,
}

/// Programs often share a configuration, so only a run is absent whose program has the range in another.
pub fn absent_runs(runs: &[Presence<'_>]) -> Vec<RunId> {
    let programs: HashSet<_> =
        runs.iter().filter(|it| it.has_range).map(|it| &it.run.executable).collect();
    let is_absent = |it: &&Presence<'_>| {
        !it.has_range && programs.contains(&it.run.executable) && it.would_show_range()
    };
    runs.iter().filter(is_absent).map(|it| it.run.id).collect()
}

impl Presence<'_> {
    fn would_show_range(&self) -> bool {
        let run = self.run;
        let startup_ns = run.configuration.as_ref().and_then(|it| it.startup_ns);
        let windows_before = run.first_window.unwrap_or(0);
        let before_ns = (run.covered_ns / run.windows.max(1)).saturating_mul(windows_before);
        before_ns.saturating_add(run.covered_ns) > startup_ns.unwrap_or(DEFAULT_STARTUP.0)
            && (windows_before == 0 || run.covered_ns > self.longest_gap_ns)
            && !run.health.may_hide_rows()
    }
}
