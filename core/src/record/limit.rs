//! The time below which a range is of no concern to supervision.

use crate::model::Budget;

/// In ticks, with a margin for changes of the clock's rate. It is even for a range with a budget.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub(super) struct Limit(pub u32);

impl Limit {
    /// Every instance needs more than the short way does.
    pub const NEVER: Self = Self(0);
    pub const WITHOUT_BUDGET: Self = Self(u32::MAX);

    /// For a range whose order does not matter: a time below which it cannot miss.
    ///
    /// @relation(DET-1, scope=function)
    pub fn nanos_of(budget: &Budget) -> u32 {
        let most = budget.max_ns.wrapping_sub(1).try_into().unwrap_or(u32::MAX);
        if budget.min_ns != 0 { 0 } else { most }
    }

    /// `pace` is that of [`Rules::least_pace`](crate::rules::Rules::least_pace).
    ///
    /// @relation(DET-1, scope=function)
    #[inline(always)]
    pub fn new(nanos: u32, pace: u32) -> Self {
        let ticks = u64::from(nanos).wrapping_mul(pace.into()) >> crate::rules::PACE_BITS;
        Self(ticks.min(u32::MAX.into()) as u32 & !1)
    }

    /// A clock that has run backwards gives more ticks than any limit has.
    ///
    /// @relation(DET-1, scope=function)
    #[inline(always)]
    pub fn admits(self, ticks: u64) -> bool {
        ticks < self.0.into()
    }
}
