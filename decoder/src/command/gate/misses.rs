//! How many instances can have missed a budget, by the figures of a window or of a whole log.

use crate::decode::{Distribution, Figures};
use rangekeeper_core::model::{Budget, Timing, Values};
use std::ops::RangeInclusive;

/// The instances that could miss: those with a duration, or with a value.
pub fn candidates(figures: &Figures) -> u64 {
    figures.times.timing.count.max(figures.values.valued)
}

/// The least and the most that can have missed.
pub fn bounds(figures: &Figures, budget: &Budget) -> RangeInclusive<u64> {
    match budget.limits_values() {
        true => of_values(&figures.values, budget),
        false => of_durations(&figures.times, budget),
    }
}

fn of_durations(times: &Distribution, budget: &Budget) -> RangeInclusive<u64> {
    let Distribution { timing, histogram } = times;
    let is_any = |low_ns, high_ns| budget.is_underrun(low_ns) || budget.is_overrun(high_ns);
    let is_each = |low_ns, high_ns| budget.is_underrun(high_ns) || budget.is_overrun(low_ns);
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

/// Values have no histogram, so only the two extremes are known.
fn of_values(values: &Values, budget: &Budget) -> RangeInclusive<u64> {
    let Values { min, max, .. } = *values;
    if budget.is_below(max) || budget.is_above(min) {
        return values.valued..=values.valued;
    }
    match u64::from(budget.is_below(min)) + u64::from(budget.is_above(max)) {
        0 => 0..=0,
        sure => sure..=values.valued.saturating_sub(2 - sure).max(sure),
    }
}
