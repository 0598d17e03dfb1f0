//! The histogram scheme: each doubling of the duration has 2^precision equal buckets.

/// The greatest precision that a log may state.
pub const MAX_PRECISION: u8 = 7;

/// The number of buckets that cover every 64-bit duration.
pub const fn count(precision: u8) -> usize {
    65_usize.wrapping_sub(precision as usize).wrapping_shl(precision as u32)
}

/// The bucket of a duration.
///
/// @relation(DATA-4, scope=function)
#[inline]
pub const fn index(nanos: u64, precision: u8) -> usize {
    let precision = precision as u32;
    let shift = (nanos | 1).ilog2().saturating_sub(precision);
    (shift.wrapping_shl(precision) as usize).wrapping_add(nanos.wrapping_shr(shift) as usize)
}

/// The least and the greatest duration in a bucket, if the bucket exists.
pub fn bounds(index: usize, precision: u8) -> Option<(u64, u64)> {
    if precision > MAX_PRECISION || index >= count(precision) {
        return None;
    }
    let (index, precision) = (index as u64, u32::from(precision));
    let shift = index.wrapping_shr(precision).saturating_sub(1);
    let least = index.wrapping_sub(shift.wrapping_shl(precision)).wrapping_shl(shift as u32);
    Some((least, least | 1_u64.wrapping_shl(shift as u32).wrapping_sub(1)))
}
