//! A frozen thread holds up no other.

use rangekeeper_tests::{Build, Launch, Library};

use crate::derived::DERIVED;
use crate::instructions::CALLERS_INSTRUCTIONS;
use crate::{faulty, program};

fn freezing(build: &Build, clock: &str) -> Launch {
    let launch = build.launch().env("CLOCK", clock).arg("everywhere");
    DERIVED.iter().fold(launch, |launch, (name, entry)| {
        // Each step is a signal. The names here are short, so none comes near this.
        let bound = entry.without_patterns.instructions.min(1_000_000) as u64;
        launch.arg(name).arg((bound + CALLERS_INSTRUCTIONS).to_string())
    })
}

fn assert_wait_free(clock: &str) {
    let stores = freezing(&program("freeze", Library::Strict), clock).succeed().printed("stores");
    println!("frozen after {stores} distinct stores");
    assert!(stores > 200);
}

#[test]
#[ignore = "two minutes with the other clock, for `.ci/run --all`"]
fn calls_keep_their_bounds_beside_a_frozen_thread() {
    assert_wait_free("cycle-counter");
}

/// Only this clock can close windows at will.
///
/// @relation(TIME-3, FM-5, scope=function)
#[test]
fn calls_keep_their_bounds_beside_a_collector_frozen_in_a_closing_window() {
    assert_wait_free("application");
}

/// @relation(TIME-3, scope=function)
#[test]
fn a_planted_lock_holds_a_call_up() {
    let outcome = freezing(&faulty("freeze", "lock"), "application").run();
    assert!(
        outcome.stderr.contains("held up by a thread frozen in nvtxRangePushA"),
        "{outcome:#?}"
    );
}
