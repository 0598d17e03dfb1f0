//! The recorder counts in ticks, and the log in nanoseconds.

use crate::bound::at_most;
use core::sync::atomic::{AtomicU32, Ordering};

/// A reading of the clock that times ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ticks(pub u64);

impl Ticks {
    /// Ticks since `earlier`, or `None` if time ran backwards. The counter may have wrapped.
    ///
    /// @relation(DATA-9, DATA-10, scope=function)
    #[inline(always)]
    pub fn since(self, earlier: Self) -> Option<u64> {
        let ticks = self.0.wrapping_sub(earlier.0);
        (ticks.cast_signed() >= 0).then_some(ticks)
    }
}

/// Extends a 32-bit counter to 64 bits without a lock, provided that it is read in every half wrap.
/// It counts those halves.
pub struct Extended(AtomicU32);

impl Extended {
    /// @relation(DATA-9, scope=function)
    #[allow(clippy::new_without_default, reason = "it is built in constants only")]
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// @relation(DATA-9, scope=function)
    #[inline]
    pub fn read(&self, counter: impl FnOnce() -> u32) -> Ticks {
        // Sync "half-wrap": the counter is read after this, so it is in this half or the next.
        let mut halves = self.0.load(Ordering::Acquire);
        let low = counter();
        if low >> 31 != halves & 1 {
            let next = halves.wrapping_add(1);
            // It fails only if an interrupt has just done the same.
            let _ = self.0.compare_exchange(halves, next, Ordering::Release, Ordering::Relaxed);
            halves = next;
        }
        Ticks(u64::from(halves >> 1) << 32 | u64::from(low))
    }
}

/// A time or a duration in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nanos(pub u64);

impl Nanos {
    pub const SECOND: Self = Self(1_000_000_000);

    /// @relation(DATA-10, scope=function)
    pub fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

const FRACTION_BITS: u32 = 40;
const HALF: u128 = 1 << (FRACTION_BITS - 1);

/// By hand, because Rust's precompiled 128-bit division has no control-flow protection. It is Knuth's
/// algorithm D, with digits of 32 bits.
///
/// @relation(DATA-6, scope=function)
#[inline(never)]
pub fn divide(dividend: u128, divisor: u64) -> Option<u128> {
    let high = (dividend >> 64) as u64;
    let mut quotient = u128::from(high.checked_div(divisor)?);
    let rest = u128::from(high.checked_rem(divisor)?) << 64 | u128::from(dividend as u64);
    // With the divisor's top bit set, a digit that is guessed from its upper half is at most 2 too great.
    let shift = divisor.leading_zeros();
    let (rest, divisor) = (rest.wrapping_shl(shift), divisor.wrapping_shl(shift));
    let mut remainder = (rest >> 64) as u64;
    for next in at_most!(2, [(rest >> 32) as u32, rest as u32]) {
        let part = u128::from(remainder) << 32 | u128::from(next);
        let mut digit = remainder.checked_div(divisor >> 32)?.min(u32::MAX.into());
        for _ in at_most!(2, 0..2) {
            let is_too_great = u128::from(digit).wrapping_mul(divisor.into()) > part;
            digit = digit.wrapping_sub(is_too_great.into());
        }
        remainder = (part as u64).wrapping_sub(digit.wrapping_mul(divisor));
        quotient = quotient << 32 | u128::from(digit);
    }
    Some(quotient)
}

/// Nanoseconds a tick, in fixed point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate(u64);

impl Rate {
    /// That of a clock which counts nanoseconds.
    pub const ONE: Self = Self(1 << FRACTION_BITS);

    /// The rate of a clock that advanced by `ticks` in `elapsed`, if it can be represented.
    ///
    /// @relation(DATA-6, scope=function)
    pub fn new(ticks: u64, elapsed: Nanos) -> Option<Self> {
        let scale = divide(u128::from(elapsed.0) << FRACTION_BITS, ticks)?;
        u64::try_from(scale).ok().filter(|scale| *scale != 0).map(Self)
    }

    /// Rounds to the nearest nanosecond, and saturates.
    ///
    /// @relation(DATA-3, DATA-6, scope=function)
    #[inline(always)]
    pub fn nanos(self, ticks: u64) -> u64 {
        let scaled = u128::from(ticks).wrapping_mul(self.0.into()).wrapping_add(HALF);
        u64::try_from(scaled >> FRACTION_BITS).unwrap_or(u64::MAX)
    }

    /// The inverse of [`Rate::nanos`].
    ///
    /// @relation(DATA-6, scope=function)
    pub(crate) fn ticks(self, time: Nanos) -> u64 {
        let ticks = divide(u128::from(time.0) << FRACTION_BITS, self.0);
        ticks.and_then(|ticks| ticks.try_into().ok()).unwrap_or(u64::MAX)
    }

    /// For keeping a rate in an atomic word. That of 0 makes every duration 0.
    ///
    /// @relation(DATA-6, scope=function)
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// @relation(DATA-6, scope=function)
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Converts a sum of squared ticks, and saturates.
    ///
    /// @relation(DATA-3, scope=function)
    pub fn squared_nanos(self, squares: u128) -> u128 {
        let once = |value: u128| {
            let (whole, fraction) = (value >> FRACTION_BITS, value & ((1 << FRACTION_BITS) - 1));
            let low = fraction.wrapping_mul(self.0.into()).wrapping_add(HALF) >> FRACTION_BITS;
            whole.saturating_mul(self.0.into()).saturating_add(low)
        };
        once(once(squares))
    }

    /// @relation(DATA-6, scope=function)
    pub fn ticks_per_second(self) -> u64 {
        let second =
            (u128::from(Nanos::SECOND.0) << FRACTION_BITS).wrapping_add((self.0 / 2).into());
        divide(second, self.0).and_then(|ticks| ticks.try_into().ok()).unwrap_or(u64::MAX)
    }
}

/// What the collector is told of the time.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub monotonic: Nanos,
    /// Since the Unix epoch, or 0; or else on the application's own time base.
    pub wall: Nanos,
    pub has_time_base: bool,
    /// Since the Unix epoch, or 0, also beside a time base.
    pub realtime: Nanos,
    /// `None` until a clock has been chosen and its rate is known. Samples wait until then.
    pub clock: Option<Reading>,
}

/// The clock that times ranges, read at a [`Moment`].
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// One of [`crate::model::clock`].
    pub source: u8,
    pub ticks: Ticks,
    pub rate: Rate,
}

impl Moment {
    /// Places a reading of the clock on the monotonic time line.
    ///
    /// @relation(DATA-5, scope=function)
    #[inline(never)]
    pub fn monotonic_at(&self, then: Ticks) -> u64 {
        let Some(Reading { ticks: now, rate, .. }) = self.clock else { return 0 };
        match now.since(then) {
            Some(ago) => self.monotonic.0.saturating_sub(rate.nanos(ago)),
            None => self.monotonic.0.saturating_add(rate.nanos(then.0.wrapping_sub(now.0))),
        }
    }
}

/// What timed the ranges.
pub mod clock {
    /// Nothing has been timed yet.
    pub const NONE: u8 = 0;
    pub const CYCLE_COUNTER: u8 = 1;
    pub const MONOTONIC: u8 = 2;
    pub const APPLICATION: u8 = 3;
}
