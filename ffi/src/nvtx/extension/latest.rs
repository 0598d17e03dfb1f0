//! Each counter's latest value, for a sample that says only that it is unchanged.

use core::sync::atomic::Ordering::Relaxed;
use rangekeeper_core::memory::Array;
use rangekeeper_core::model::{RangeId, Value};
use rangekeeper_core::sync::AtomicU64;

/// Integers below this are the same as floats.
const EXACT: f64 = (1_u64 << 53) as f64;

/// One word each, so that two threads cannot mix their values: a float, with its bits inverted. All zeros is
/// none.
static LATEST: Array<AtomicU64, { RangeId::COUNT }, 64> = Array::new();

/// @relation(DATA-20, scope=function)
#[inline(never)]
pub fn note(row: RangeId, value: Value) {
    if let Some((number, place)) = value.to_f64().zip(LATEST.claim(row.index())) {
        let is_exact = matches!(value, Value::Float(_)) || number.abs() < EXACT;
        place.store(!(if is_exact { number } else { f64::NAN }).to_bits(), Relaxed);
    }
}

/// One that could not be kept is not a number, and so counts as skipped.
///
/// @relation(DATA-20, scope=function)
pub fn get(row: RangeId) -> Value {
    let bits = LATEST.get(row.index()).map(|place| place.load(Relaxed));
    let Some(number) = bits.filter(|it| *it != 0).map(|it| f64::from_bits(!it)) else {
        return Value::None;
    };
    let whole = number as i64;
    if whole as f64 == number && number.abs() < EXACT {
        Value::Signed(whole)
    } else {
        Value::Float(number)
    }
}
