//! Builds with debug assertions hold each loop to the turns that it declares.
#![cfg(debug_assertions)]

use rangekeeper_core::bound::{at_most, id_of, turns};
use std::collections::BTreeSet;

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

#[test]
fn each_place_in_the_source_has_an_id_of_its_own() {
    let places =
        [0, 1, 2, 3].map(|line| [0, 1, 2, 3, 256 << 4, 257 << 4].map(|column| (line, column)));
    let ids = ["src/a.rs", "src/b.rs", "src/c.rs"]
        .map(|file| places.as_flattened().iter().map(move |it| id_of(file, it.0, it.1)));
    assert_eq!(BTreeSet::from_iter(ids.into_iter().flatten()).len(), 3 * 24);
    assert_ne!(id_of("a.rs", 1, 0), id_of("a.rs", 1, 256));
}
