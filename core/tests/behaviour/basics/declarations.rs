//! Builds with debug assertions hold each loop to the turns that it declares.
#![cfg(debug_assertions)]

use rangekeeper_core::bound::{at_most, turns};

#[test]
#[should_panic = "a loop has passed its declared bound"]
fn a_loop_cannot_take_more_items_than_it_declares() {
    assert_eq!(at_most!(3, 0..3).count(), 3);
    at_most!(3, 0..4).for_each(drop);
}

#[test]
#[should_panic = "a loop has passed its declared bound"]
fn loops_that_share_their_turns_cannot_pass_them_together() {
    let turns = turns!(3);
    turns.of(0..2).chain(turns.of(0..2)).for_each(drop);
}
