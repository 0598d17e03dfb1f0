//! What a run has said about one of its rows.

use super::Latest;
use super::histogram::Histograms;
use rangekeeper_core::frame::records::{
    self, Findings, Header, Instance, Launches, Timing, Values,
};
use std::cmp::Reverse;

#[derive(Default)]
pub struct Row {
    pub description: Option<records::Row>,
    pub histograms: Histograms,
    pub worst: Option<Worst>,
    pub(super) lifetime: Latest<Timing>,
    pub(super) lifetime_values: Latest<Values>,
    pub(super) lifetime_launches: Latest<Launches>,
    pub(super) lifetime_findings: Latest<Findings>,
    pub(super) lifetime_periods: Latest<Timing>,
    /// The sums of the windows, which stand in while no lifetime record has come.
    pub(super) windows: Timing,
    pub(super) window_values: Values,
    pub(super) window_launches: Launches,
    pub(super) window_findings: Findings,
    pub(super) window_periods: Timing,
}

/// A range's longest instance.
#[derive(Clone, Copy)]
pub struct Worst {
    pub instance: Instance,
    /// Of the first window that told of it. Later ones may lie beyond a step in the paired time.
    pub header: Header,
}

impl Row {
    /// The run's totals, if this is a range or GPU work that has any.
    pub fn timing(&self) -> Option<&Timing> {
        Some(self.lifetime.get().unwrap_or(&self.windows)).filter(|timing| timing.count > 0)
    }

    /// The run's totals, if this is a mark or a counter that has any.
    pub fn values(&self) -> Option<&Values> {
        let values = self.lifetime_values.get().unwrap_or(&self.window_values);
        Some(values).filter(|values| values.count > 0)
    }

    /// The run's launches of this GPU work, or inside this range, if there were any.
    pub fn launches(&self) -> Option<&Launches> {
        let launches = self.lifetime_launches.get().unwrap_or(&self.window_launches);
        Some(launches).filter(|launches| **launches != Launches::EMPTY)
    }

    /// What supervision found in the run, if the row has a budget.
    pub fn findings(&self) -> Option<&Findings> {
        Some(self.lifetime_findings.get().unwrap_or(&self.window_findings))
            .filter(|it| it.rule != 0)
    }

    /// The times between its starts in the run.
    pub fn periods(&self) -> &Timing {
        self.lifetime_periods.get().unwrap_or(&self.window_periods)
    }

    pub(super) fn offer_worst(&mut self, header: &Header, instance: Instance) {
        let rank = |it: &Worst| (it.instance.duration_ns, Reverse(it.header.window));
        let new = Worst { instance, header: *header };
        if self.worst.is_none_or(|worst| rank(&new) > rank(&worst)) {
            self.worst = Some(new);
        }
    }
}

pub fn add_launches(sum: &mut Launches, more: &Launches) {
    sum.count = sum.count.saturating_add(more.count);
    sum.bytes = sum.bytes.saturating_add(more.bytes);
    sum.timed = sum.timed.saturating_add(more.timed);
    sum.timed_ns = sum.timed_ns.saturating_add(more.timed_ns);
}

/// Moves the time of the last value to the wall clock, on which runs of different boots compare.
pub(super) fn on_wall_clock(header: &Header, values: Values) -> Values {
    Values { last_ns: wall_ns(header, values.last_ns).unwrap_or(values.last_ns), ..values }
}

/// The wall time of a monotonic time, if the frame knows the wall clock.
fn wall_ns(header: &Header, monotonic_ns: u64) -> Option<u64> {
    let ahead_ns = i128::from(header.wall_ns) - i128::from(header.monotonic_ns);
    u64::try_from(i128::from(monotonic_ns) + ahead_ns).ok().filter(|_| header.wall_ns != 0)
}
