//! Which of two incidents a window keeps, and when two are about one late cycle.

use crate::model::{Alarm, RangeId, Sample, Ticks, alarm};

/// What an incident is about. All zeros is none.
#[derive(Clone, Copy)]
pub(super) struct Fault {
    pub kind: u8,
    /// For an outlier: how many its pair has had of late.
    pub habit: u8,
    row: RangeId,
    thread: u32,
    start: Ticks,
    end: Ticks,
    pub observed_ns: u64,
    pub limit_ns: u64,
}

impl Fault {
    pub const NONE: Self = Self {
        kind: 0,
        habit: 0,
        row: RangeId::NONE,
        thread: 0,
        start: Ticks(0),
        end: Ticks(0),
        observed_ns: 0,
        limit_ns: 0,
    };

    pub fn new(alarm: &Alarm, sample: &Sample) -> Self {
        let Alarm { kind, row, thread, start, observed_ns, limit_ns, .. } = *alarm;
        Self { kind, habit: 0, row, thread, start, end: sample.end(), observed_ns, limit_ns }
    }

    /// The worse is the one that passes its limit by the greater factor. An underrun or an early start is less bad
    /// than the others, since nothing ran in it that could explain anything. So is a value, which has no factor.
    /// An outlier comes last. Between two of those the excess counts, and the less the more habitual it is; or the
    /// factor, if that is about the same.
    ///
    /// @relation(DET-17, DET-28, scope=function)
    pub fn outranks(&self, other: &Self) -> bool {
        let product = |a: u64, b: u64| u128::from(a).wrapping_mul(b.into());
        let (ours, its) =
            (product(self.observed_ns, other.limit_ns), product(other.observed_ns, self.limit_ns));
        let class = |it: &Self| match it.kind {
            alarm::OUTLIER => 0,
            alarm::UNDERRUN | alarm::EARLY..=alarm::BELOW => 1,
            _ => 2,
        };
        let excess_of = |it: &Self| it.observed_ns.saturating_sub(it.limit_ns) >> (it.habit & 15);
        let (excess, other_excess) = (excess_of(self), excess_of(other));
        match (class(self), class(other)) {
            (0, 0) if excess.abs_diff(other_excess) > other_excess / 4 => excess > other_excess,
            (0, 0) | (2, 2) => ours > its,
            (1, 1) => ours < its,
            (class, other_class) => class > other_class,
        }
    }

    /// Whether `other` is about the same late cycle, and says no more of it.
    ///
    /// @relation(DET-17, DET-28, scope=function)
    #[inline(never)]
    pub fn covers(&self, other: &Self) -> bool {
        let is_same_start = (self.row, self.start) == (other.row, other.start);
        match (self.kind, other.kind) {
            (alarm::OVERRUN, alarm::STALL) | (alarm::STALL | alarm::LATE, alarm::MISSING) => {
                is_same_start
            }
            (alarm::OVERRUN, alarm::LATE | alarm::MISSING) => {
                is_same_start && self.observed_ns >= other.observed_ns / 2
            }
            (_, alarm::OUTLIER) if self.thread != other.thread => false,
            // It is still open.
            (alarm::STALL, alarm::OUTLIER) => {
                self.start.0 <= other.start.0 && other.start.0 <= self.end.0
            }
            (alarm::OVERRUN | alarm::LATE | alarm::OUTLIER, alarm::OUTLIER) => {
                let is_around = self.start.0 <= other.start.0 && other.end.0 <= self.end.0;
                let is_inside = other.start.0 <= self.start.0 && self.end.0 <= other.end.0;
                // One that is far shorter might not be among the spans that are kept.
                (is_around && other.observed_ns >= self.observed_ns / 32)
                    || (is_inside && self.kind != alarm::OUTLIER)
            }
            _ => false,
        }
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/fault.rs"]
mod tests;
