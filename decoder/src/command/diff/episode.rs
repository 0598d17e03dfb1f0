//! A slowdown that begins during a log, as from throttling or a leak.

use super::Measured;
use crate::decode::Distribution;

/// A stretch with fewer has no median to speak of: one outlier could be it.
const FEWEST_SAMPLES: u64 = 5;
/// With fewer stretches, a side does not show how far it varies.
const FEWEST_STRETCHES: usize = 8;
/// An episode has at least so many stretches, and one in so many of its side's.
const SHORTEST: usize = 3;
const ONE_IN: usize = 10;

/// Whether `row` ends in stretches whose medians are more than twice any of `other`'s, and whose minima are too. A
/// spell that passes, or a milder one, may be a heavy load that the other side happened not to meet.
pub fn lies_above(row: &Measured, other: &Measured) -> bool {
    let figures: [Figure; 2] = [|it| it.percentile_ns(50), Distribution::min_ns];
    figures.into_iter().all(|figure| {
        let (own, usual) = (course(row, figure), course(other, figure));
        let ceiling = usual.iter().max().map_or(u64::MAX, |most| most.saturating_mul(2));
        let above = own.iter().rev().take_while(|nanos| **nanos > ceiling).count();
        usual.len() >= FEWEST_STRETCHES && above >= SHORTEST.max(own.len() / ONE_IN)
    })
}

type Figure = fn(&Distribution) -> Option<u64>;

fn course(row: &Measured, figure: Figure) -> Vec<u64> {
    let stretches = row.trend.stretches().iter().map(|stretch| &stretch.times);
    stretches
        .filter(|times| times.histogram.samples() >= FEWEST_SAMPLES)
        .filter_map(figure)
        .collect()
}
