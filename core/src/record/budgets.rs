//! What all threads share of each budget.

use crate::bound::at_most;
use crate::limits::{RULES, rolled};
use crate::model::Rule;
use crate::model::status::state;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};

pub(crate) struct Budgets {
    has_run: [AtomicBool; RULES],
    /// 0 until a range has been held against the budget. Then `Limit::nanos_of` it, with the lowest bit set.
    limits: [AtomicU32; RULES],
    /// As of the last round, or 0 before the budget's first.
    states: [AtomicU8; RULES],
}

impl Budgets {
    pub(super) const fn new() -> Self {
        Self {
            has_run: [const { AtomicBool::new(false) }; _],
            limits: [const { AtomicU32::new(0) }; _],
            states: [const { AtomicU8::new(0) }; _],
        }
    }

    pub fn has_run(&self, rule: &Rule) -> bool {
        self.has_run.get(rule.place()).is_some_and(|it| it.load(Relaxed))
    }

    /// Only the first instance writes, so that threads go on sharing the cache line.
    ///
    /// @relation(DET-4, scope=function)
    pub fn note_run(&self, rule: &Rule) {
        if let Some(has_run) = self.has_run.get(rule.place()).filter(|it| !it.load(Relaxed)) {
            has_run.store(true, Relaxed);
        }
    }

    /// The first range has to take the long way, which notes that the budget has run.
    ///
    /// @relation(DET-1, scope=function)
    #[inline(always)]
    pub(super) fn limit_ns(&self, rule: u16) -> Option<u32> {
        let word = self.limits.get(usize::from(rule).wrapping_sub(1))?.load(Relaxed);
        (word != 0).then_some(word & !1)
    }

    pub(super) fn set_limit(&self, rule: &Rule, nanos: u32) {
        if let Some(place) = self.limits.get(rule.place()).filter(|it| it.load(Relaxed) == 0) {
            place.store(nanos | 1, Relaxed);
        }
    }

    /// @relation(DET-21, scope=function)
    pub fn state(&self, rule: &Rule) -> u8 {
        self.states.get(rule.place()).map_or(0, |it| it.load(Relaxed)).max(state::WAITING)
    }

    /// @relation(DET-21, scope=function)
    pub fn set_state(&self, rule: &Rule, state: u8) {
        if let Some(place) = self.states.get(rule.place()) {
            place.store(state, Relaxed);
        }
    }

    pub(super) fn clear(&self) {
        let all = self.has_run.iter().zip(&self.limits).zip(&self.states);
        for ((has_run, limit), state) in at_most!(RULES, all.take(rolled(RULES))) {
            limit.store(0, Relaxed);
            has_run.store(false, Relaxed);
            state.store(0, Relaxed);
        }
    }
}
