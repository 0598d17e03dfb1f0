//! Holds durations or values against `max`, `min` and `tolerate`.

use super::streaks::ByWindows;
use super::{Check, Outcome, misses};
use crate::command::config::duration::spell;
use crate::command::units;
use crate::decode::Figures;
use crate::report::{Budget, Number, Row, Supervision};
use std::ops::RangeInclusive;

/// The age at which the target takes an open range for stalled.
pub fn stall_ns(budget: &Budget) -> Option<u64> {
    Some(budget.max_ns?.saturating_mul(u64::from(budget.tolerated_misses) + 1))
}

/// Whether the row has what the budget limits: durations, or else values.
pub fn can_miss(row: Row<'_>, budget: &Budget) -> bool {
    let limits = budget.limits();
    if row.durations().is_some() { limits.limits_durations() } else { limits.limits_values() }
}

#[derive(Clone, Copy)]
enum Side {
    Max,
    Min,
}

impl Side {
    /// The budget without the other side's limit, if it has this one's.
    fn alone(self, budget: &Budget) -> Option<Budget> {
        let alone = match self {
            Self::Max => Budget { min_ns: None, min_value: None, ..*budget },
            Self::Min => Budget { max_ns: None, max_value: None, ..*budget },
        };
        alone.can_be_missed().then_some(alone)
    }

    fn has_same_limit(self, one: &Budget, other: &Budget) -> bool {
        match self {
            Self::Max => (one.max_ns, one.max_value) == (other.max_ns, other.max_value),
            Self::Min => (one.min_ns, one.min_value) == (other.min_ns, other.min_value),
        }
    }
}

/// Some rows together, and a budget that they could miss.
pub struct Judge<'a> {
    first: Row<'a>,
    budget: Budget,
    figures: Figures,
    found: Supervision,
}

impl<'a> Judge<'a> {
    /// Unless none of the rows has anything that the budget limits.
    pub fn new(rows: &[Row<'a>], budget: &Budget) -> Option<Self> {
        let rows = Vec::from_iter(rows.iter().filter(|row| can_miss(**row, budget)));
        let mut figures = Figures::default();
        rows.iter().for_each(|row| figures.merge(&row.figures()));
        let found = Supervision::of_all(rows.iter().map(|row| row.supervision()));
        let judge = Self { first: **rows.first()?, budget: *budget, figures, found };
        (judge.count() > 0).then_some(judge)
    }

    /// The instances that could miss.
    pub fn count(&self) -> u64 {
        misses::candidates(&self.figures)
    }

    /// A check for `max` and one for `min`, where the budget has them.
    pub fn sides(&self) -> impl Iterator<Item = Check> {
        [Side::Max, Side::Min].into_iter().filter_map(|side| {
            let misses = self.misses(&side.alone(&self.budget)?);
            let (key, words) = match (side, self.budget.limits().limits_values()) {
                (Side::Max, false) => ("max", ["took longer than", "longest took"]),
                (Side::Min, false) => ("min", ["took shorter than", "shortest took"]),
                (Side::Max, true) => ("max", ["were above", "greatest was"]),
                (Side::Min, true) => ("min", ["were below", "least was"]),
            };
            let check =
                self.with_figures(Check::new(key, Outcome::of(*misses.end() == 0), ""), side);
            let ([limit, observed], [beyond, extreme]) = (check.figures()?, words);
            let share = self.share(&misses);
            Some(Check {
                message: format!("{share} {beyond} {limit}. The {extreme} {observed}."),
                ..check
            })
        })
    }

    pub fn tolerate(&self, by_windows: ByWindows) -> Option<Check> {
        let (Self { budget, found, .. }, misses) = (self, self.misses(&self.budget));
        let (tolerated, of_last) = (budget.tolerated_misses, budget.of_last?);
        let has_same_terms = |it: &Budget| {
            [Side::Max, Side::Min].iter().all(|side| side.has_same_limit(it, budget))
                && (it.tolerated_misses, it.of_last) == (tolerated, budget.of_last)
        };
        let was_judged = self.was_recorded_with(has_same_terms)
            && found.misses.is_some_and(|counted| counted >= *misses.start());
        // The target sees a stall only if it looks at the time. GPU work has none.
        let is_too_long = stall_ns(budget).is_some_and(|it| self.figures.times.max_ns() > Some(it));
        let has_stalled = (was_judged && found.stalls > Some(0))
            || (is_too_long && matches!(self.first, Row::Range(_)));
        let outcome = if was_judged && found.breaches > Some(0) {
            Outcome::Failed
        } else if (was_judged && !found.is_incomplete()) || *misses.end() <= tolerated.into() {
            Outcome::Passed
        } else {
            by_windows.outcome
        };
        let streak = format!("more than {tolerated} among {of_last} in a row");
        let mut message = format!("{} missed the budget, ", self.share(&misses));
        message += &match outcome {
            Outcome::Passed => format!("and never {streak}."),
            Outcome::Failed => format!("and at times {streak}."),
            _ => format!("and the log does not show whether ever {streak}. {}", by_windows.advice),
        };
        if let Some(stall_ns) = stall_ns(budget).filter(|_| has_stalled) {
            message +=
                &format!(" One was open for more than {}, which is a stall.", spell(stall_ns));
        }
        let check = Check::new("tolerate", outcome.max(Outcome::of(!has_stalled)), message);
        // It shows `max`, unless only `min` is set or was missed.
        let rank = |side: Side| side.alone(budget).map(|alone| *self.misses(&alone).end() > 0);
        let side = if rank(Side::Min) > rank(Side::Max) { Side::Min } else { Side::Max };
        Some(self.with_figures(check, side))
    }

    fn with_figures(&self, check: Check, side: Side) -> Check {
        let (budget, Figures { times, values, .. }) = (&self.budget, &self.figures);
        let (limit_ns, observed_ns, limit, observed) = match side {
            Side::Max => (budget.max_ns, times.max_ns(), budget.max_value, values.max),
            Side::Min => (budget.min_ns, times.min_ns(), budget.min_value, values.min),
        };
        let (limit_value, observed_value) = (limit.map(|it| it.0), limit.map(|_| Number(observed)));
        Check { limit_ns, observed_ns, limit_value, observed_value, ..check }
    }

    /// Whether the target held every instance against a budget that passes this test.
    fn was_recorded_with(&self, test: impl Fn(&Budget) -> bool) -> bool {
        self.found.is_accounted_for()
            && self.found.judged_count == self.count()
            && self.found.budgets.iter().filter(|it| it.can_be_missed()).all(test)
    }

    /// Exact where the target has counted them.
    fn misses(&self, budget: &Budget) -> RangeInclusive<u64> {
        let bounds = misses::bounds(&self.figures, &budget.limits());
        let side = |side: Side, count: Option<u64>| match side.alone(budget) {
            Some(_) => {
                count.filter(|_| self.was_recorded_with(|it| side.has_same_limit(it, budget)))
            }
            None => Some(0),
        };
        let sides = side(Side::Max, self.found.overruns).zip(side(Side::Min, self.found.underruns));
        let counted = sides.and_then(|(overruns, underruns)| overruns.checked_add(underruns));
        // Earlier targets did not judge what ran in the window before the budget was set.
        counted.filter(|counted| bounds.contains(counted)).map_or(bounds, |it| it..=it)
    }

    fn share(&self, misses: &RangeInclusive<u64>) -> String {
        let [least, most] = [*misses.start(), *misses.end()].map(units::count);
        let part = if least == most { least } else { format!("{least} to {most}") };
        let all = units::count(self.count());
        match self.first {
            Row::Gpu(work) if work.is_partly_timed() => {
                format!("{part} of the {all} timed among {} launches", units::count(work.launches))
            }
            _ => format!("{part} of {all}"),
        }
    }
}
