//! How old the data of an instance was.

use crate::model::{AgeLimit, Moment, Sample, stamp_clock};

/// From its timestamp to its end. `None` without a timestamp or without its clock, and for a timestamp that lies
/// further ahead than its limit: that is on another clock or in another unit, and would pass for ever.
///
/// @relation(DET-27, scope=function)
pub(super) fn age_ns(sample: &Sample, limit: &AgeLimit, now: &Moment) -> Option<u64> {
    let on_its_clock = match limit.clock {
        stamp_clock::MONOTONIC => now.monotonic,
        stamp_clock::REALTIME if now.realtime.0 != 0 => now.realtime,
        stamp_clock::TIME_BASE if now.has_time_base => now.wall,
        _ => return None,
    };
    let lead_ns = on_its_clock.0.wrapping_sub(now.monotonic.0);
    let end_ns = now.monotonic_at(sample.end()).wrapping_add(lead_ns).cast_signed();
    let age_ns = end_ns.saturating_sub(sample.timestamp_ns(limit.unit_ns)?);
    u64::try_from(age_ns).ok().or((age_ns.unsigned_abs() <= limit.max_ns).then_some(0))
}
