//! The bounds that `cargo xtask bounds` derives: what the safety concept needs of them, and what the manual states.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use rangekeeper_tests::must;
use xtask::bounds::{Entry, of_library, table};
use xtask::emulation::AARCH64;
use xtask::target::Target;

use crate::instructions::is_recording;

pub type Entries = BTreeMap<String, Entry>;

pub static DERIVED: LazyLock<Entries> = LazyLock::new(|| must(of_library(&Target::default())));

/// The cells of each row under a heading of docs/bounds.md.
pub fn stated(heading: &str) -> Vec<Vec<String>> {
    let page = fs::read_to_string(xtask::root().join("docs/bounds.md")).unwrap();
    rows(page.split_once(&format!("# {heading}\n")).unwrap().1.split("\n#").next().unwrap())
}

fn rows(text: &str) -> Vec<Vec<String>> {
    let cells =
        |line: &str| line.split_terminator('|').skip(1).map(|it| it.trim().to_owned()).collect();
    text.lines().filter(|line| line.starts_with("| `")).map(cells).collect()
}

/// The manual has only some of the calls.
#[track_caller]
fn assert_stated(heading: &str, entries: &Entries) {
    let (stated, derived) = (stated(heading), rows(&table(entries)));
    let stale =
        Vec::from_iter(stated.iter().filter(|row| !derived.contains(row)).map(|row| &row[0]));
    assert!(stated.len() > 5 && stale.is_empty(), "{stale:?} should be as in\n{}", table(entries));
}

#[test]
fn the_manual_states_the_derived_bounds() {
    assert_stated("x86-64", &DERIVED);
}

/// @relation(TIME-1, scope=function)
#[test]
fn every_call_has_a_bound_on_aarch64() {
    let entries = must(of_library(&Target::of(AARCH64)));
    assert!(entries.keys().eq(DERIVED.keys()));
    assert_stated("aarch64", &entries);
}

/// @relation(TIME-1, scope=function)
#[test]
fn every_call_has_a_bound_on_its_cycles_on_a_cortex_m4() {
    let entries = must(of_library(&Target::of("thumbv7em-none-eabihf")));
    assert!(entries.values().all(|it| it.any_input.cycles > Some(it.any_input.instructions)));
    assert_stated("Cortex-M4", &entries);
}

#[test]
#[ignore = "a build of its own, for `.ci/run --all`"]
fn smaller_limits_give_smaller_bounds() {
    let limits = [("OPEN_PUSHES", 8), ("NAME_BYTES", 32), ("RULES", 16), ("SAMPLES_PER_POLL", 256)];
    let limits = limits.map(|(name, value)| (name.into(), value)).into();
    let small = must(of_library(&Target { limits, ..Target::default() }));
    let push = |entries: &Entries| entries["nvtxRangePushA"].any_input.instructions;
    assert!(push(&small) < push(&DERIVED) / 10);
}

/// @relation(MEM-5, TIME-1, TIME-2, TIME-11, FM-6, scope=function)
#[test]
fn the_bounds_are_within_what_the_safety_concept_needs() {
    let known = |name: &str| DERIVED[name].known_name.as_ref().unwrap().instructions;
    assert!(known("rangekeeper_poll") <= 8_000_000);
    let of_ranges = DERIVED.keys().filter(|it| is_recording(it) && !it.contains("Counter"));
    for name in of_ranges {
        assert!(
            known(name) <= 50_000 && DERIVED[name].any_input.instructions <= 20_000_000,
            "{name}"
        );
    }
    assert!(DERIVED.values().all(|it| it.any_input.stack_bytes <= 16 * 1024));
}

/// @relation(TIME-4, scope=function)
#[test]
fn a_recording_call_reaches_no_function_outside_the_library_but_a_clock() {
    let recording =
        DERIVED.iter().filter(|(name, _)| is_recording(name) || name.ends_with("_trigger"));
    let outside = recording.flat_map(|(_, it)| &it.any_input.outside).map(String::as_str);
    let all = Vec::from_iter(std::collections::BTreeSet::from_iter(outside));
    assert_eq!(
        all,
        ["__errno_location", "clock_gettime", "pthread_setcancelstate", "your functions"]
    );
}
