//! What supervision tells the application.

use super::{RangeId, Ticks, Value};

/// The kinds, as rangekeeper.h and the log number them.
pub mod alarm {
    pub const OVERRUN: u8 = 1;
    pub const UNDERRUN: u8 = 2;
    pub const STALL: u8 = 3;
    pub const LATE: u8 = 4;
    pub const MISSING: u8 = 5;
    /// It has no row, and so no incident until the first start comes after all.
    pub const NEVER_RAN: u8 = 6;
    pub const TRIGGER: u8 = 7;
    pub const EARLY: u8 = 8;
    // These two have no times. The value is their instance's payload, and the limit is their rule's.
    pub const ABOVE: u8 = 9;
    pub const BELOW: u8 = 10;
    /// No alarm, but an incident: the last moments of a run that did not finish.
    pub const END: u8 = 11;
    /// No alarm, but an incident: an instance far beyond its usual time, which stands in for the limit.
    pub const OUTLIER: u8 = 12;
    pub const STALE: u8 = 13;
    /// No alarm, and in no log: a budget that was failing is no longer.
    pub const RECOVERED: u8 = u8::MAX;
}

/// Something that supervision found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alarm {
    /// One of [`alarm`].
    pub kind: u8,
    pub row: RangeId,
    pub rule: u16,
    /// More than 1 for the misses that found the inbox full. The fields below are then about the worst.
    pub count: u64,
    /// A duration, an age, or the time since the last start.
    pub observed_ns: u64,
    pub limit_ns: u64,
    /// When that time began.
    pub start: Ticks,
    pub thread: u32,
    /// The instance's payload, or the counter's value.
    pub value: Value,
}
