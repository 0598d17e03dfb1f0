//! The private parts of `supervise/flight/outgoing.rs`.

use super::*;

#[test]
fn spans_are_equal_and_ordered_by_their_rank_and_then_their_duration() {
    let span = |rank, nanos, is_open| KeptSpan { nanos, rank, is_open, sample: Sample::EMPTY };
    assert!(span(0, 1, true) == span(0, 1, false) && span(0, 1, true) != span(0, 2, true));
    assert!(span(0, 1, true) < span(0, 2, false) && span(0, 2, true) < span(1, 1, true));
}
