//! What a sample that says "unchanged" finds while another thread is in the middle of noting a value.

use super::*;

#[test]
fn a_large_integer_that_is_half_replaced_is_no_number_and_not_its_rival() {
    let (row, own) = (RangeId(1), 1 << 60);
    note(row, Value::Unsigned(own));
    assert_eq!(get(row), Value::Unsigned(own));
    // The first of a rival's two stores.
    LATEST.get(row.index()).inspect(|[_, integer]| integer.store(own | 1, Relaxed));
    assert!(matches!(get(row), Value::Float(number) if number.is_nan()));
}
