//! Each counter's latest value, for a sample that says only that it is unchanged.

use core::sync::atomic::Ordering::Relaxed;
use rangekeeper_core::limits::IS_MICROCONTROLLER;
use rangekeeper_core::memory::Array;
use rangekeeper_core::model::{RangeId, Value};
use rangekeeper_core::sync::AtomicU64;

/// Integers below this are the same as floats.
const EXACT: f64 = (1_u64 << 53) as f64;

/// The top bits of two floats that are not numbers, and that stand for a larger integer. The rest are its low bits.
const SIGNED: u64 = 0x7FF9;
const UNSIGNED: u64 = 0x7FFA;
/// One more that is no number, and is never replaced.
const SHARED: u64 = 0x7FFB << LOW_BITS;
const LOW_BITS: u32 = 48;

/// A float with its bits inverted, so that all zeros is none; and the last integer that no float holds. The first word
/// alone says what the value is, so two threads cannot mix theirs. A microcontroller has no space for the second.
static LATEST: Array<[AtomicU64; if IS_MICROCONTROLLER { 1 } else { 2 }], { RangeId::COUNT }, 64> =
    Array::new();

fn stand_in(sort: u64, integer: u64) -> u64 {
    (sort << LOW_BITS).wrapping_add(integer % (1 << LOW_BITS))
}

/// @relation(DATA-20, scope=function)
#[inline(never)]
pub fn note(row: RangeId, value: Value) {
    let Some((number, [float, integer @ ..])) = value.to_f64().zip(LATEST.claim(row.index()))
    else {
        return;
    };
    let large = |sort, bits| {
        integer.first().inspect(|it| it.store(bits, Relaxed));
        stand_in(sort, bits)
    };
    let bits = match value {
        _ if number.abs() < EXACT => number.to_bits(),
        Value::Signed(it) => large(SIGNED, it.cast_unsigned()),
        Value::Unsigned(it) => large(UNSIGNED, it),
        _ => if number.is_nan() { f64::NAN } else { number }.to_bits(),
    };
    if float.load(Relaxed) != !SHARED {
        float.store(!bits, Relaxed);
    }
}

/// For a row that counters are folded into. None of them has a latest value, so "unchanged" counts as skipped.
///
/// @relation(DATA-20, scope=function)
pub fn share(row: RangeId) {
    LATEST.claim(row.index()).inspect(|[float, ..]| float.store(!SHARED, Relaxed));
}

/// A large integer that is not kept, or that another thread is just replacing, is not a number. So it counts as skipped.
///
/// @relation(DATA-20, scope=function)
pub fn get(row: RangeId) -> Value {
    let Some([float, integer @ ..]) = LATEST.get(row.index()) else { return Value::None };
    let (bits, integer) = (!float.load(Relaxed), integer.first().map(|it| it.load(Relaxed)));
    let number = f64::from_bits(bits);
    match integer {
        _ if bits == u64::MAX => Value::None,
        Some(it) if bits == stand_in(SIGNED, it) => Value::Signed(it.cast_signed()),
        Some(it) if bits == stand_in(UNSIGNED, it) => Value::Unsigned(it),
        _ if number as i64 as f64 == number && number.abs() < EXACT => Value::Signed(number as i64),
        _ => Value::Float(number),
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/latest.rs"]
mod tests;
