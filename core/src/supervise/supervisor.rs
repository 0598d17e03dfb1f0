//! Judges what the collector takes in: samples, tallies and open ranges.
//!
//! A miss is known from its sample alone. Periods and tolerated misses depend on the order of
//! instances, which may come from several lanes. So those wait in a heap until a round has seen every
//! lane, and are then taken in the order of their times, up to the time at which the round began.
//!
//! **States.** In each round, a row with a budget is one of these:
//!
//! - *In order.* Every start and end before the round began has been seen, or waits in the heap.
//! - *Incomplete.* Some are lost: they were tallied, the heap was full, or the row's rule has changed. The
//!   round drops the row's events, and the next begins its order anew.
//!
//! The round as a whole may be *blind*, when recording was off or time ran backwards, and then measures no
//! period. It may be *held over*, when a tally could not be read, and then leaves all order to the next.
//!
//! **Invariant.** No alarm rests on a guess. What is not known is counted in the row's `incomplete` and
//! shows in the status, so a loss may hide a breach, but never makes one up or goes unreported.
//!
//! **Callers.** The collector's round, in this order: `begin_round`; `see_open`; `see_sample` and
//! `see_tally`; and then either `hold_over`, or `take_event`, `check_period` and `check_never_ran`. A
//! closing window calls `close_window` and `repeat` at any point in that.

use super::Context;
use super::order::{Event, Order};
use super::watch::Watch;
use super::watermarks::Watermarks;
use crate::frame::outbox::Outbox;
use crate::limits::{HAS_RULES, RULES};
use crate::memory::{Array, Bits, RowSet};
use crate::model::{RangeId, Rule, Sample, Ticks, alarm};
use crate::record::Recorder;
use crate::record::open::PLACES;
use crate::record::tally::Tally;
use crate::rules::RankedRule;

/// A new one is all zeros.
pub(crate) struct Supervisor {
    /// What is remembered of each row. It is in use from the first instance under a rule.
    watches: Array<Watch, { if HAS_RULES { RangeId::COUNT } else { 0 } }, 1024>,
    /// The rows whose watch is in use, and those with something to send.
    watched: RowSet,
    pub changed: RowSet,
    /// The rows that have a period, and have started.
    periodic: RowSet,
    /// The rows whose order was lost in this round.
    incomplete: RowSet,
    /// The starts and ends that wait for their turn.
    order: Order,
    /// When this round began. Starts before `settled` have been taken from the heap.
    began: Ticks,
    settled: Ticks,
    /// Recording has been off since the last round, or time ran backwards, so periods say nothing.
    is_blind: bool,
    /// Since when periodic ranges have been able to run, under all the rules.
    sighted_since: Option<Ticks>,
    /// How often recording had been switched, at the last round.
    switches: u32,
    /// Rules up to this id had their rows when the round began. A later one's open ranges may have been passed over.
    rules: usize,
    /// Tells a rule that came late which instances it has missed.
    pub watermarks: Watermarks,
    /// The last round could judge nothing, so this one carries on from what it knew.
    is_held_over: bool,
    /// This round has met a periodic row whose last start is not known.
    is_unsure: bool,
    /// The rules that have been met, or reported as never met.
    accounted: Bits<{ (RULES + 1).div_ceil(64) }>,
    /// For each place of an open range, one more than the start of the last that was reported as stalled.
    stalled: Array<u64, { if HAS_RULES { PLACES } else { 0 } }, 256>,
}

impl Supervisor {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const NEW: Self = Self {
        watches: Array::new(),
        watched: Bits::EMPTY,
        changed: Bits::EMPTY,
        periodic: Bits::EMPTY,
        incomplete: Bits::EMPTY,
        order: Order::EMPTY,
        began: Ticks(0),
        settled: Ticks(0),
        is_blind: false,
        sighted_since: None,
        switches: 0,
        rules: 0,
        watermarks: Watermarks::NEW,
        is_held_over: false,
        is_unsure: false,
        accounted: Bits::EMPTY,
        stalled: Array::new(),
    };

    /// Leaves the watches that were never used untouched.
    ///
    /// @relation(DET-5, scope=function)
    pub fn clear(&mut self, recorder: &Recorder) {
        for index in self.watched.members() {
            if let Some(watch) = self.watches.get_mut(index) {
                *watch = Watch::NEW;
            }
        }
        [self.watched, self.changed, self.periodic, self.incomplete] = [Bits::EMPTY; 4];
        self.order.clear();
        self.watermarks.clear();
        self.is_held_over = false;
        (self.began, self.settled, self.is_blind, self.sighted_since) =
            (Ticks(0), Ticks(0), false, None);
        (self.switches, self.accounted) = (recorder.switch.count(), Bits::EMPTY);
    }

    /// Fixes the time up to which this round will judge, and lets the incomplete rows begin anew.
    ///
    /// @relation(DET-5, scope=function)
    pub fn begin_round(&mut self, context: &Context<'_>) {
        let ran_backwards = context.now.0 < self.began.0;
        if ran_backwards {
            self.order.clear();
            self.watermarks.clear();
            self.settled = Ticks(0);
        }
        self.began = context.now;
        self.watermarks.begin_round(context.now);
        let rules_before = self.rules;
        let incomplete = core::mem::replace(&mut self.incomplete, Bits::EMPTY);
        if core::mem::take(&mut self.is_held_over) {
            // This round drops their events too, and may do so in another window.
            for index in incomplete.members() {
                self.mark_incomplete(RangeId(index as u16));
            }
        } else {
            // All that the last round could not see lies before this moment.
            for index in incomplete.members() {
                if let Some(it) = self.watches.get_mut(index) {
                    it.forget_order(context.now);
                }
            }
            (self.is_blind, self.rules) = (false, context.recorder.names.rules.applied());
        }
        let switches = context.recorder.switch.count();
        self.is_blind |=
            ran_backwards || switches != self.switches || !context.recorder.switch.is_on();
        self.switches = switches;
        self.is_unsure = false;
        if self.is_blind || self.rules != rules_before || self.sighted_since.is_none() {
            self.sighted_since = Some(context.now);
        }
    }

    /// For a round that ends without its events and periods.
    ///
    /// @relation(DET-5, DET-11, scope=function)
    pub fn hold_over(&mut self) {
        self.is_held_over = true;
    }

    /// Whether this round has lost the order of some row, or has yet to see a row start after such a loss.
    ///
    /// @relation(DET-11, scope=function)
    pub fn is_incomplete(&self) -> bool {
        self.is_unsure || self.incomplete.next(0).is_some()
    }

    /// The row's watch, under this rule, for a caller that has something for the window to send.
    #[inline(never)]
    fn watch(&mut self, row: RangeId, rule: &Rule) -> Option<&mut Watch> {
        self.follow_rule(row, rule);
        self.changed.insert(row.index());
        self.watches.get_mut(row.index())
    }

    /// A row that goes from one period to another is still due, though its last start is forgotten.
    ///
    /// @relation(DET-5, DET-11, scope=function)
    #[inline(never)]
    fn follow_rule(&mut self, row: RangeId, rule: &Rule) {
        let watch = self.watches.claim_mut(row.index());
        let Some(watch) = watch.filter(|it| it.window.rule != rule.id) else { return };
        watch.change_rule(rule.id);
        self.watermarks.change_rule(row);
        self.watched.insert(row.index());
        self.accounted.insert(rule.id.into());
        if rule.budget.period_ns != 0 && self.periodic.contains(row.index()) {
            self.mark_incomplete(row);
        }
    }

    /// A range that was open when the round began, or has begun since.
    ///
    /// @relation(DET-2, scope=function)
    pub fn see_open(
        &mut self,
        place: usize,
        open: &Sample,
        rule: &Rule,
        context: &mut Context<'_>,
    ) {
        let Some(age) = self.began.since(open.start).filter(|age| *age != 0) else { return };
        self.follow_rule(open.tag.row(), rule);
        self.note_start(open, rule);
        // While it is open, a miss that is tolerated cannot be told from a hang.
        let limit =
            rule.budget.max_ns.saturating_mul(u64::from(rule.budget.tolerated).wrapping_add(1));
        let is_stalled = limit != 0 && context.rate.nanos(age) > limit;
        let mark = open.start.0.wrapping_add(1);
        let is_new = is_stalled
            && self
                .stalled
                .claim_mut(place)
                .is_some_and(|last| core::mem::replace(last, mark) != mark);
        if let Some(watch) = self.watch(open.tag.row(), rule).filter(|_| is_new) {
            watch.window.stalls = watch.window.stalls.saturating_add(1);
            context.raise(
                alarm::STALL,
                (rule.id, limit),
                &Sample { duration_ticks: age, ..*open },
                1,
            );
        }
    }

    /// Whether seeing a sample of this duration would change nothing.
    ///
    /// @relation(DET-1, scope=function)
    #[inline(always)]
    pub fn can_pass_over(&self, row: RangeId, ranked: RankedRule, nanos: u64) -> bool {
        self.watches.get(row.index()).is_some_and(|watch| watch.can_pass_over(ranked, nanos))
    }

    /// Counts a miss at once. It raises the alarm at once too, unless that depends on the instances before it.
    ///
    /// @relation(DET-1, scope=function)
    pub fn see_sample(
        &mut self,
        sample: &Sample,
        (ranked, rule): (RankedRule, &Rule),
        context: &mut Context<'_>,
    ) {
        let Some(watch) = self.watch(sample.tag.row(), rule) else { return };
        watch.pass_over_the_like(ranked, &rule.budget);
        if sample.tag.is_instant() {
            return self.note_start(sample, rule);
        }
        let is_miss =
            watch.judge(&rule.budget, sample.tag.rate(context.rate).nanos(sample.duration_ticks));
        if rule.budget.tolerated == 0 || sample.tag.is_in_nanos() {
            if watch.is_breach(&rule.budget, is_miss) {
                context.raise_miss(rule, sample);
            }
        } else {
            self.put_in_order(Event::end(sample, rule.id, is_miss), sample.end());
        }
        self.note_start(sample, rule);
    }

    /// A tally has exact counts of misses, but no order.
    ///
    /// @relation(DET-6, DET-11, scope=function)
    pub fn see_tally(
        &mut self,
        row: RangeId,
        tally: &Tally,
        rule: &Rule,
        context: &mut Context<'_>,
    ) {
        let Some(watch) = self.watch(row, rule) else { return };
        if let Tally::Range(all) = tally
            && !watch.judge_tally(all, rule, context)
        {
            self.mark_incomplete(row);
        }
        if rule.budget.period_ns != 0 || rule.budget.tolerated != 0 {
            self.lose_order(row, rule);
        }
    }

    /// A periodic row is due from now on, though none of its starts is known.
    fn lose_order(&mut self, row: RangeId, rule: &Rule) {
        if rule.budget.period_ns != 0 {
            self.periodic.insert(row.index());
        }
        self.mark_incomplete(row);
    }

    /// A start before `settled` has been seen already, unless its thread was stopped just after it had
    /// read the clock.
    #[inline(never)]
    fn note_start(&mut self, sample: &Sample, rule: &Rule) {
        let is_new = || {
            self.watches
                .get(sample.tag.row().index())
                .is_some_and(|watch| watch.is_new(sample.start))
        };
        if rule.budget.period_ns != 0 && (sample.start.0 >= self.settled.0 || is_new()) {
            self.periodic.insert(sample.tag.row().index());
            if usize::from(rule.id) > self.rules {
                self.mark_incomplete(sample.tag.row());
            } else {
                self.put_in_order(Event::start(sample, rule.id), sample.start);
            }
        }
    }

    /// An event that cannot wait in the heap, or may have neighbours that were never seen, costs the row its order.
    #[inline(never)]
    fn put_in_order(&mut self, event: Event, time: Ticks) {
        if self.watermarks.hides(event.sample.tag.row(), time) || !self.order.push(event) {
            self.mark_incomplete(event.sample.tag.row());
        }
    }

    /// Counted once a round, however much was lost in it.
    #[inline(never)]
    fn mark_incomplete(&mut self, row: RangeId) {
        if let Some(watch) =
            self.watches.get_mut(row.index()).filter(|_| self.incomplete.insert(row.index()))
        {
            watch.window.incomplete = watch.window.incomplete.saturating_add(1);
            self.changed.insert(row.index());
        }
    }

    /// Takes the earliest event from before the round began, and says whether there was one.
    ///
    /// @relation(DET-1, DET-3, scope=function)
    pub fn take_event(&mut self, context: &mut Context<'_>) -> bool {
        let Some(event) = self.order.pop_until(self.began) else {
            self.settled = self.began;
            return false;
        };
        let (row, rules) = (event.sample.tag.row(), &context.recorder.names.rules);
        let is_incomplete = self.incomplete.contains(row.index());
        let Some(rule) = rules.rule(rules.of_row(row)).filter(|_| !is_incomplete) else {
            return true;
        };
        if rule.id != event.rule {
            self.follow_rule(row, rule);
            self.lose_order(row, rule);
            return true;
        }
        let is_blind = self.is_blind;
        let Some(watch) = self.watch(row, rule) else { return true };
        match event.is_miss {
            None if is_blind => {}
            None => watch.started(&event.sample, rule, context),
            Some(is_miss)
                if watch.is_in_order(event.time) && watch.is_breach(&rule.budget, is_miss) =>
            {
                context.raise_miss(rule, &event.sample);
            }
            Some(_) => {}
        }
        true
    }

    /// Looks whether the first periodic row from `from` on is overdue, and returns the next to look at.
    ///
    /// @relation(DET-3, scope=function)
    pub fn check_period(&mut self, from: usize, context: &mut Context<'_>) -> Option<usize> {
        let (index, rules) = (self.periodic.next(from)?, &context.recorder.names.rules);
        let row = RangeId(index as u16);
        let Some(rule) = rules.rule(rules.of_row(row)).filter(|it| it.budget.period_ns != 0) else {
            self.periodic.remove(index);
            return Some(index);
        };
        self.follow_rule(row, rule);
        let watch = self.watches.get_mut(index)?;
        if self.is_blind {
            watch.forget_start(self.began);
        } else if !self.incomplete.contains(index)
            && watch.is_newly_missing(row, self.began, rule, context)
        {
            self.changed.insert(index);
        }
        self.is_unsure |= watch.is_unsure();
        Some(index.wrapping_add(1))
    }

    /// A periodic range must have run after the start-up time. Any other has until the run's end.
    ///
    /// @relation(DET-4, scope=function)
    pub fn check_never_ran(&mut self, is_end: bool, context: &mut Context<'_>) {
        let rules = &context.recorder.names.rules;
        let Some(start) = self.sighted_since else { return };
        let waited =
            Sample { start, duration_ticks: self.began.since(start).unwrap_or(0), ..Sample::EMPTY };
        let is_due = context.rate.nanos(waited.duration_ticks) > rules.startup().0;
        for rule in
            (1..=if is_end || is_due { self.rules } else { 0 }).filter_map(|id| rules.get(id))
        {
            let is_expected =
                if is_end { rule.budget.has_limits() } else { rule.budget.period_ns != 0 };
            if is_expected && self.accounted.insert(rule.id.into()) {
                context.tell(
                    alarm::NEVER_RAN,
                    (rule.id, if is_end { 0 } else { rules.startup().0 }),
                    &waited,
                    1,
                );
            }
        }
    }

    /// @relation(DET-6, scope=function)
    pub fn close_window(&mut self, row: RangeId, out: &mut Outbox<'_>) {
        self.changed.remove(row.index());
        if let Some(watch) = self.watches.get_mut(row.index()) {
            watch.close_window(row, out);
        }
    }

    /// @relation(DET-6, scope=function)
    pub fn repeat(&self, row: RangeId, out: &mut Outbox<'_>) {
        if let Some(watch) =
            self.watches.get(row.index()).filter(|_| self.watched.contains(row.index()))
        {
            watch.repeat(row, out);
        }
    }
}

#[cfg(test)]
#[allow(clippy::unwrap_used, reason = "a test may panic")]
mod tests {
    extern crate std;

    use super::*;
    use crate::model::{Alarm, Rate};
    use crate::supervise::flight::FlightRecorder;
    use std::sync::Mutex;

    #[test]
    fn a_loss_of_order_that_is_held_over_counts_in_the_next_window_too() {
        static RECORDER: Recorder = Recorder::new();
        static PARTS: Mutex<(Supervisor, FlightRecorder)> =
            Mutex::new((Supervisor::NEW, FlightRecorder::NEW));
        let (supervisor, flight) = &mut *PARTS.lock().unwrap();
        let (row, listener) = (RangeId(1), &mut |_: &Alarm| ());
        let context =
            Context { recorder: &RECORDER, rate: Rate::ONE, now: Ticks(1), flight, listener };
        supervisor.mark_incomplete(row);
        supervisor.hold_over();
        for is_incomplete in [true, false] {
            supervisor.changed.remove(row.index());
            supervisor.watches.get_mut(row.index()).unwrap().window.incomplete = 0;
            supervisor.begin_round(&context);
            assert_eq!(supervisor.is_incomplete(), is_incomplete);
            assert_eq!(supervisor.changed.contains(row.index()), is_incomplete);
            let watch = supervisor.watches.get(row.index()).unwrap();
            assert_eq!(watch.window.incomplete, is_incomplete.into());
        }
    }
}
