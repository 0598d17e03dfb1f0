//! What all threads share of each budget.
//!
//! @relation(DET-4, DET-21, scope=file)

use crate::limits::{RULES, rolled};
use crate::model::Rule;
use crate::model::status::state;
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
