//! What all threads share of each budget, and how a thread holds a sample against one.
//!
//! @relation(DET-1, DET-4, DET-21, scope=file)

use super::Recorder;
use crate::limits::{RULES, rolled};
use crate::model::status::{self, state};
use crate::model::{Rule, Sample, Value};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU8};

pub(crate) struct Budgets {
    has_run: [AtomicBool; RULES],
    /// As of the last round, or 0 before the budget's first.
    states: [AtomicU8; RULES],
}

impl Budgets {
    pub(super) const fn new() -> Self {
        Self {
            has_run: [const { AtomicBool::new(false) }; _],
            states: [const { AtomicU8::new(0) }; _],
        }
    }

    pub fn has_run(&self, rule: &Rule) -> bool {
        self.has_run.get(rule.place()).is_some_and(|it| it.load(Relaxed))
    }

    /// Only the first instance writes, so that threads go on sharing the cache line.
    pub fn note_run(&self, rule: &Rule) {
        if let Some(has_run) = self.has_run.get(rule.place()).filter(|it| !it.load(Relaxed)) {
            has_run.store(true, Relaxed);
        }
    }

    pub fn state(&self, rule: &Rule) -> u8 {
        self.states.get(rule.place()).map_or(0, |it| it.load(Relaxed)).max(state::WAITING)
    }

    pub fn set_state(&self, rule: &Rule, state: u8) {
        if let Some(place) = self.states.get(rule.place()) {
            place.store(state, Relaxed);
        }
    }

    pub(super) fn clear(&self) {
        for (has_run, state) in self.has_run.iter().zip(&self.states).take(rolled(RULES)) {
            has_run.store(false, Relaxed);
            state.store(0, Relaxed);
        }
    }
}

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
        if let Some(rule) = rules.get(ruling.times()).filter(|rule| rule.budget.limits_starts()) {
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
