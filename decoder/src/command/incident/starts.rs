//! Finds the incidents that are near a time, on whichever clock two runs share.

use super::catalog::RunContext;
use crate::decode::When;
use crate::decode::chain::Basis;
use std::ops::RangeInclusive;

/// A time line: the monotonic one of a boot, or another.
type Line<'a> = (Basis, &'a [u8]);

/// A time on each line that a run has.
#[derive(Clone, Copy)]
pub struct Moment<'a>([Option<(Line<'a>, u64)>; 3]);

impl<'a> Moment<'a> {
    pub fn new(run: &RunContext<'a>, monotonic_ns: u64, when: When) -> Self {
        let on = |basis, time: Option<u64>| time.map(|time| ((basis, &[][..]), time));
        let of_boot = run.boot.map(|boot| ((Basis::Monotonic, boot), monotonic_ns));
        Self([of_boot, on(Basis::TimeBase, when.time_base_ns), on(Basis::Wall, when.wall_ns)])
    }
}

pub struct Starts<'a> {
    /// Each incident's start on each line that it has, and its place; in order.
    all: Vec<(Line<'a>, u64, usize)>,
    /// No incident reaches further from its start.
    reach_ns: u64,
}

impl<'a> Starts<'a> {
    /// From each incident's start, and the time around that which it is about.
    pub fn new(incidents: impl Iterator<Item = (Moment<'a>, RangeInclusive<i64>)>) -> Self {
        let (mut all, mut reach_ns) = (Vec::new(), 0);
        for (place, (start, around)) in incidents.enumerate() {
            all.extend(start.0.into_iter().flatten().map(|(line, nanos)| (line, nanos, place)));
            reach_ns = reach_ns.max(around.start().unsigned_abs()).max(around.end().unsigned_abs());
        }
        all.sort();
        Self { all, reach_ns }
    }

    /// The places of those that may meet the time `around` a moment, with the line, and the moment after their start.
    pub fn near(
        &self,
        moment: Moment<'a>,
        around: RangeInclusive<i64>,
    ) -> impl Iterator<Item = (usize, Basis, i64)> {
        moment.0.into_iter().flatten().flat_map(move |(line, nanos)| {
            let from_ns =
                nanos.saturating_add_signed(*around.start()).saturating_sub(self.reach_ns);
            let until_ns = nanos.saturating_add_signed(*around.end()).saturating_add(self.reach_ns);
            let first = self.all.partition_point(|it| (it.0, it.1) < (line, from_ns));
            let near =
                self.all[first..].iter().take_while(move |it| it.0 == line && it.1 <= until_ns);
            near.map(move |it| (it.2, line.0, super::signed(i128::from(nanos) - i128::from(it.1))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_among_ten_thousand_visits_only_those_within_reach() {
        let at = |nanos| Moment([None, None, Some(((Basis::Wall, &[][..]), nanos))]);
        let starts = Starts::new((0..10_000).map(|nth| (at(nth * 1000), -100..=400)));
        let near = Vec::from_iter(starts.near(at(5300), 0..=300).map(|it| (it.0, it.2)));
        assert_eq!(near, [(5, 300), (6, -700)]);
    }
}
