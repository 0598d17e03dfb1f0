//! Holds a row's durations against `max`, `min` and `tolerate`.

use super::streaks::ByWindows;
use super::{Check, Outcome};
use crate::command::config::duration::spell;
use crate::command::units::{self, nanos};
use crate::decode::Distribution;
use crate::report::{Budget, Durations, Row};
use rangekeeper_core::model::Timing;
use std::ops::RangeInclusive;

/// The least and the most instances that can have missed the budget.
pub fn misses(times: &Distribution, budget: &Budget) -> RangeInclusive<u64> {
    let Distribution { timing, histogram } = times;
    let (least_ns, most_ns) = (budget.min_ns.unwrap_or(0), budget.max_ns.unwrap_or(u64::MAX));
    let is_any = |low_ns, high_ns| low_ns < least_ns || high_ns > most_ns;
    let is_each = |low_ns, high_ns| high_ns < least_ns || low_ns > most_ns;
    let Timing { count, min_ns, max_ns, .. } = *timing;
    if count == 0 || !is_any(min_ns, max_ns) {
        return 0..=0;
    }
    if is_each(min_ns, max_ns) {
        return count..=count;
    }
    let (mut sure, mut possible) = (0_u64, count.saturating_sub(histogram.samples()));
    for bucket in histogram.buckets() {
        let (low_ns, high_ns) = (bucket.low_ns.max(min_ns), bucket.high_ns.min(max_ns));
        sure = sure.saturating_add(if is_each(low_ns, high_ns) { bucket.count } else { 0 });
        possible = possible.saturating_add(if is_any(low_ns, high_ns) { bucket.count } else { 0 });
    }
    sure.max(1)..=possible.max(1)
}

/// The age at which the target takes an open range for stalled.
pub fn stall_ns(budget: &Budget) -> Option<u64> {
    Some(budget.max_ns?.saturating_mul(u64::from(budget.tolerated_misses) + 1))
}

/// Whether the run's totals leave its `tolerate` undecided.
pub fn needs_windows(row: Row<'_>, budget: &Budget) -> bool {
    check(row, budget, ByWindows::UNREAD).iter().any(|check| check.outcome == Outcome::Undecided)
}

pub fn check(row: Row<'_>, budget: &Budget, by_windows: ByWindows) -> Vec<Check> {
    let Some(durations) = row.durations().filter(|durations| durations.count > 0) else {
        return Vec::new();
    };
    let judge = Judge { row, durations };
    if let Some(of_last) = budget.of_last {
        return vec![judge.tolerate(budget, of_last, by_windows)];
    }
    let sides = [
        ("max", budget.max_ns, durations.max_ns, Budget { min_ns: None, ..*budget }),
        ("min", budget.min_ns, durations.min_ns, Budget { max_ns: None, ..*budget }),
    ];
    let side = |(key, limit_ns, observed_ns, alone): (_, Option<u64>, Option<u64>, _)| {
        let (misses, limit) = (judge.misses(&alone), spell(limit_ns?));
        let (extreme, beyond) =
            if key == "max" { ("longest", "longer") } else { ("shortest", "shorter") };
        let (share, observed) = (judge.share(&misses), nanos(observed_ns?));
        let message = format!("{share} took {beyond} than {limit}. The {extreme} took {observed}.");
        Some(Check::new(key, Outcome::of(*misses.end() == 0), message).with(limit_ns?, observed_ns))
    };
    sides.into_iter().filter_map(side).collect()
}

struct Judge<'a> {
    row: Row<'a>,
    durations: &'a Durations,
}

impl Judge<'_> {
    /// The budget that the target held every instance against.
    fn recorded(&self) -> Option<Budget> {
        let found = self.row.supervision();
        let is_all = found.supervised_count == self.durations.count && !found.gaps.ran_unjudged;
        found.budget.filter(|_| is_all)
    }

    /// Exact where the target has counted them.
    fn misses(&self, budget: &Budget) -> RangeInclusive<u64> {
        let bounds = misses(&self.durations.times, budget);
        let counted = self.recorded().and_then(|recorded| {
            let side = |ours: Option<u64>, its, count: Option<u64>| {
                ours.map_or(Some(0), |_| count.filter(|_| ours == its))
            };
            let found = self.row.supervision();
            let overruns = side(budget.max_ns, recorded.max_ns, found.overruns)?;
            overruns.checked_add(side(budget.min_ns, recorded.min_ns, found.underruns)?)
        });
        // The target has not judged what ran before the budget was set.
        counted.filter(|counted| bounds.contains(counted)).map_or(bounds, |it| it..=it)
    }

    fn share(&self, misses: &RangeInclusive<u64>) -> String {
        let [least, most] = [*misses.start(), *misses.end()].map(units::count);
        let part = if least == most { least } else { format!("{least} to {most}") };
        let all = units::count(self.durations.count);
        match self.row {
            Row::Gpu(work) if work.is_partly_timed() => {
                format!("{part} of the {all} timed among {} launches", units::count(work.launches))
            }
            _ => format!("{part} of {all}"),
        }
    }

    fn tolerate(&self, budget: &Budget, of_last: u8, by_windows: ByWindows) -> Check {
        let (found, misses, tolerated) =
            (self.row.supervision(), self.misses(budget), budget.tolerated_misses);
        let terms = |it: &Budget| (it.max_ns, it.min_ns, it.tolerated_misses, it.of_last);
        let was_judged = self.recorded().is_some_and(|recorded| terms(&recorded) == terms(budget))
            && found.misses.is_some_and(|counted| counted >= *misses.start());
        // The target sees a stall only if it looks at the time. GPU work has none.
        let is_too_long = stall_ns(budget).is_some_and(|it| self.durations.max_ns > Some(it));
        let has_stalled = (was_judged && found.stalls > Some(0))
            || (is_too_long && matches!(self.row, Row::Range(_)));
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
        match (budget.max_ns, budget.min_ns) {
            (None, Some(min_ns)) => check.with(min_ns, self.durations.min_ns),
            (max_ns, _) => check.with(max_ns.unwrap_or(0), self.durations.max_ns),
        }
    }
}
