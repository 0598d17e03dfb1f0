//! How a thread holds a sample against its budgets.

use super::Recorder;
use super::cache::Tables;
use super::limit::Limit;
use crate::limits::HAS_RULES;
use crate::model::{Counters, RangeId, Rate, Sample, Value, status};
use crate::names::Names;

impl Tables for Recorder {
    #[inline(always)]
    fn names(&self) -> &Names {
        &self.names
    }

    #[inline(always)]
    fn health(&self) -> &Counters {
        &self.health
    }

    /// @relation(DET-1, scope=function)
    #[inline(always)]
    fn limit_of(&self, row: RangeId) -> Option<Limit> {
        match self.names.rules.of_row(row).times() {
            rule @ 1.. if HAS_RULES => {
                let pace = Some(self.names.rules.least_pace()).filter(|it| *it != 0)?;
                Some(Limit::new(self.budgets.limit_ns(rule)?, pace))
            }
            _ => Some(Limit::WITHOUT_BUDGET),
        }
    }
}

impl Recorder {
    /// If the clock turns out so much slower that the limits no longer hold, a range that is open may miss unseen.
    ///
    /// @relation(DET-11, scope=function)
    pub(crate) fn set_rate(&self, rate: Rate) {
        if self.names.rules.set_rate(rate) && self.names.rules.has_budgets() {
            self.names.epoch.advance();
            self.heartbeat.degrade_for_a_while(status::CALL_LOST);
        }
    }

    /// Gives supervision a sample of a row with a budget, if it has a use for it.
    ///
    /// @relation(DET-1, DET-3, DET-24, scope=function)
    #[inline(never)]
    pub(super) fn supervise(&self, sample: &Sample) {
        let (rules, is_instant) = (&self.names.rules, sample.tag.is_instant());
        let ruling = rules.of_row(sample.tag.row());
        let (mut miss, mut needs_order) = (None, false);
        if let Some(rule) = rules.get(ruling.of_misses(is_instant))
            && !(is_instant && sample.value() == Value::None)
        {
            self.budgets.note_run(rule);
            (miss, needs_order) =
                (sample.miss(&rule.budget, rules.rate()), rule.budget.tolerated != 0);
        }
        if let Some(rule) = rules.get(ruling.times()).filter(|it| it.budget.limits_times_of(true)) {
            needs_order = true;
            // A budget with a limit on durations may still be waiting for a range of this name.
            if !rule.budget.limits_durations() {
                self.budgets.note_run(rule);
            }
        }
        if let Some(rule) = rules.get(ruling.times()).filter(|_| !is_instant) {
            self.budgets
                .set_limit(rule, if needs_order { 0 } else { Limit::nanos_of(&rule.budget) });
        }
        // Until the clock's rate is known, only the collector can tell a miss.
        let is_wanted = needs_order || miss.is_some() || rules.rate().to_bits() == 0;
        if is_wanted && !self.inbox.post(sample, miss, needs_order) {
            self.heartbeat.degrade(status::CALL_LOST);
        }
    }
}
