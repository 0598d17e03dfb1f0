//! A slowdown in a part of a log, as from throttling or a leak.

use super::Measured;
use crate::decode::Distribution;

/// A stretch with fewer has no median to speak of: one outlier could be it.
const FEWEST_SAMPLES: u64 = 5;
/// With fewer stretches, a side does not show how far it varies.
const FEWEST_STRETCHES: usize = 8;
/// An episode has at least so many stretches, and one in so many of its side's.
const SHORTEST: usize = 3;
const ONE_IN: usize = 10;

/// Whether `row` has an episode that no load is likely to explain.
pub fn lies_above(row: &Measured, other: &Measured) -> bool {
    ends_far_above(row, other) || is_often_above(row, other)
}

/// Whether a quarter of `row`'s stretches lie wholly above all but a hundredth of `other`'s instances, with medians
/// that are a third above any of `other`'s.
fn is_often_above(row: &Measured, other: &Measured) -> bool {
    let (medians, minima) = (course(row, MEDIAN), course(row, Distribution::min_ns));
    let usual = course(other, MEDIAN);
    let (Some(most_ns), Some(p99_ns)) = (usual.iter().max(), other.p99_ns) else { return false };
    let is_above = |(median, min): &(&u64, u64)| **median / 4 > most_ns / 3 && *min > p99_ns;
    let above = medians.iter().zip(minima).filter(is_above).count();
    usual.len() >= FEWEST_STRETCHES && above >= SHORTEST.max(medians.len() / 4)
}

/// Whether `row` ends in stretches whose medians are more than twice any of `other`'s, and whose minima are too. A
/// spell that passes, or a milder one, may be a heavy load that the other side happened not to meet.
fn ends_far_above(row: &Measured, other: &Measured) -> bool {
    [MEDIAN, Distribution::min_ns].into_iter().all(|figure| {
        let (own, usual) = (course(row, figure), course(other, figure));
        let ceiling = usual.iter().max().map_or(u64::MAX, |most| most.saturating_mul(2));
        let above = own.iter().rev().take_while(|nanos| **nanos > ceiling).count();
        usual.len() >= FEWEST_STRETCHES && above >= SHORTEST.max(own.len() / ONE_IN)
    })
}

type Figure = fn(&Distribution) -> Option<u64>;
const MEDIAN: Figure = |it| it.percentile_ns(50);

fn course(row: &Measured, figure: Figure) -> Vec<u64> {
    let stretches = row.trend.stretches().iter().map(|stretch| &stretch.times);
    stretches
        .filter(|times| times.histogram.samples() >= FEWEST_SAMPLES)
        .filter_map(figure)
        .collect()
}
