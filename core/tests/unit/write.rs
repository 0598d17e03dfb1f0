//! The private parts of `frame/write.rs`.

use super::*;

/// The assertions above hold each record to these.
#[test]
fn a_record_has_what_the_smallest_frame_leaves_beside_the_longest_header() {
    assert_eq!([HEADER_BYTES, RECORD_BYTES, BODY_BYTES], [62, 256 - 12 - 62, 180]);
}
