//! The private parts of `limits.rs`.

#[test]
fn a_derived_limit_is_capped_and_never_raised() {
    assert_eq!([3, 16, 128].map(|value| super::capped(value, 16)), [3, 16, 16]);
}
