//! How a thread holds a sample against its budgets.
//!
//! @relation(DET-1, DET-24, scope=file)

use super::Recorder;
use crate::model::{Sample, Value, status};

impl Recorder {
    /// Gives supervision a sample of a row with a budget, if it has a use for it.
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
        // Until the clock's rate is known, only the collector can tell a miss.
        let is_wanted = needs_order || miss.is_some() || rules.rate().to_bits() == 0;
        if is_wanted && !self.inbox.post(sample, miss, needs_order) {
            self.heartbeat.degrade(status::CALL_LOST);
        }
    }
}
