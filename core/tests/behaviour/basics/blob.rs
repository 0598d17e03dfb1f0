//! What a compiled configuration may hold.

use crate::support::*;
use rangekeeper_core::rules::blob::{self, Blob, Head};
use rangekeeper_core::rules::{LONGEST_PATTERN, Position};

fn written(head: Head<'_>, entries: &[Entry<'_>]) -> Vec<u8> {
    blob::write(head, entries, &mut [0; 1024]).unwrap().to_vec()
}

/// With a checksum that fits the change.
fn changed(whole: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Option<Refusal> {
    let mut bytes = whole[..whole.len() - 4].to_vec();
    change(&mut bytes);
    bytes.extend(checksum(&bytes).to_le_bytes());
    Blob::open(&bytes).err()
}

/// @relation(DET-12, scope=function)
#[test]
fn an_entry_makes_sense_up_to_each_limit_and_not_past_it() {
    let (longest, longer) = ("x".repeat(NAME_BYTES), "x".repeat(NAME_BYTES + 1));
    let at_least = Budget { min_ns: 5, ..Budget::default() };
    let with_tolerance = |budget| Budget { tolerance_ns: 1, ..budget };
    let aged = |clock, unit_ns| Budget {
        age: AgeLimit { max_ns: 1, clock, unit_ns },
        ..Budget::default()
    };
    let pairs = [
        (rule("a", aged(1, 1)), for_gpu(rule("a", aged(1, 1)))),
        (rule("a", aged(1, 1)), rule("a", aged(1, 0))),
        (rule("a", aged(1, 1)), rule("a", aged(0, 1))),
        (rule("a", aged(3, 1)), rule("a", aged(4, 1))),
        (rule("a", between(f64::MIN, 0.0)), rule("a", between(f64::NEG_INFINITY, 0.0))),
        (rule("a", between(0.0, f64::MAX)), rule("a", between(0.0, f64::INFINITY))),
        (rule(&longest, at_most(1)), rule(&longer, at_most(1))),
        (rule("a", at_least), rule("", at_least)),
        (in_domain(&longest, rule("a", at_least)), in_domain(&longer, rule("a", at_least))),
        (rule("a", every(1)), Entry { scope: 0, ..rule("a", every(1)) }),
        (for_gpu(rule("a", at_most(1))), Entry { scope: 4, ..rule("a", at_most(1)) }),
        (rule("a", IGNORED), rule("a", Budget { max_ns: 1, ..IGNORED })),
        (rule("a", IGNORED), for_gpu(rule("a", IGNORED))),
        (for_gpu(rule("a", at_least)), for_gpu(rule("a", every(1)))),
        (rule("a", Budget { max_ns: 5, ..at_least }), rule("a", Budget { max_ns: 4, ..at_least })),
        (rule("a", with_tolerance(every(1))), rule("a", with_tolerance(at_least))),
        (rule("a", tolerating(63, 64, at_least)), rule("a", tolerating(64, 64, at_least))),
    ];
    for (good, bad) in pairs {
        assert_eq!((good.makes_sense(), bad.makes_sense()), (true, false), "{bad:?}");
        let opened = [good, bad].map(|it| Blob::open(&written(Head::default(), &[it])).err());
        assert_eq!(opened, [None, Some(Refusal::Senseless)]);
    }
}

/// @relation(DET-12, scope=function)
#[test]
fn a_valid_checksum_does_not_vouch_for_the_version_the_count_or_the_length() {
    let whole = written(Head::default(), &[rule("plan", at_most(1))]);
    assert_eq!(changed(&whole, |_| {}), None);
    assert_eq!(changed(&whole, |bytes| bytes[0] = b'#'), Some(Refusal::Foreign));
    assert_eq!(changed(&whole, |bytes| bytes[4] = 3), Some(Refusal::Newer));
    assert_eq!(changed(&whole, |bytes| _ = bytes.pop()), Some(Refusal::Damaged));
    assert_eq!(changed(&whole, |bytes| bytes.truncate(7)), Some(Refusal::Damaged));
    let padded = |length: usize| changed(&whole, |bytes| bytes.resize(length - 4, 0xFF));
    assert_eq!([blob::LONGEST, blob::LONGEST + 1].map(padded), [None, Some(Refusal::Damaged)]);
}

#[test]
fn the_selection_of_kernels_is_as_long_as_a_name_at_most() {
    let opened = [NAME_BYTES, NAME_BYTES + 1].map(|length| {
        Blob::open(&written(Head { kernels: &vec![b'k'; length], ..Head::default() }, &[])).err()
    });
    assert_eq!(opened, [None, Some(Refusal::Senseless)]);
}

#[test]
fn writing_needs_space_for_the_checksum_too() {
    let entries = [rule("plan", at_most(1))];
    let needed = written(Head::default(), &entries).len();
    let fits = |space| blob::write(Head::default(), &entries, &mut vec![0; space]).is_some();
    assert_eq!((0..100).find(|space| fits(*space)), Some(needed));
}

#[test]
fn patterns_share_a_word_while_they_fit_with_a_bit_more_for_each() {
    let cases = [(1, 32), (31, 2), (32, 1), (LONGEST_PATTERN, 1), (LONGEST_PATTERN + 1, 0)];
    for (length, in_a_word) in cases {
        let mut next = Position::default();
        let taken = (0..1000).take_while(|_| next.take(&vec![b'x'; length]).is_some()).count();
        assert_eq!(taken, in_a_word * PATTERN_WORDS);
    }
}
