//! Judges misses, streaks and periods.
//!
//! A miss is known from its sample alone. Periods and tolerated misses depend on the order of instances, which may
//! come from several threads. So those wait in a heap until a round has seen all that came before it, and are then
//! taken in the order of their times.
//!
//! **States.** In each round, a watch is *whole* or has *lost* instances: the inbox or the heap was full, or the
//! clock has stepped. What was lost lies before the next round's beginning, so the loss lasts for that round
//! too. A round may also be *blind*, when recording was off or the clock has stepped, and then takes no start.
//!
//! **Invariant.** No alarm rests on a guess. A loss is counted in the row's `incomplete` and shows in the status,
//! so it may hide a breach, but never makes one up or goes unreported.
//!
//! **Callers.** The round, in this order: `begin_round`; `put_in_order` for the open ranges; `see_sample`;
//! `see_overflow`; `take_event`; and `check_period`.

use super::age::age_ns;
use super::order::{Edge, Event, Order};
use super::share::Share;
use super::watch::{LastStart, Streak, WATCHES, Watch, Watches};
use super::{AllFindings, Context, Listener};
use crate::bound::at_most;
use crate::limits::{FAMILIES, HAS_RULES};
use crate::memory::{Array, Bits, words_up_to};
use crate::model::status::state;
use crate::model::{Miss, RangeId, Rule, Sample, Tag, Ticks, Timing, Value, alarm, status};

/// What asking the rules whether one has taken a watch over costs, in samples.
const TAKEOVER_COST: usize = 16;

/// A new one is all zeros.
pub(super) struct Judge {
    pub findings: AllFindings,
    watches: Watches,
    /// The watches that have a limit on their starts, and have started.
    periodic: Bits<{ words_up_to(WATCHES) }>,
    order: Order,
    /// For each family of names that differ only in their numbers, the first start of its newest member.
    newest_members: Array<u64, { if HAS_RULES { FAMILIES + 1 } else { 0 } }, 16>,
    /// Counts the rounds. Those of one tick count as one, since a flood of other calls can make more of them.
    round: u64,
    /// Rounds before this one lack instances of every watch.
    whole_from: u64,
    began: Ticks,
    /// After a step, events may have times that lie far ahead. Otherwise this is `began`.
    takes_until: Ticks,
    is_blind: bool,
    /// This round has lost instances.
    pub has_lost: bool,
    /// This round has met a watch that may be overdue without our knowing.
    pub is_unsure: bool,
}

impl Judge {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const NEW: Self = Self {
        findings: AllFindings::EMPTY,
        watches: Watches::NEW,
        periodic: Bits::EMPTY,
        order: Order::EMPTY,
        newest_members: Array::new(),
        round: 0,
        whole_from: 0,
        began: Ticks(0),
        takes_until: Ticks(0),
        is_blind: false,
        has_lost: false,
        is_unsure: false,
    };

    /// @relation(FLOW-7, scope=function)
    pub fn clear(&mut self) {
        self.findings.clear();
        self.watches.clear();
        self.order.clear();
        (self.periodic, self.round, self.whole_from) = (Bits::EMPTY, 0, 0);
    }

    /// @relation(DET-5, DET-23, scope=function)
    pub fn begin_round(&mut self, began: Ticks, is_blind: bool, has_stepped: bool) {
        self.round = self.round.wrapping_add((began != self.began).into());
        (self.began, self.is_blind) = (began, is_blind);
        (self.has_lost, self.is_unsure) = (false, false);
        self.takes_until = if has_stepped { Ticks(u64::MAX) } else { began };
        if has_stepped {
            self.whole_from = self.round.wrapping_add(2);
        }
    }

    /// Counts a miss at once. It raises the alarm at once too, unless that depends on the instances before it.
    ///
    /// @relation(DET-1, DET-24, scope=function)
    pub fn see_sample(&mut self, sample: &Sample, context: &mut Context<'_, impl Listener>) {
        if let Some(rule) = context.rule_of(sample, Edge::End(None))
            && !(sample.tag.is_instant() && sample.value() == Value::None)
        {
            let miss = sample.miss(&rule.budget, context.rate);
            if let Some(miss) = miss {
                self.count_misses(sample, miss, 1, rule, context);
            }
            if rule.budget.tolerated != 0 {
                self.put_in_order(sample, Edge::End(miss), context);
            }
        }
        self.put_in_order(sample, Edge::Start, context);
        if let Some(rule) = context.rule_of(sample, Edge::Start).filter(|it| it.budget.limits_age())
        {
            self.judge_age(sample, rule, context);
        }
    }

    /// @relation(DET-27, scope=function)
    #[inline(never)]
    fn judge_age(
        &mut self,
        sample: &Sample,
        rule: &Rule,
        context: &mut Context<'_, impl Listener>,
    ) {
        let (row, limit) = (sample.tag.row(), &rule.budget.age);
        let Some(age_ns) = age_ns(sample, limit, context.moment) else {
            return self.note_unknown(row);
        };
        if let Some(found) = self.findings.of(row) {
            found.window.oldest_ns = found.window.oldest_ns.max(age_ns);
        }
        if age_ns > limit.max_ns {
            self.findings.add(row, 1, |it| &mut it.stale);
            context.raise_stale(rule, sample, age_ns);
        }
    }

    #[inline(never)]
    fn count_misses(
        &mut self,
        worst: &Sample,
        miss: Miss,
        count: u64,
        rule: &Rule,
        context: &mut Context<'_, impl Listener>,
    ) {
        let row = worst.tag.row();
        match miss {
            Miss::Over => self.findings.add(row, count, |it| &mut it.overruns),
            Miss::Under => self.findings.add(row, count, |it| &mut it.underruns),
        }
        if rule.budget.tolerated == 0 {
            self.findings.add(row, count, |it| &mut it.breaches);
            context.raise_miss(rule, miss, worst, count);
        }
    }

    /// A row that has found the inbox full has exact counts of misses, but no order.
    ///
    /// @relation(DET-6, DET-11, scope=function)
    pub fn see_overflow(&mut self, row: RangeId, context: &mut Context<'_, impl Listener>) {
        let recorder = context.recorder;
        let (rules, ruling) = (&recorder.names.rules, recorder.names.rules.of_row(row));
        for miss in at_most!(2, [Miss::Over, Miss::Under]) {
            match recorder.inbox.take_misses(row, miss) {
                Ok(Some((count, worst)))
                    if let Some(rule) = context.rule_of(&worst, Edge::End(None)) =>
                {
                    self.count_misses(&worst, miss, count, rule, context);
                }
                Ok(_) => {}
                Err(_) => self.has_lost = true,
            }
        }
        for rule in at_most!(2, [ruling.times(), ruling.values()]).filter_map(|id| rules.get(id)) {
            if rule.budget.needs_every_instance() {
                self.lose(row, rule, context);
            }
        }
    }

    /// A start is dropped if its row has no limit on starts.
    ///
    /// @relation(DET-3, DET-11, scope=function)
    #[inline(never)]
    pub fn put_in_order(
        &mut self,
        sample: &Sample,
        edge: Edge,
        context: &Context<'_, impl Listener>,
    ) {
        let is_needed = |rule: &&Rule| matches!(edge, Edge::End(_)) || rule.budget.limits_starts();
        if let Some(rule) = context.rule_of(sample, edge).filter(is_needed)
            && !self.order.push(Event::new(sample, edge))
        {
            self.lose(sample.tag.row(), rule, context);
        }
    }

    /// Without a watch, the row cannot be supervised.
    #[inline(never)]
    fn watch(
        &mut self,
        row: RangeId,
        rule: &Rule,
        context: &Context<'_, impl Listener>,
    ) -> Option<(usize, &mut Watch)> {
        let id = self.watches.id(row, rule, &context.recorder.names);
        let found = id.and_then(|id| Some((id, self.watches.get(id)?)));
        if found.is_none() {
            context.recorder.heartbeat.degrade(status::CALL_LOST);
        }
        found
    }

    /// Counted once a round, however much was lost in it. A periodic row has run, and so is due from now on.
    #[inline(never)]
    fn lose(&mut self, row: RangeId, rule: &Rule, context: &Context<'_, impl Listener>) {
        let whole_from = self.round.wrapping_add(2);
        let Some((id, watch)) = self.watch(row, rule, context) else { return };
        let is_new = core::mem::replace(&mut watch.whole_from, whole_from) != whole_from;
        if rule.budget.limits_starts() && !watch.is_taken_over {
            (watch.row, watch.is_due, watch.is_missing) = (row.0, true, false);
            self.periodic.insert(id);
            context.recorder.budgets.note_run(rule);
        }
        self.findings.add(row, is_new.into(), |it| &mut it.incomplete);
        self.has_lost = true;
    }

    /// Takes the earliest event from before the round began, and says whether there was one.
    ///
    /// @relation(DET-1, DET-3, DET-11, scope=function)
    pub fn take_event(&mut self, context: &mut Context<'_, impl Listener>) -> bool {
        let Some(Event { edge, sample, .. }) = self.order.pop_until(self.takes_until) else {
            return false;
        };
        let (row, round, all_whole_from) = (sample.tag.row(), self.round, self.whole_from);
        let Some(rule) = context.rule_of(&sample, edge) else { return true };
        let Some((id, watch)) = self.watch(row, rule, context) else { return true };
        let whole_from = watch.whole_from.max(all_whole_from);
        let Edge::End(miss) = edge else {
            self.take_start(id, &sample, edge, (rule, round >= whole_from), context);
            return true;
        };
        let streak = watch.ended(&rule.budget, miss.is_some(), round, whole_from);
        if streak == Streak::Unknown {
            self.note_unknown(row);
        } else if let Some(miss) = miss.filter(|_| streak == Streak::Breach) {
            self.findings.add(row, 1, |it| &mut it.breaches);
            context.raise_miss(rule, miss, &sample, 1);
        }
        true
    }

    /// The row's window is incomplete, if no loss has said so yet.
    fn note_unknown(&mut self, row: RangeId) {
        if let Some(found) = self.findings.of(row) {
            found.window.incomplete = found.window.incomplete.max(1);
        }
        self.has_lost = true;
    }

    /// Lost starts can only have made a gap shorter, so an early start is known also if the watch is not whole.
    ///
    /// @relation(DET-3, DET-25, scope=function)
    fn take_start(
        &mut self,
        id: usize,
        sample: &Sample,
        edge: Edge,
        (rule, is_whole): (&Rule, bool),
        context: &mut Context<'_, impl Listener>,
    ) {
        let (row, budget) = (sample.tag.row(), &rule.budget);
        let Some(watch) = self.watches.get(id) else { return };
        let last_row = RangeId(watch.row);
        let Some(before) = watch.started(sample, edge == Edge::OpenStart, budget) else { return };
        let is_due = watch.is_due;
        if is_due {
            context.recorder.budgets.note_run(rule);
        }
        self.periodic.insert(id);
        self.findings.set_overdue(last_row, 0);
        let Some(last) = before.time() else {
            let family = context.recorder.names.family_of(row);
            if let Some(newest) = self.newest_members.claim_mut(family) {
                *newest = sample.start.0;
            }
            if is_due && context.recorder.budgets.state(rule) == state::NEVER_RAN {
                self.note_late_first_start(sample, rule, context);
            }
            return;
        };
        if self.is_blind {
            return;
        }
        let gap =
            Sample { start: last, duration_ticks: sample.start.0.wrapping_sub(last.0), ..*sample };
        let (nanos, is_exact) = (gap.nanos(context.rate), before == LastStart::At(last));
        // Of several starts on one tick, not all can be told from the others.
        let is_period = is_exact && is_whole && sample.start != last;
        if let Some(found) = self.findings.of(row).filter(|_| is_period) {
            found.window_periods.merge(&Timing::of(nanos));
        }
        if is_exact && nanos < budget.min_period_ns {
            self.findings.add(row, 1, |it| &mut it.early);
            context.raise(alarm::EARLY, (rule.id, budget.min_period_ns), &gap, 1);
        } else if is_whole && nanos > longest_gap_ns(rule) {
            self.findings.add(row, 1, |it| &mut it.late);
            context.raise(alarm::LATE, (rule.id, longest_gap_ns(rule)), &gap, 1);
        }
    }

    /// The alarm "never ran" had no row to be booked to. Now it has one.
    ///
    /// @relation(DET-4, scope=function)
    #[cold]
    fn note_late_first_start(
        &mut self,
        sample: &Sample,
        rule: &Rule,
        context: &mut Context<'_, impl Listener>,
    ) {
        self.findings.add(sample.tag.row(), 1, |it| &mut it.missing);
        self.findings.add(sample.tag.row(), 1, |it| &mut it.late);
        let limit = (rule.id, context.recorder.names.rules.timeouts().startup_ns);
        context.keep(alarm::NEVER_RAN, limit, &Sample { duration_ticks: 0, ..*sample });
    }

    /// Looks at the first periodic watch from `from` on, under the first `rules` rules. Returns the next to look
    /// at, and the rule if the watch is missing.
    ///
    /// @relation(DET-3, DET-11, scope=function)
    pub fn check_period<'a>(
        &mut self,
        (from, rules): (usize, usize),
        share: &mut Share,
        context: &mut Context<'a, impl Listener>,
    ) -> Option<(usize, Option<&'a Rule>)> {
        let (id, names) = (self.periodic.next(from)?, &context.recorder.names);
        let watch = self.watches.get(id)?;
        let (row, next) = (RangeId(watch.row), id.wrapping_add(1));
        let rule = names.rules.get(names.rules.of_row(row).times())?;
        let is_whole = self.round >= watch.whole_from.max(self.whole_from);
        if self.is_blind || !is_whole {
            watch.last_start = LastStart::By(self.began);
        }
        let is_unsure = matches!(watch.last_start, LastStart::By(_)) && rule.budget.period_ns != 0;
        let seen = core::mem::replace(&mut watch.rules_seen, rules as u16).max(rule.id);
        if usize::from(seen) < rules {
            share.spend::<TAKEOVER_COST>();
            if let Some(closer) = names.closer_rule(row, rules) {
                // The next watch may be one that this round has passed.
                return Some((self.take_over(id, rule, closer, context).min(next), None));
            }
        }
        if !is_whole {
            self.note_unknown(row);
        }
        let is_missing = self.is_missing(id, rule, self.began, context);
        self.is_unsure |= is_unsure && !is_missing;
        Some((next, is_missing.then_some(rule)))
    }

    /// A gap is the old rule's until the new one came, and the new one's from then on. Returns the id of the new
    /// rule's watch, if that has one to look at.
    ///
    /// @relation(DET-5, DET-14, scope=function)
    #[cold]
    fn take_over(
        &mut self,
        id: usize,
        old: &Rule,
        new: &Rule,
        context: &mut Context<'_, impl Listener>,
    ) -> usize {
        let (recorder, none) = (context.recorder, usize::MAX);
        // The call that added it may have been stopped after it read the clock.
        let last = self.watches.get(id).and_then(|it| it.last_start.time()).map_or(0, |it| it.0);
        let at = Ticks(recorder.names.rules.added_at(new).0.max(last).min(self.began.0));
        let is_missing = self.is_missing(id, old, at, context);
        self.periodic.remove(id);
        let Some(watch) = self.watches.get(id) else { return none };
        let (row, thread, is_due) = (RangeId(watch.row), watch.thread, watch.is_due);
        watch.is_taken_over = true;
        self.findings.set_overdue(row, 0);
        if new.budget.period_ns == 0 {
            return none;
        }
        let row = recorder.names.current_row(row, false, &recorder.health);
        let rule = recorder.names.rules.get(recorder.names.rules.of_row(row).times());
        let rule = rule.filter(|rule| rule.budget.period_ns != 0);
        let Some((id, watch)) = rule.and_then(|rule| self.watch(row, rule, context)) else {
            return none;
        };
        if watch.last_start != LastStart::None {
            return none;
        }
        (watch.last_start, watch.row, watch.thread) = (LastStart::Since(at), row.0, thread);
        (watch.is_due, watch.is_missing) = (is_due, is_missing);
        self.periodic.insert(id);
        id
    }

    /// Whether the watch was overdue at `now`. It raises the alarm once for each gap.
    ///
    /// @relation(DET-3, DET-19, scope=function)
    #[inline(never)]
    fn is_missing(
        &mut self,
        id: usize,
        rule: &Rule,
        now: Ticks,
        context: &mut Context<'_, impl Listener>,
    ) -> bool {
        let Some(watch) = self.watches.get(id).filter(|watch| watch.is_due) else { return false };
        let (row, names, limit) =
            (RangeId(watch.row), &context.recorder.names, longest_gap_ns(rule));
        let (start, (tag, _)) =
            (watch.last_start.time().unwrap_or(now), Tag::new(row, Value::None));
        let ticks = now.since(start).unwrap_or(0);
        let gap =
            Sample { start, duration_ticks: ticks, tag, thread: watch.thread, ..Sample::EMPTY };
        if !watch.is_missing && gap.nanos(context.rate) <= limit {
            return false;
        }
        // A name with an id in it is not expected again. While its family keeps getting new members, only time
        // can tell whether it is one.
        if rule.is_pattern && names.may_be_one_off(row) {
            let newest = self.newest_members.get(names.family_of(row)).map_or(0, |start| *start);
            let is_growing =
                now.since(Ticks(newest)).is_some_and(|it| context.rate.nanos(it) <= limit);
            if names.is_of_ids(row) {
                self.periodic.remove(id);
            }
            if names.is_of_ids(row) || is_growing {
                self.is_unsure |= !names.is_of_ids(row);
                self.findings.set_overdue(row, 0);
                return false;
            }
        }
        if !core::mem::replace(&mut watch.is_missing, true) {
            self.findings.add(row, 1, |it| &mut it.missing);
            context.raise(alarm::MISSING, (rule.id, limit), &gap, 1);
        }
        self.findings.set_overdue(row, gap.nanos(context.rate));
        true
    }
}

/// No gap is too long without a period.
fn longest_gap_ns(Rule { budget, .. }: &Rule) -> u64 {
    if budget.period_ns == 0 {
        u64::MAX
    } else {
        budget.period_ns.saturating_add(budget.tolerance_ns)
    }
}
