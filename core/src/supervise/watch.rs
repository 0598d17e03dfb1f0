//! What supervision remembers of one row.
//!
//! **States.** Its last start is none, known exactly, or known only to lie before some time. From either of
//! the last two it may become missing, which the next start ends.
//!
//! **Invariant.** A period is measured only between two exact starts, and each gap raises "missing" once.
//! `history` has only instances that are known to have followed each other under the present rule.
//!
//! **Callers.** The supervisor, which brings starts and tolerated misses in the order of their times.

use super::Context;
use crate::frame::outbox::Outbox;
use crate::frame::records::Record;
use crate::memory::zeroed;
use crate::model::{
    Budget, Findings, Health, RangeId, Rule, Sample, Tag, Ticks, Timing, Value, alarm,
};
use crate::record::tally::Durations;
use crate::rules::RankedRule;

pub(super) struct Watch {
    /// Under this rule, durations from the first to the second tell the window nothing new.
    quiet: (RankedRule, u64, u64),
    /// Since the last window closed. Its `rule` is the one that the row is held against.
    pub window: Findings,
    lifetime: Findings,
    /// The times between exact starts.
    window_periods: Timing,
    lifetime_periods: Timing,
    /// A bit for each of the last instances, set for a miss. The newest is the lowest.
    history: u64,
    /// Instances that ended before this may have had others between them.
    in_order_since: Ticks,
    last_start: LastStart,
    /// That of the last start, which a "missing" alarm names.
    last_thread: u32,
    /// The present gap has been reported.
    is_missing: bool,
}

zeroed!(Watch);

#[derive(Clone, Copy)]
#[repr(u8)]
enum LastStart {
    None = 0,
    At(Ticks),
    /// It is known only not to have been later.
    By(Ticks),
}

impl Watch {
    pub const NEW: Self = Self {
        quiet: (RankedRule::UNKNOWN, 0, 0),
        window: Findings::EMPTY,
        lifetime: Findings::EMPTY,
        window_periods: Timing::EMPTY,
        lifetime_periods: Timing::EMPTY,
        history: 0,
        in_order_since: Ticks(0),
        last_start: LastStart::None,
        last_thread: 0,
        is_missing: false,
    };

    /// What was judged under an earlier rule says nothing under this one.
    ///
    /// @relation(DET-5, scope=function)
    pub fn change_rule(&mut self, rule: u16) {
        (self.window.rule, self.history, self.last_start) = (rule, 0, LastStart::None);
    }

    /// The window now knows of the row. Unless order matters, it needs to see only misses from here on.
    ///
    /// @relation(DET-1, scope=function)
    pub fn pass_over_the_like(&mut self, ranked: RankedRule, budget: &Budget) {
        if budget.period_ns == 0 && budget.tolerated == 0 {
            self.quiet =
                (ranked, budget.min_ns, if budget.max_ns == 0 { u64::MAX } else { budget.max_ns });
        }
    }

    /// @relation(DET-1, scope=function)
    #[inline(always)]
    pub fn can_pass_over(&self, ranked: RankedRule, nanos: u64) -> bool {
        let (its_rule, least, greatest) = self.quiet;
        its_rule == ranked && (least..=greatest).contains(&nanos)
    }

    /// Counts an instance, and says whether it was a miss.
    ///
    /// @relation(DET-1, scope=function)
    pub fn judge(&mut self, budget: &Budget, nanos: u64) -> bool {
        let (is_overrun, is_underrun) = (budget.is_overrun(nanos), budget.is_underrun(nanos));
        self.window.overruns = self.window.overruns.saturating_add(is_overrun.into());
        self.window.underruns = self.window.underruns.saturating_add(is_underrun.into());
        is_overrun || is_underrun
    }

    /// Counts the misses of a tally, and raises those that need no order. Says whether the counts are exact.
    ///
    /// @relation(DET-6, DET-11, scope=function)
    pub fn judge_tally(&mut self, all: &Durations, rule: &Rule, context: &mut Context<'_>) -> bool {
        let (worst, is_saturated) = (all.worst(), all.misses().contains(&u32::MAX));
        let ([overruns, underruns], rate) =
            (all.misses().map(u64::from), worst.tag.rate(context.rate));
        let is_over = rule.budget.is_overrun(rate.nanos(all.max));
        let is_under = rule.budget.is_underrun(rate.nanos(all.min));
        // The thread counted under the row's earlier rule, or none, if its counts do not fit this one.
        let is_misjudged = [is_over, is_under] != [overruns != 0, underruns != 0];
        let overruns = if is_over { overruns } else { 0 };
        let underruns = if is_under { underruns } else { 0 };
        let Budget { max_ns, min_ns, tolerated, .. } = rule.budget;
        let breaches = if tolerated == 0 { overruns.saturating_add(underruns) } else { 0 };
        self.window.merge(&Findings {
            rule: rule.id,
            overruns,
            underruns,
            breaches,
            ..Findings::EMPTY
        });
        if tolerated == 0 && overruns != 0 {
            context.raise(alarm::OVERRUN, (rule.id, max_ns), &worst, overruns);
        }
        if tolerated == 0 && underruns != 0 {
            // A tally keeps only the duration of its shortest instance.
            let (start, tag) = (context.now, worst.tag.bare());
            let shortest = Sample { start, duration_ticks: all.min, tag, ..Sample::EMPTY };
            context.tell(alarm::UNDERRUN, (rule.id, min_ns), &shortest, underruns);
            context.recorder.health.add(Health::IncidentsNotKept, underruns);
        }
        !is_misjudged && !is_saturated
    }

    /// Takes the next instance in order, and says whether it is a miss more than is tolerated.
    ///
    /// @relation(DET-1, scope=function)
    pub fn is_breach(&mut self, budget: &Budget, is_miss: bool) -> bool {
        self.history = self.history << 1 | u64::from(is_miss);
        let last = u64::MAX.wrapping_shr(64_u32.wrapping_sub(budget.of_last.max(1).into()));
        let is_breach = is_miss && (self.history & last).count_ones() > budget.tolerated.into();
        self.window.breaches = self.window.breaches.saturating_add(is_breach.into());
        is_breach
    }

    /// @relation(DET-5, scope=function)
    pub fn is_in_order(&self, end: Ticks) -> bool {
        end.0 >= self.in_order_since.0
    }

    /// Forgotten misses can hide a breach, but never make one up.
    ///
    /// @relation(DET-11, scope=function)
    pub fn forget_order(&mut self, now: Ticks) {
        (self.history, self.in_order_since) = (0, now);
        self.forget_start(now);
    }

    /// @relation(DET-11, scope=function)
    pub fn forget_start(&mut self, now: Ticks) {
        (self.last_start, self.is_missing) = (LastStart::By(now), false);
    }

    /// Whether this start is later than any that has been taken.
    ///
    /// @relation(DET-3, scope=function)
    pub fn is_new(&self, start: Ticks) -> bool {
        !matches!(self.last_start, LastStart::At(last) | LastStart::By(last) if start.0 <= last.0)
    }

    /// Whether the row may be overdue without our knowing.
    ///
    /// @relation(DET-11, scope=function)
    pub fn is_unsure(&self) -> bool {
        matches!(self.last_start, LastStart::By(_)) && !self.is_missing
    }

    /// Takes the next start in order. One that was seen both open and finished comes twice.
    ///
    /// @relation(DET-3, scope=function)
    pub fn started(&mut self, sample: &Sample, rule: &Rule, context: &mut Context<'_>) {
        if let LastStart::At(last) | LastStart::By(last) = self.last_start {
            let is_exact = matches!(self.last_start, LastStart::At(_));
            let Some(ticks) = sample.start.since(last).filter(|ticks| *ticks != 0 || !is_exact)
            else {
                return;
            };
            let nanos = context.rate.nanos(ticks);
            if is_exact {
                self.window_periods.merge(&Timing::of(nanos));
            }
            if nanos > period_limit(rule) {
                self.window.late = self.window.late.saturating_add(1);
                let gap = Sample { start: last, duration_ticks: ticks, ..*sample };
                context.raise(alarm::LATE, (rule.id, period_limit(rule)), &gap, 1);
            }
        }
        (self.last_start, self.last_thread, self.is_missing) =
            (LastStart::At(sample.start), sample.thread, false);
    }

    /// Raises the alarm once for each gap.
    ///
    /// @relation(DET-3, scope=function)
    pub fn is_newly_missing(
        &mut self,
        row: RangeId,
        now: Ticks,
        rule: &Rule,
        context: &mut Context<'_>,
    ) -> bool {
        let (LastStart::At(start) | LastStart::By(start)) = self.last_start else { return false };
        let ticks = now.since(start).unwrap_or(0);
        if self.is_missing || context.rate.nanos(ticks) <= period_limit(rule) {
            return false;
        }
        (self.is_missing, self.window.missing) = (true, self.window.missing.saturating_add(1));
        let (tag, _) = Tag::new(row, Value::None);
        let gap =
            Sample { start, duration_ticks: ticks, tag, thread: self.last_thread, ..Sample::EMPTY };
        context.raise(alarm::MISSING, (rule.id, period_limit(rule)), &gap, 1);
        true
    }

    /// @relation(DET-6, scope=function)
    pub fn close_window(&mut self, row: RangeId, out: &mut Outbox<'_>) {
        self.quiet.0 = RankedRule::UNKNOWN;
        let nothing = Findings { rule: self.window.rule, ..Findings::EMPTY };
        let window = core::mem::replace(&mut self.window, nothing);
        if window != nothing {
            out.send(&Record::WindowFindings(row.0, window));
        }
        // In every window, so that a lost frame cannot hide a miss.
        self.lifetime.merge(&window);
        out.send(&Record::LifetimeFindings(row.0, self.lifetime));
        let periods = core::mem::take(&mut self.window_periods);
        if periods.count != 0 {
            self.lifetime_periods.merge(&periods);
            out.send(&Record::WindowPeriods(row.0, periods));
            out.send(&Record::LifetimePeriods(row.0, self.lifetime_periods));
        }
    }

    /// @relation(DET-6, scope=function)
    pub fn repeat(&self, row: RangeId, out: &mut Outbox<'_>) {
        if self.lifetime.rule != 0 {
            out.send(&Record::LifetimeFindings(row.0, self.lifetime));
        }
        if self.lifetime_periods.count != 0 {
            out.send(&Record::LifetimePeriods(row.0, self.lifetime_periods));
        }
    }
}

fn period_limit(rule: &Rule) -> u64 {
    rule.budget.period_ns.saturating_add(rule.budget.tolerance_ns)
}
