//! Making names.

use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::Name;
use std::collections::BTreeSet;
use std::ffi::CStr;

fn parts(name: &Name) -> (&str, bool) {
    (str::from_utf8(name.bytes()).unwrap(), name.is_cut())
}

/// Texts that end just before, at and after the limit, in characters of each length.
fn around_the_limit() -> impl Iterator<Item = String> {
    let texts =
        |last: char| (NAME_BYTES - 5..=NAME_BYTES).map(move |at| format!("{:x<at$}{last}", "k"));
    ['z', 'é', '€', '🚗'].into_iter().flat_map(texts)
}

#[test]
fn a_name_that_does_not_fit_is_shortened_alike_however_it_is_made() {
    for text in around_the_limit() {
        let is_cut = text.len() > NAME_BYTES;
        let joined = Name::joined(b"k", b'x', &text.as_bytes()[2..]);
        for name in [Name::new(text.as_bytes()), Name::of_characters(text.chars()), joined] {
            assert!(name == Name::new(text.as_bytes()) && name.is_cut() == is_cut);
            let kept = if is_cut { format!("{}~", &text[..193]) } else { text.clone() };
            assert!(parts(&name).0.starts_with(&kept));
            // SAFETY: it is what is being tested, and the name is zeros after its text.
            assert_eq!(unsafe { CStr::from_ptr(name.as_ptr().cast()) }.to_bytes(), name.bytes());
        }
    }
}

#[test]
fn what_follows_a_cut_name_still_tells_it_apart() {
    let group = Name::new(&[b'x'; NAME_BYTES + 1]);
    let [left, right] = [b"l", b"r"].map(|field| Name::joined(group.bytes(), b'.', field));
    assert!(left != right);
    assert!(Name::joined(&[b'x'; 3 * NAME_BYTES], b'.', b"l").is_cut());
}

#[test]
fn a_text_that_never_ends_is_read_only_as_far_as_it_tells_names_apart() {
    assert!(Name::of_characters(std::iter::repeat('x')) == Name::new(&[b'x'; 5000]));
}

#[test]
fn a_number_is_spelt_in_decimal() {
    for number in [0, 9, 10, 700, 48_213, u32::MAX] {
        assert_eq!(parts(&Name::numbered(b"step ", number)), (&*format!("step {number}"), false));
    }
}

#[test]
fn names_that_differ_in_a_byte_or_in_being_cut_are_unequal_and_hash_apart() {
    let whole = vec![b'x'; NAME_BYTES];
    let changed =
        (0..NAME_BYTES).map(|at| Name::new(&[&whole[..at], b"y", &whole[at + 1..]].concat()));
    let shorter = (0..=NAME_BYTES).map(|length| Name::new(&whole[..length]));
    let odd = [Name::new(&[b'x'; NAME_BYTES + 1]), Name::new(b"x\0")];
    let names = Vec::from_iter(changed.chain(shorter).chain(odd));
    for (at, name) in names.iter().enumerate() {
        assert_eq!(names.iter().position(|other| other == name), Some(at));
    }
    let hashes = names.iter().flat_map(|name| [0, 1, 1 << 31].map(|seed| name.hash(seed)));
    assert_eq!(BTreeSet::from_iter(hashes).len(), 3 * names.len());
}

#[test]
fn a_byte_that_finds_no_space_marks_the_name_as_cut() {
    let mut name = Name::new(&[b'a'; NAME_BYTES - 1]);
    name.push(b'b');
    assert_eq!((name.bytes().last(), name.is_cut()), (Some(&b'b'), false));
    name.push(b'c');
    assert_eq!((name.bytes().len(), name.bytes().last()), (NAME_BYTES, Some(&b'b')));
    assert!(name.is_cut());
}

#[test]
fn a_head_with_an_id_ends_after_108_bytes_that_can_be_no_part_of_one() {
    for id in ["7", "1234567"] {
        let head = format!("{id}{}", "x".repeat(108));
        assert!(
            parts(&Name::new(format!("{head}{}", "y".repeat(200)).as_bytes()))
                .0
                .starts_with(&(head + "~"))
        );
    }
}

#[test]
fn the_last_character_that_tells_names_apart_does_so_however_long_it_is() {
    let text = |last| format!("{}{last}", "x".repeat(4095));
    for last in ['é', '🚗'] {
        assert!(Name::of_characters(text(last).chars()) == Name::new(text(last).as_bytes()));
    }
}

#[test]
fn a_shortened_name_keeps_thirteen_bytes_of_its_tail_and_hashes_the_words_between_apart_from_the_numbers()
 {
    let pieces = |middle: &str| {
        let name = Name::new(format!("{0}{middle}{0}", "x".repeat(200)).as_bytes());
        Vec::from_iter(parts(&name).0.split('~').map(String::from))
    };
    let [own, other_number, other_word] = ["row 1", "row 2", "run 1"].map(pieces);
    assert_eq!(Vec::from_iter(own.iter().map(String::len)), [193, 10, 10, 13]);
    assert!(own[1] == other_number[1] && own[2] != other_number[2] && own[1] != other_word[1]);
}

#[test]
fn two_names_of_the_greatest_length_are_joined_whole_before_they_are_shortened() {
    let (first, second) = ([b'a'; NAME_BYTES], [b'z'; NAME_BYTES]);
    let whole = Name::new(&[&first[..], b".", &second].concat());
    assert_eq!(Name::joined(&first, b'.', &second).bytes(), whole.bytes());
}
