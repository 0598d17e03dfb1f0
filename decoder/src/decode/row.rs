//! What a run has said about one of its rows.

use super::Latest;
use super::callers::Callers;
use super::course::Course;
use super::histogram::Histogram;
use super::times::{opened_ns, wall_ns};
use rangekeeper_core::frame::records::{self, Header};
use rangekeeper_core::model::{Findings, Instance, Launches, Timing, Values, row_kind};
use std::cmp::Reverse;

/// A fleet has millions, so what few of them need is boxed.
#[derive(Clone, Default)]
pub struct RowState {
    pub description: Option<records::Row>,
    pub histogram: Histogram,
    pub worst: Option<Worst>,
    pub callers: Callers,
    pub course: Course,
    /// The rules for its times and for its values, or 0.
    pub rule: u16,
    pub value_rule: u16,
    pub activity: Activity,
    pub(super) has_repeating_ids: bool,
    /// Of the totals that a span leaves out.
    pub(super) greatest_count: u64,
    pub(super) timing: Totals<Timing>,
    pub(super) values: Option<Box<Totals<Values>>>,
    pub(super) launches: Option<Box<Totals<Launches>>>,
    pub(super) findings: Option<Box<Totals<Findings>>>,
    pub(super) overdue: Option<Box<Latest<Option<Overdue>>>>,
    pub(super) periods: Option<Box<Totals<Timing>>>,
}

/// When a row ran, by the times at which windows closed, on the monotonic clock.
#[derive(Clone)]
pub struct Activity {
    pub first_ns: u64,
    first_judged_ns: u64,
    pub last_ns: u64,
}

impl Default for Activity {
    fn default() -> Self {
        Self { first_ns: u64::MAX, first_judged_ns: u64::MAX, last_ns: 0 }
    }
}

impl Activity {
    pub(super) fn ran(&mut self, header: &Header) {
        self.first_ns = self.first_ns.min(header.monotonic_ns);
        self.last_ns = self.last_ns.max(header.monotonic_ns);
    }

    pub(super) fn was_judged(&mut self, header: &Header) {
        self.first_judged_ns = self.first_judged_ns.min(header.monotonic_ns);
    }

    /// Only a target whose rows could change their rule wrote such a log.
    pub fn ran_before_its_budget(&self) -> bool {
        self.first_ns < self.first_judged_ns
    }
}

/// The row had its name's last start, and the next was missing when a window closed.
#[derive(Clone, Copy)]
pub struct Overdue {
    /// Both are on the monotonic clock.
    pub last_start_ns: u64,
    pub seen_ns: u64,
}

#[derive(Clone, Default)]
pub(super) struct Totals<T> {
    pub lifetime: Latest<T>,
    /// Their sum, which stands in while no lifetime record has been taken.
    pub windows: T,
}

impl<T> Totals<T> {
    fn get(&self) -> &T {
        self.lifetime.get().unwrap_or(&self.windows)
    }
}

/// A range's longest instance.
#[derive(Clone, Copy)]
pub struct Worst {
    pub instance: Instance,
    /// Of the first window that told of it. Later ones may lie beyond a step in the paired time.
    pub header: Header,
}

impl RowState {
    /// How often it has run, also outside the span.
    pub(super) fn count_in_run(&self) -> u64 {
        // A range's launches are those of other rows.
        let is_gpu_work = self.description.is_some_and(|it| it.kind >= row_kind::KERNEL);
        let launches = self.launches().filter(|_| is_gpu_work).map(|it| it.count);
        self.count().max(launches.unwrap_or(0)).max(self.greatest_count)
    }

    /// The run's totals, if this is a range or GPU work that has any.
    pub fn timing(&self) -> Option<&Timing> {
        Some(self.timing.get()).filter(|timing| timing.count > 0)
    }

    /// The run's totals, if this is a mark or a counter that has any.
    pub fn values(&self) -> Option<&Values> {
        Some(self.values.as_ref()?.get()).filter(|values| values.count > 0)
    }

    /// The run's launches of this GPU work, or inside this range, if there were any.
    pub fn launches(&self) -> Option<&Launches> {
        Some(self.launches.as_ref()?.get()).filter(|launches| **launches != Launches::EMPTY)
    }

    /// What supervision found in the run, if the row has a budget.
    pub fn findings(&self) -> Option<&Findings> {
        Some(self.findings.as_ref()?.get()).filter(|it| it.rule | it.value_rule != 0)
    }

    /// By its latest findings.
    pub fn overdue(&self) -> Option<Overdue> {
        *self.overdue.as_ref()?.get()?
    }

    /// Its finished instances, timed launches, marks or samples.
    pub fn count(&self) -> u64 {
        self.timing().map(|it| it.count).or(self.values().map(|it| it.count)).unwrap_or(0)
    }

    pub(super) fn take_rules(&mut self, findings: &Findings) {
        (self.rule, self.value_rule) = (findings.rule, findings.value_rule);
    }

    /// `findings` are those of the run so far.
    pub(super) fn add_lifetime(&mut self, header: &Header, findings: Findings, is_whole_run: bool) {
        self.take_rules(&findings);
        self.activity.was_judged(header);
        let seen_ns = header.monotonic_ns;
        let overdue =
            Overdue { last_start_ns: seen_ns.saturating_sub(findings.overdue_ns), seen_ns };
        let overdue = (findings.overdue_ns != 0).then_some(overdue);
        self.overdue.get_or_insert_default().offer(header.sequence, overdue);
        let totals = self.findings.get_or_insert_default();
        // A window without findings has no record of its own to name the rules.
        (totals.windows.rule, totals.windows.value_rule) = (findings.rule, findings.value_rule);
        if is_whole_run {
            totals.lifetime.offer(header.sequence, findings);
        }
    }

    /// The times between its starts in the run.
    pub fn periods(&self) -> &Timing {
        self.periods.as_ref().map_or(&Timing::EMPTY, |periods| periods.get())
    }

    pub(super) fn offer_worst(&mut self, header: &Header, instance: Instance) {
        let rank = |it: &Instance, header: &Header| (it.duration_ns, Reverse(header.window));
        let held = self.worst.as_ref().map(|worst| rank(&worst.instance, &worst.header));
        if Some(rank(&instance, header)) > held {
            self.worst = Some(Worst { instance, header: *header });
        }
    }

    /// The rotation repeats the run's worst, which may be from long before this window.
    pub(super) fn is_of_window(&self, header: &Header, instance: &Instance) -> bool {
        instance.duration_ns == self.timing.windows.max_ns
            || instance.start_ns.saturating_add(instance.duration_ns) > opened_ns(header)
    }
}

/// Whether supervision found anything.
pub fn has_fault(it: &Findings) -> bool {
    it.overruns | it.underruns | it.stalls | it.late | it.missing | it.early | it.stale != 0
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
