//! Hashes, keys and ids that only the core sees.

use super::fields::outline;
use super::*;
use crate::limits::{ALL_DOMAINS, ROWS, STRINGS};
use std::collections::BTreeSet;

#[test]
fn names_have_outlines_of_their_own_but_for_their_ids() {
    let texts = [
        "grip",
        "grin",
        "lift",
        "list",
        "turn",
        "torn",
        "wwww",
        "uwww",
        "wuuu",
        "uwuu",
        "w pw",
        "wwww wwww wwww w",
        "uwww wwww wwww w",
    ];
    assert_eq!(BTreeSet::from_iter(texts.map(|it| outline(it.as_bytes()))).len(), texts.len());
    assert_eq!(outline(b"grip #"), outline(b"grip 0x1f"));
    assert_ne!(outline(&[1]), 0);
}

#[test]
fn a_cut_name_hashes_apart_from_the_text_that_is_left_of_it() {
    assert_ne!(Name::new(b"plan").hash(0), Name::new(b"plan").cut_if(true).hash(0));
}

#[test]
fn the_top_ten_bits_of_a_hash_choose_every_pair_of_bits() {
    let pairs = BTreeSet::from_iter((0..1024).map(|it| two_bits(it << 54)));
    assert!(pairs.iter().all(|it| (1..=2).contains(&it.count_ones())));
    assert_eq!(pairs.len(), 32 + 32 * 31 / 2);
}

#[test]
fn the_ids_for_what_finds_no_space_lie_just_past_their_tables() {
    let ids = [RangeId::OVERFLOW.index(), DomainId::OTHER.handle(), StringId::OVERFLOW.0.into()];
    assert_eq!(ids, [ROWS + 1, ALL_DOMAINS + 1, STRINGS + 1]);
    assert_eq!([RangeId::COUNT, DomainId::COUNT], [ROWS + 2, ALL_DOMAINS + 2]);
}

#[test]
fn a_range_that_began_without_a_row_gets_neither_a_row_nor_a_payload_at_its_end() {
    let range = Described::new(RangeId::NONE.into(), UNSUPERVISED);
    let amended = range.amended(Some(RangeId(1).into()), Value::Unsigned(1));
    assert!(amended.tag.is_unsupervised(amended.payload));
}

#[test]
fn no_sample_in_a_queue_is_taken_for_an_id() {
    for tag in [Tag(0), Tag(0).instant(), Tag(0).in_nanos()] {
        assert!(Sample { tag, ..Sample::EMPTY }.with_id(()).to_id().is_none());
    }
}
