//! One round of collection, in as many polls as it takes: the open ranges, every lane's samples, then
//! what depends on their order, and last the flight recorder's look back.
//!
//! @relation(TIME-5, DET-2, DET-9, scope=file)

use super::flight::Flight;
use super::rows::Rows;
use super::supervise::{Alarm, Scene, Supervisor};
use super::sweep::{self, Intake, Sweep};
use crate::limits::SAMPLES_PER_POLL;
use crate::record::Recorder;
use crate::status;
use crate::time::{Reading, Ticks};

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
    pub flight: Flight,
    /// Every reason for which supervision has been degraded at the end of a round, once it was asked for.
    pub degraded: u32,
}

/// What a round works on.
pub(super) struct Work<'a> {
    pub recorder: &'a Recorder,
    pub rows: &'a mut Rows,
    pub supervisor: &'a mut Supervisor,
    pub listener: &'a mut dyn FnMut(&Alarm),
}

impl Round {
    pub const NEW: Self = Self {
        stage: Stage::Between,
        sweep: Sweep::NEW,
        began: Ticks(0),
        has_budgets: false,
        reasons: 0,
        flight: Flight::NEW,
        degraded: 0,
    };

    pub fn clear(&mut self) {
        (self.stage, self.degraded) = (Stage::Between, 0);
        self.sweep.clear();
        self.flight.clear();
    }

    /// Carries on, and says whether the round is complete. `is_last` says that it ends the run.
    pub fn advance(
        &mut self,
        Work { recorder, rows, supervisor, listener }: Work<'_>,
        clock: Reading,
        is_last: bool,
    ) -> bool {
        let (rules, mut budget) = (&recorder.names.rules, SAMPLES_PER_POLL);
        let scene = &mut Scene {
            recorder,
            rate: clock.rate,
            now: clock.ticks,
            flight: &mut self.flight,
            listener,
        };
        // Each turn spends budget, or moves on to a later stage.
        loop {
            let (stage, cost) = match self.stage {
                Stage::Between => {
                    self.reasons =
                        reason(recorder.is_collector_late(|| clock.ticks), status::COLLECTOR_LATE);
                    // In this order, so that a round that judges by a budget looks at the open ranges.
                    supervisor.begin_round(scene);
                    (self.began, self.has_budgets) = (clock.ticks, rules.has_budgets());
                    (if self.has_budgets { Stage::Open(0) } else { Stage::Samples }, 0)
                }
                Stage::Open(_) | Stage::Events | Stage::Periods(_) if budget == 0 => return false,
                Stage::Open(from) => match recorder.next_open(from) {
                    None => (Stage::Samples, 0),
                    Some((place, open)) => {
                        self.reasons |= reason(
                            open.is_some_and(|open| open.is_unsupervised()),
                            status::RECORDING_OFF,
                        );
                        let rule = open.and_then(|open| rules.rule(rules.ruling(open.tag.row())));
                        if let Some((open, rule)) =
                            open.zip(rule).filter(|(_, rule)| !rule.budget.is_ignored)
                        {
                            supervisor.see_open(place, &open, rule, scene);
                        }
                        (
                            Stage::Open(place.wrapping_add(1)),
                            if rule.is_some() { EVENT_COST } else { OPEN_COST },
                        )
                    }
                },
                Stage::Samples
                    if !self.sweep.advance(&mut Intake {
                        rows,
                        supervisor,
                        scene,
                        budget: &mut budget,
                    }) =>
                {
                    return false;
                }
                Stage::Samples if !self.has_budgets => (Stage::LookBack, 0),
                // A tally that cannot be read yet may hold any start or miss.
                Stage::Samples if sweep::held_up_lanes(recorder) != 0 => {
                    supervisor.hold_over();
                    (Stage::LookBack, 0)
                }
                Stage::Samples => (Stage::Events, 0),
                Stage::Events if supervisor.take_event(scene) => (Stage::Events, EVENT_COST),
                Stage::Events => (Stage::Periods(0), 0),
                Stage::Periods(from) => match supervisor.check_period(from, scene) {
                    Some(next) => (Stage::Periods(next), PERIOD_COST),
                    None => {
                        supervisor.check_never_ran(is_last, scene);
                        recorder.heartbeat.beat(
                            self.began,
                            self.reasons | reason(supervisor.is_incomplete(), status::INCOMPLETE),
                        );
                        (Stage::LookBack, 0)
                    }
                },
                Stage::LookBack
                    if !scene.flight.look_back(
                        recorder,
                        (clock.rate, clock.ticks),
                        &mut budget,
                    ) =>
                {
                    return false;
                }
                Stage::LookBack => {
                    if !self.has_budgets {
                        let doubt = reason(supervisor.is_incomplete(), status::INCOMPLETE);
                        recorder.heartbeat.beat(self.began, status::NO_BUDGETS | doubt);
                    }
                    if rules.has_budgets() || rules.is_refused() {
                        self.degraded |= recorder.status(|| clock.ticks)
                            & !(status::SUPERVISING | status::NOT_RUNNING | status::NO_BUDGETS);
                    }
                    self.stage = Stage::Between;
                    return true;
                }
            };
            (self.stage, budget) = (stage, budget.saturating_sub(cost));
        }
    }
}

fn reason(holds: bool, reason: u32) -> u32 {
    if holds { reason } else { 0 }
}
