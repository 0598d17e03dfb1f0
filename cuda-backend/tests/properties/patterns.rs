//! Patterns over names, and over the identifiers in a kernel's symbol.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use rangekeeper_core::rules::pattern::matches;
use rangekeeper_cuda::selection::names_kernel;

use crate::check;

/// Tries every way, a character at a time.
fn reference(pattern: &[char], text: &[char]) -> bool {
    match (pattern, text) {
        ([], _) => text.is_empty(),
        (['*', rest @ ..], _) => (0..=text.len()).any(|skip| reference(rest, &text[skip..])),
        ([wanted, rest @ ..], [first, more @ ..]) => {
            (*wanted == '?' || wanted == first) && reference(rest, more)
        }
        (_, []) => false,
    }
}

fn covers(pattern: &str, text: &str) -> bool {
    reference(&pattern.chars().collect::<Vec<_>>(), &text.chars().collect::<Vec<_>>())
}

fn text(alphabet: &str, lengths: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    let character = select(alphabet.chars().collect::<Vec<_>>());
    prop::collection::vec(character, lengths).prop_map(String::from_iter)
}

/// Also checks that both verdicts are common.
fn agree<S: Strategy>(inputs: S, verdicts: impl Fn(S::Value) -> (bool, bool)) {
    let matched = Cell::new(0);
    check(5000, inputs, |input| {
        let (ours, expected) = verdicts(input);
        assert_eq!(ours, expected);
        matched.set(matched.get() + u32::from(ours));
    });
    assert!((250..4750).contains(&matched.get()), "{matched:?}");
}

#[test]
fn a_pattern_matches_what_the_reference_matches() {
    agree((text("aé𝄞**?", 0..7), text("aaé𝄞*", 0..8)), |(pattern, text)| {
        (matches(pattern.as_bytes(), text.as_bytes()), covers(&pattern, &text))
    });
}

#[test]
fn a_kernel_is_named_by_its_symbol_or_by_any_identifier_that_was_mangled_into_it() {
    let patterns = prop::collection::vec(text("aab_*?", 1..5), 1..4);
    let identifiers = prop::collection::vec(text("ab_", 1..10), 1..4);
    agree((patterns, identifiers, any::<bool>()), |(patterns, mut identifiers, is_mangled)| {
        let nested: String = identifiers.iter().map(|it| format!("{}{it}", it.len())).collect();
        let symbol = if is_mangled { format!("_ZN{nested}Ev") } else { format!("c{nested}") };
        identifiers.retain(|_| is_mangled);
        identifiers.push(symbol.clone());
        let expected = patterns.iter().any(|it| identifiers.iter().any(|text| covers(it, text)));
        (names_kernel(patterns.join(" , ").as_bytes(), symbol.as_bytes()), expected)
    });
}

#[test]
fn an_identifier_is_found_whatever_numbers_and_bytes_surround_it() {
    let noise = || prop::collection::vec(prop_oneof![b'0'..=b'9', any::<u8>()], 0..40);
    check(2000, (noise(), text("abc_", 1..30), noise()), |(before, name, after)| {
        let mangled = format!("{}{name}", name.len());
        let symbol = [b"_Z", &before[..], mangled.as_bytes(), &after].concat();
        assert!(names_kernel(name.as_bytes(), &symbol));
    });
}

#[test]
fn a_qualified_name_matches_in_order_and_an_anonymous_namespace_hides_its_id() {
    let verdicts = ["ns::gemm*", "::gemm_tile", "gemm_tile::ns", "other::gemm*", "::"]
        .map(|pattern| names_kernel(pattern.as_bytes(), b"_ZN2ns9gemm_tileIfEEvPT_"));
    assert_eq!(verdicts, [true, true, false, false, false]);
    let hidden = b"_ZN21_GLOBAL__N__1_Z4overi4anonEv";
    assert_eq!([b"anon", b"over"].map(|pattern| names_kernel(pattern, hidden)), [true, false]);
}
