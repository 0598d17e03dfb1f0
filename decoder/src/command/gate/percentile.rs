//! Holds a percentile against its limit, wherever in their buckets the samples were, and whatever
//! those were that are in no histogram.

use super::{Check, Outcome};
use crate::command::config::Percentile;
use crate::command::config::duration::spell;
use crate::command::units::{self, nanos};
use crate::report::Durations;

/// The least and the most that it can be.
pub fn bounds_ns(all: &Durations, permille: u16) -> [u64; 2] {
    let (min_ns, max_ns) = (all.min_ns.unwrap_or(0), all.max_ns.unwrap_or(0));
    let rank = (u128::from(all.count) * u128::from(permille)).div_ceil(1000) as u64;
    let least_rank = rank.saturating_sub(all.count.saturating_sub(all.percentile_samples));
    let least =
        all.times.histogram.ranked(least_rank).filter(|_| least_rank > 0).map(|it| it.low_ns);
    let most = all.times.histogram.ranked(rank).map(|it| it.high_ns);
    let least = if rank == all.count { max_ns } else { least.unwrap_or(min_ns) };
    [least, most.unwrap_or(max_ns)].map(|nanos| nanos.max(min_ns).min(max_ns))
}

pub fn check(all: &Durations, &Percentile { key, permille, limit_ns }: &Percentile) -> Check {
    let [least_ns, most_ns] = bounds_ns(all, permille);
    let (outcome, side) = if most_ns <= limit_ns {
        (Outcome::Passed, "within")
    } else if least_ns > limit_ns {
        (Outcome::Failed, "above")
    } else {
        (Outcome::Undecided, "which may be above")
    };
    let mut figures = vec![nanos(least_ns), nanos(most_ns)];
    figures.dedup();
    let mut message = format!("It is {}, {side} {}.", figures.join(" to "), spell(limit_ns));
    if all.times.is_thinned() {
        let [part, whole] = [all.percentile_samples, all.count].map(units::count);
        message += &format!(" Only {part} of {whole} samples are in its histogram.");
    }
    Check::new(key, outcome, message).with(limit_ns, Some(most_ns))
}
