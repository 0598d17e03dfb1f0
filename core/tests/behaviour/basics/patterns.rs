//! Patterns, and the identifiers in a kernel's symbol.

use rangekeeper_core::rules::pattern::matches;
use rangekeeper_core::rules::symbol::{identifiers, leading_number};

#[test]
fn a_question_mark_is_one_character_of_any_length() {
    for character in ["z", "é", "€", "🚗"] {
        let text = format!("a{character}b");
        let verdicts = ["a?b", "a??b", "ab", "*?b", "a*", "a?", "*a"]
            .map(|it| matches(it.as_bytes(), text.as_bytes()));
        assert_eq!(verdicts, [true, false, false, true, true, false, false], "{text}");
    }
}

#[test]
fn a_long_pattern_matches_wherever_its_wildcards_meet_the_end_of_a_word() {
    for length in 55..=130 {
        let stem = "x".repeat(length);
        let text = format!("{stem}€ab");
        let verdicts = ["?ab", "***ab", "*?*?*?*", "€ab**", "??ab", "?a", "*?*?*?*?"]
            .map(|end| matches(format!("{stem}{end}").as_bytes(), text.as_bytes()));
        assert_eq!(verdicts, [true, true, true, true, false, false, false], "{length}");
    }
    // Both of its words come to the same state.
    assert!(matches(format!("*{}", "x".repeat(62)).repeat(2).as_bytes(), &[b'x'; 200]));
    let longest = [b'*'; 5000];
    let verdicts = [matches(&longest, &longest), matches(b"", b""), matches(b"", b"a")];
    assert_eq!(verdicts, [true, true, false]);
}

#[test]
fn a_symbol_gives_its_identifiers_but_none_from_the_name_of_an_anonymous_namespace() {
    let of = |symbol: &'static str| {
        Vec::from_iter(identifiers(symbol.as_bytes()).map(|it| str::from_utf8(it).unwrap()))
    };
    assert_eq!(of("_ZN2nn4gemmEv"), ["nn", "gemm"]);
    assert_eq!(of("_ZN16_GLOBAL__N_4relu5scaleEv"), ["_GLOBAL__N_4relu", "scale"]);
    assert_eq!([of("4gemm"), of("_Z9gemm")], [[""; 0]; 2]);
}

#[test]
fn a_number_that_overflows_is_none() {
    assert_eq!(leading_number(b"907x1"), Some((907, &b"x1"[..])));
    assert_eq!(leading_number(b"x"), Some((0, &b"x"[..])));
    assert_eq!(leading_number(b"99999999999999999999"), None);
}

#[test]
fn a_question_mark_stands_for_no_id_but_for_a_hash_that_is_the_names_own() {
    let verdicts =
        ["cam7 t", "cam# t", "cam#1", "cam##"].map(|it| matches(b"cam?*", it.as_bytes()));
    assert_eq!(verdicts, [true, false, true, true]);
    assert!(matches(b"?#?", b"a#b") && matches(b"*", b"#"));
}
