//! One round of supervision, in as many polls as the calls with budgets make it take.
//!
//! **States.** Between rounds; the open ranges; the inbox; the rows that found it full; the starts and ends in
//! their order; and the periods. Without a budget there is nothing between beginning and end.
//!
//! **Invariant.** A range stays visible as open until its sample is in the inbox, and the open ranges are
//! looked at first. So once the inbox is read, the round knows every start from before it began.
//!
//! **Callers.** The collector, first thing in each poll.

use super::judge::Judge;
use super::open::OpenRanges;
use super::order::Edge;
use super::share::Share;
use super::states::States;
use super::status::has_stepped_back;
use super::{AllFindings, Context, Listener};
use crate::bound::Turns;
use crate::limits::HAS_RULES;
use crate::model::status::{self, state};
use crate::model::{Health, Sample, Ticks, alarm};
use crate::record::Recorder;
use crate::record::heartbeat::Beat;
use crate::record::open::PLACES;

// What each step costs, in samples.
const STEP_COST: usize = 8;
const PERIOD_COST: usize = 2;

/// A number is the next place, slot, row or watch to look at.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Stage {
    Between = 0,
    Open(usize),
    Inbox(usize),
    Overflows(usize),
    Events,
    Periods(usize),
    End,
}

/// The collector's turn, which has more than one round if the statistics take it more than one poll.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub has_begun: bool,
    /// It is for a flush, whose status nobody is told.
    pub is_of_flush: bool,
    /// It ends the run.
    pub is_last: bool,
}

/// A new one is all zeros.
pub(crate) struct Round {
    stage: Stage,
    judge: Judge,
    open: OpenRanges,
    states: States,
    began: Ticks,
    /// The latest reading of the clock that any thread is known to have made.
    latest: Ticks,
    has_stepped: bool,
    /// How often recording had been switched, at the last round.
    switches: u32,
    /// Reasons that flushes have found, and that the next poll's answer must have.
    untold: u32,
    /// The count of GPU harvests, and when it was last seen to change or did not need to.
    harvests: (u32, Ticks),
    /// Why this round's supervision is degraded, and those of the threads' reasons that it has taken over.
    reasons: u32,
    taken_over: u32,
    /// Reasons that stay for so much longer.
    held: (u32, u64),
    /// Every reason for which supervision has been degraded at the end of a round, once it was asked for.
    pub degraded: u32,
}

impl Round {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const NEW: Self = Self {
        stage: Stage::Between,
        judge: Judge::NEW,
        open: OpenRanges::NEW,
        states: States::NEW,
        began: Ticks(0),
        latest: Ticks(0),
        has_stepped: false,
        switches: 0,
        untold: 0,
        harvests: (0, Ticks(0)),
        reasons: 0,
        taken_over: 0,
        held: (0, 0),
        degraded: 0,
    };

    /// @relation(FLOW-7, scope=function)
    pub fn clear(&mut self, recorder: &Recorder) {
        self.judge.clear();
        (self.stage, self.began, self.latest) = (Stage::Between, Ticks(0), Ticks(0));
        (self.states.rules, self.held, self.untold, self.degraded) = (0, (0, 0), 0, 0);
        (self.switches, self.harvests.1) = (recorder.names.epoch.switches(), Ticks(0));
    }

    pub fn findings(&mut self) -> &mut AllFindings {
        &mut self.judge.findings
    }

    /// Carries on, and says whether the round is complete.
    ///
    /// @relation(TIME-5, TIME-12, DET-20, scope=function)
    #[inline(never)]
    pub fn advance(
        &mut self,
        share: &mut Share,
        turn: Turn,
        context: &mut Context<'_, impl Listener>,
    ) -> bool {
        if let Stage::Between = self.stage {
            self.stage = self.begin(turn, context);
        }
        let is_complete = !HAS_RULES || self.judge_all(share, context).is_some();
        if is_complete {
            self.end(turn, context);
        }
        is_complete
    }

    /// Goes through the stages from where it is. `None` if the share is spent first.
    ///
    /// @relation(TIME-1, scope=function)
    fn judge_all(
        &mut self,
        share: &mut Share,
        context: &mut Context<'_, impl Listener>,
    ) -> Option<()> {
        let (recorder, glances) = (context.recorder, Turns::allow::<PLACES>());
        while let Stage::Open(from) = self.stage {
            share.remains()?;
            let Some((place, open)) = recorder.next_open_with_budget(from, &glances) else {
                self.stage = Stage::Inbox(0);
                break;
            };
            open.inspect(|open| self.see_open(place, open, context));
            self.stage = Stage::Open(place.wrapping_add(1));
            share.spend::<STEP_COST>();
        }
        while let Stage::Inbox(from) = self.stage {
            share.remains()?;
            let Some((slot, sample)) = recorder.inbox.take(from) else {
                self.stage = Stage::Overflows(0);
                break;
            };
            if let Some(sample) = &sample {
                self.note_reading(sample.end());
                self.judge.see_sample(sample, context);
            }
            self.stage = Stage::Inbox(slot.wrapping_add(1));
            share.spend::<STEP_COST>();
        }
        while let Stage::Overflows(from) = self.stage {
            share.remains()?;
            let Some(row) = recorder.inbox.take_overflow(from) else {
                self.stage = Stage::Events;
                break;
            };
            self.judge.see_overflow(row, context);
            self.stage = Stage::Overflows(row.index().wrapping_add(1));
            share.spend::<{ 2 * STEP_COST }>();
        }
        if let Stage::Events = self.stage {
            while share.remains().map(|()| self.judge.take_event(context))? {
                share.spend::<STEP_COST>();
            }
            self.stage = Stage::Periods(0);
        }
        while let Stage::Periods(from) = self.stage {
            share.remains()?;
            let Some((next, missing)) =
                self.judge.check_period((from, self.states.rules), share, context)
            else {
                break;
            };
            missing.inspect(|rule| self.states.fail(rule, state::MISSING));
            self.stage = Stage::Periods(next);
            share.spend::<PERIOD_COST>();
        }
        Some(())
    }

    /// @relation(DET-11, scope=function)
    fn begin(&mut self, turn: Turn, context: &Context<'_, impl Listener>) -> Stage {
        let (recorder, now) = (context.recorder, context.now);
        let rules = &recorder.names.rules;
        self.taken_over = recorder.heartbeat.passing_reasons();
        self.has_stepped = self.taken_over & status::CLOCK_STEPPED != 0
            || now.0 < self.began.0
            || has_stepped_back(self.latest, now, context.rate);
        // A counter that wraps costs the order of events too, but has not jumped.
        let has_wrapped = now.0 < self.began.0 && now.since(self.began).is_some();
        recorder.health.add(Health::ClockSteps, (self.has_stepped && !has_wrapped).into());
        let elapsed = now.0.saturating_sub(self.began.0);
        self.held.1 = self.held.1.saturating_sub(context.rate.nanos(elapsed));
        if self.held.1 == 0 {
            self.held.0 = 0;
        }
        // A round that only other calls have brought about does not make up for a late one.
        let was_late =
            reason(turn.has_begun && now == self.began, self.reasons & status::COLLECTOR_LATE);
        (self.began, self.latest) = (now, now);
        // In this order, so that a round which has a budget in force looks at the open ranges.
        let count = rules.count();
        if rules.budgets().next().is_none() {
            self.reasons = status::NO_BUDGETS;
            return Stage::End;
        }
        self.hold(self.taken_over | reason(self.has_stepped, status::CLOCK_STEPPED), context);
        let switches = core::mem::replace(&mut self.switches, recorder.names.epoch.switches());
        let is_blind = self.has_stepped || switches != self.switches || !recorder.is_recording();
        self.judge.begin_round(now, is_blind, self.has_stepped);
        self.states.begin_round(count, if is_blind { 0 } else { elapsed });
        // It has been off and on again, perhaps with no round in between to say so.
        let was_off = self.switches.wrapping_sub(switches) > 1
            || (turn.is_of_flush && !recorder.is_recording());
        self.reasons = was_late
            | reason(was_off, status::RECORDING_OFF)
            | reason(recorder.is_collector_late(now), status::COLLECTOR_LATE)
            | reason(self.is_harvest_late(context), status::HARVEST_LATE);
        Stage::Open(0)
    }

    fn is_harvest_late(&mut self, context: &Context<'_, impl Listener>) -> bool {
        let (launches, (harvests, since)) = (&context.recorder.launches, self.harvests);
        let is_on_time = !launches.awaits_any() || launches.harvests() != harvests;
        if is_on_time || self.has_stepped || since.0 == 0 {
            self.harvests = (launches.harvests(), self.began);
        }
        let waited = context.rate.nanos(self.began.since(self.harvests.1).unwrap_or(0));
        waited > context.recorder.names.rules.timeouts().poll_gap_ns
    }

    /// For a loss that may have hidden a breach, which a watchdog must have time to see.
    ///
    /// @relation(DET-11, scope=function)
    #[inline(never)]
    fn hold(&mut self, reasons: u32, context: &Context<'_, impl Listener>) {
        if reasons != 0 {
            self.held = (self.held.0 | reasons, context.recorder.names.rules.timeouts().hold_ns);
        }
    }

    /// After a step, a reading may be from before it.
    fn note_reading(&mut self, ticks: Ticks) {
        if !self.has_stepped {
            self.latest = Ticks(self.latest.0.max(ticks.0));
        }
    }

    /// A range that was open when the round began, or has begun since.
    ///
    /// @relation(DET-2, DET-23, scope=function)
    fn see_open(&mut self, place: usize, range: &Sample, context: &mut Context<'_, impl Listener>) {
        let (recorder, row) = (context.recorder, range.tag.row());
        self.reasons |= reason(range.tag.is_unsupervised(range.payload), status::RECORDING_OFF);
        let Some(rule) = context.rule_of(range, Edge::OpenStart) else { return };
        let Some(open) = self.open.at(place, range.start) else {
            return recorder.heartbeat.degrade(status::CALL_LOST);
        };
        recorder.budgets.note_run(rule);
        open.spans_a_step |= self.has_stepped;
        let age = Sample { duration_ticks: self.began.since(range.start).unwrap_or(0), ..*range };
        // While it is open, a miss that is tolerated cannot be told from a hang.
        let limit =
            rule.budget.max_ns.saturating_mul(u64::from(rule.budget.tolerated).wrapping_add(1));
        let is_new = limit != 0 && age.nanos(context.rate) > limit && !open.is_stalled;
        open.is_stalled |= is_new;
        if open.is_stalled {
            self.states.fail(rule, state::STALLED);
        }
        let is_of_this_clock = !open.spans_a_step;
        if is_of_this_clock {
            self.note_reading(range.start);
        } else {
            self.hold(reason(rule.budget.limits_durations(), status::CLOCK_STEPPED), context);
        }
        // The round of a step takes any start, which may be the name's only one.
        if self.has_stepped || (is_of_this_clock && age.duration_ticks != 0) {
            self.judge.put_in_order(range, Edge::OpenStart, context);
        }
        self.judge.findings.add(row, is_new.into(), |it| &mut it.stalls);
        if is_new {
            context.raise(alarm::STALL, (rule.id, limit), &age, 1);
        }
    }

    /// @relation(DET-8, DET-11, DET-21, scope=function)
    fn end(&mut self, turn: Turn, context: &mut Context<'_, impl Listener>) {
        let recorder = context.recorder;
        if HAS_RULES && self.reasons != status::NO_BUDGETS {
            self.hold(reason(self.judge.has_lost, status::INCOMPLETE), context);
            self.reasons |= self.held.0
                | reason(self.judge.is_unsure, status::INCOMPLETE)
                | reason(self.states.end_round(self.began, turn.is_last, context), status::FAILING);
        }
        let Self { reasons, untold, began, latest, .. } = *self;
        // A flush ends no reason, but for these: a failing budget has had its alarm.
        let kept = |all| reason(turn.is_of_flush, all & !status::FAILING & !status::NO_BUDGETS);
        self.untold = kept(reasons | untold);
        let reasons = reasons | untold | kept(recorder.heartbeat.last_round().reasons);
        recorder.heartbeat.beat(&Beat { reasons, began, latest }, self.taken_over);
        if recorder.names.rules.has_budgets() || recorder.refusals.is_any() {
            let no_faults =
                status::SUPERVISING | status::NOT_RUNNING | status::NO_BUDGETS | status::FAILING;
            // The clock is not read again, and others have done so since the poll began.
            self.degraded |= recorder.status(|| Ticks(context.now.0.max(latest.0))) & !no_faults;
        }
        self.stage = Stage::Between;
    }
}

fn reason(holds: bool, reason: u32) -> u32 {
    if holds { reason } else { 0 }
}
