//! Neither memory nor the cost of a call grows with time, or with the number of names.

use rangekeeper_tests::{Build, Library};

use crate::{faulty, program};

/// Which figures differ between the end of warm-up and the end of `hours` more.
fn changes(build: &Build, hours: &str) -> Vec<&'static str> {
    let outcome = build.launch().arg("hours").arg(hours).succeed();
    println!("{}", outcome.stdout);
    let changed = |figure: &&str| {
        let [before, after] = outcome.printed_all(figure)[..] else { panic!("{outcome:#?}") };
        before != after
    };
    ["resident", "known_pair", "refused_pair"].into_iter().filter(changed).collect()
}

/// @relation(MEM-4, FM-3, scope=function)
#[test]
fn a_thousand_simulated_hours_and_ten_times_the_names_change_nothing() {
    assert_eq!(changes(&program("flat", Library::Strict), "1000"), [""; 0]);
}

/// @relation(MEM-4, scope=function)
#[test]
fn a_planted_leak_changes_resident_memory() {
    assert_eq!(changes(&faulty("flat", "leak"), "100"), ["resident"]);
}

#[test]
fn a_planted_list_of_names_changes_the_cost() {
    assert_eq!(changes(&faulty("flat", "slowing"), "100"), ["refused_pair"]);
}
