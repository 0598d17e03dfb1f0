//! The turns of the rows that have had one instance.

use super::*;

#[test]
fn each_round_repeats_the_next_64_and_begins_anew_after_the_last() {
    let mut rotation = Rotation::NEW;
    for expected in [1..=64, 65..=128, 129..=150, 1..=64] {
        let repeated =
            Vec::from_iter((1..=150).filter(|it| rotation.is_turn_of_one_off(RangeId(*it))));
        assert_eq!(repeated, Vec::from_iter(expected));
        rotation.end_round();
    }
}
