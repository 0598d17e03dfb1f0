//! One round of collection, in as many polls as it takes.
//!
//! **States.** Between rounds; the open ranges; every lane's samples; the starts and ends in their order;
//! the periods; and the flight recorder's look back. Without a budget, only the samples and the look back.
//!
//! **Invariant.** A range stays visible as open until its sample is in a queue, and the open ranges are
//! looked at first. So once the samples are in, the round knows every start from before it began. If a
//! tally could not be read, it judges no order and gives no heartbeat.
//!
//! **Callers.** The collector, once in each poll.
//!
//! @relation(TIME-5, DET-2, DET-9, scope=file)

use super::sweep::{self, Sweep, Work};
use crate::model::{Ticks, status};

// What each step costs, in samples.
const OPEN_COST: usize = 4;
const EVENT_COST: usize = 8;
const PERIOD_COST: usize = 2;

#[derive(Clone, Copy)]
#[repr(u8)]
enum Stage {
    Between = 0,
    /// The next place to look at.
    Open(usize),
    Samples,
    Events,
    /// The next row to look at.
    Periods(usize),
    LookBack,
}

/// A new one is all zeros.
pub(super) struct Round {
    stage: Stage,
    sweep: Sweep,
    began: Ticks,
    /// Whether there was one when it began. Only then has it looked at the open ranges.
    has_budgets: bool,
    /// Why this round's supervision is degraded.
    reasons: u32,
    /// Every reason for which supervision has been degraded at the end of a round, once it was asked for.
    pub degraded: u32,
}

impl Round {
    pub const NEW: Self = Self {
        stage: Stage::Between,
        sweep: Sweep::NEW,
        began: Ticks(0),
        has_budgets: false,
        reasons: 0,
        degraded: 0,
    };

    pub fn clear(&mut self) {
        (self.stage, self.degraded) = (Stage::Between, 0);
        self.sweep.clear();
    }

    /// Carries on, and says whether the round is complete. `is_last` says that it ends the run.
    pub fn advance(&mut self, work: &mut Work<'_, '_>, is_last: bool) -> bool {
        // Each turn spends budget, or moves on to a later stage.
        loop {
            let (stage, cost) = match self.stage {
                Stage::Between => (self.begin(work), 0),
                Stage::Open(_) | Stage::Events | Stage::Periods(_) if work.budget == 0 => {
                    return false;
                }
                Stage::Open(from) => self.look_at_open(from, work),
                Stage::Samples if !self.sweep.advance(work) => return false,
                Stage::Samples => (self.after_samples(work), 0),
                Stage::Events if work.supervisor.take_event(work.context) => {
                    (Stage::Events, EVENT_COST)
                }
                Stage::Events => (Stage::Periods(0), 0),
                Stage::Periods(from) => match work.supervisor.check_period(from, work.context) {
                    Some(next) => (Stage::Periods(next), PERIOD_COST),
                    None => (self.end_supervision(is_last, work), 0),
                },
                Stage::LookBack if !work.context.look_back(&mut work.budget) => return false,
                Stage::LookBack => {
                    self.end(work);
                    return true;
                }
            };
            (self.stage, work.budget) = (stage, work.budget.saturating_sub(cost));
        }
    }

    fn begin(&mut self, Work { supervisor, context, .. }: &mut Work<'_, '_>) -> Stage {
        self.reasons =
            reason(context.recorder.is_collector_late(|| context.now), status::COLLECTOR_LATE);
        // In this order, so that a round that judges by a budget looks at the open ranges.
        supervisor.begin_round(context);
        (self.began, self.has_budgets) = (context.now, context.recorder.names.rules.has_budgets());
        if self.has_budgets { Stage::Open(0) } else { Stage::Samples }
    }

    /// Returns the next stage, and this step's cost.
    fn look_at_open(&mut self, from: usize, work: &mut Work<'_, '_>) -> (Stage, usize) {
        let recorder = work.context.recorder;
        let Some((place, open)) = recorder.next_open(from) else { return (Stage::Samples, 0) };
        let (next, rules) = (Stage::Open(place.wrapping_add(1)), &recorder.names.rules);
        let Some(open) = open else { return (next, OPEN_COST) };
        self.reasons |= reason(open.is_unsupervised(), status::RECORDING_OFF);
        let Some(rule) = rules.rule(rules.of_row(open.tag.row())) else { return (next, OPEN_COST) };
        if !rule.budget.is_ignored {
            work.supervisor.see_open(place, &open, rule, work.context);
        }
        (next, EVENT_COST)
    }

    fn after_samples(&self, work: &mut Work<'_, '_>) -> Stage {
        if !self.has_budgets {
            Stage::LookBack
        } else if sweep::held_up_lanes(work.context.recorder) != 0 {
            // A tally that cannot be read yet may hold any start or miss.
            work.supervisor.hold_over();
            Stage::LookBack
        } else {
            Stage::Events
        }
    }

    fn end_supervision(&self, is_last: bool, work: &mut Work<'_, '_>) -> Stage {
        work.supervisor.check_never_ran(is_last, work.context);
        self.beat(self.reasons, work);
        Stage::LookBack
    }

    fn end(&mut self, work: &Work<'_, '_>) {
        let (recorder, now) = (work.context.recorder, work.context.now);
        if !self.has_budgets {
            self.beat(status::NO_BUDGETS, work);
        }
        if recorder.names.rules.has_budgets() || recorder.names.rules.is_refused() {
            let no_faults = status::SUPERVISING | status::NOT_RUNNING | status::NO_BUDGETS;
            self.degraded |= recorder.status(|| now) & !no_faults;
        }
        self.stage = Stage::Between;
    }

    fn beat(&self, reasons: u32, work: &Work<'_, '_>) {
        let incomplete = reason(work.supervisor.is_incomplete(), status::INCOMPLETE);
        work.context.recorder.heartbeat.beat(self.began, reasons | incomplete);
    }
}

fn reason(holds: bool, reason: u32) -> u32 {
    if holds { reason } else { 0 }
}
