//! Works out each budget's state, once a round.
//!
//! **States.** Waiting for its first instance; good; or failing, because a range is stalled, a start is missing,
//! or the first has not come in time.
//!
//! **Invariant.** A failing state follows from what this round has seen, and ends when its cause does.
//!
//! **Callers.** The round: `begin_round`, `fail` for each fault that stands, and `end_round`.

use super::{Context, Listener};
use crate::bound::at_most;
use crate::limits::RULES;
use crate::model::status::state::{self, GOOD, NEVER_RAN, WAITING};
use crate::model::{Rule, Sample, Ticks, alarm};

/// A new one is all zeros.
pub(super) struct States {
    /// Rules up to this id were in force when the round began.
    pub rules: usize,
    /// For how many ticks each has been able to run.
    waited: [u64; RULES],
    /// What this round has found, or 0.
    failures: [u8; RULES],
}

impl States {
    pub const NEW: Self = Self { rules: 0, waited: [0; _], failures: [0; _] };

    /// `ticks` have passed since the last round, in which a start would have been seen.
    ///
    /// @relation(DET-4, scope=function)
    pub fn begin_round(&mut self, rules: usize, ticks: u64) {
        for (place, waited) in at_most!(RULES, self.waited.iter_mut().enumerate().take(rules)) {
            *waited = if place < self.rules { waited.saturating_add(ticks) } else { 0 };
        }
        self.rules = rules;
        self.failures.fill(0);
    }

    /// A stall comes before a start that is missing, which it may well be the cause of.
    ///
    /// @relation(DET-21, scope=function)
    pub fn fail(&mut self, rule: &Rule, failure: u8) {
        if let Some(place) = self.failures.get_mut(rule.place()).filter(|it| **it == 0) {
            *place = failure;
        }
    }

    /// Publishes the states, and says whether any is failing. A periodic range must have run after the start-up
    /// time, and any other by the round that `is_last`.
    ///
    /// @relation(DET-4, DET-21, scope=function)
    pub fn end_round(
        &self,
        began: Ticks,
        is_last: bool,
        context: &mut Context<'_, impl Listener>,
    ) -> bool {
        let (budgets, rules) = (&context.recorder.budgets, &context.recorder.names.rules);
        let (startup_ns, mut is_any_failing) = (rules.timeouts().startup_ns, false);
        let all = (1..=self.rules).zip(self.waited.iter().zip(&self.failures));
        for (id, (&ticks, &failure)) in at_most!(RULES, all) {
            let Some(rule) = rules.get(id).filter(|rule| rule.budget.has_limits()) else {
                continue;
            };
            let start = Ticks(began.0.wrapping_sub(ticks));
            let waited = Sample { start, duration_ticks: ticks, ..Sample::EMPTY };
            let is_due = || rule.budget.period_ns != 0 && waited.nanos(context.rate) > startup_ns;
            let before = budgets.state(rule);
            let now = match failure {
                0 if budgets.has_run(rule) || rules.is_overruled(rule) => GOOD,
                0 if before == NEVER_RAN || is_last || is_due() => NEVER_RAN,
                0 => WAITING,
                _ => failure,
            };
            is_any_failing |= state::is_failing(now);
            if now == before {
                continue;
            }
            budgets.set_state(rule, now);
            if now == NEVER_RAN {
                let limit = if is_last { 0 } else { startup_ns };
                context.tell(alarm::NEVER_RAN, (rule.id, limit), &waited, 1);
            } else if state::is_failing(before) && !state::is_failing(now) {
                context.tell(alarm::RECOVERED, (rule.id, 0), &Sample::EMPTY, 1);
            }
        }
        is_any_failing
    }
}
