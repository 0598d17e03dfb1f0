//! The private parts of `supervise/order.rs`.

use super::*;

#[test]
fn events_are_equal_and_ordered_by_their_time_and_then_their_arrival() {
    let at = |time, serial| Event {
        time: Ticks(time),
        serial,
        ..Event::new(&Sample::EMPTY, Edge::Start)
    };
    assert!(at(1, 1) == at(1, 1) && at(1, 1) != at(1, 2));
    assert!(at(1, 1) < at(1, 2) && at(1, 2) < at(2, 1));
}

#[test]
fn the_declared_levels_are_those_of_a_full_heap() {
    assert_eq!(ORDERED_EVENTS >> (LEVELS - 1), 1);
}
