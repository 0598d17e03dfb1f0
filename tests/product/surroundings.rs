//! The strict library beside a C library that fails, and beside simulations of other NVTX headers.

use rangekeeper_tests::{Build, Library, Outcome, Route};

const FLAGS: &str =
    "-Wl,--wrap=pthread_key_create,--wrap=pthread_atfork,--wrap=getauxval,--build-id=none";

fn run(scenario: &str) -> Outcome {
    let build = Build::new("surroundings.c").library(Library::Strict).route(Route::RealSymbols);
    build.args([FLAGS]).launch().arg(scenario).succeed()
}

/// @relation(DATA-19, scope=function)
#[test]
fn without_a_key_no_lane_is_reused_and_the_log_says_so() {
    let report = run("no_keys").report();
    report.assert_ranges(&[(":work", 128)]);
    report.assert_health(&[("calls_without_lane", 2)]);
}

#[test]
fn without_a_fork_handler_nothing_starts() {
    assert_eq!(run("no_fork_handlers").files(), [""; 0]);
}

#[test]
fn facts_about_the_executable_may_be_missing() {
    for scenario in ["no_auxiliary_vector", "no_build_id"] {
        let report = run(scenario).report();
        report.assert_ranges(&[(":work", 1)]);
        assert_eq!(report.run().build_id, None);
    }
}

/// @relation(FLOW-6, scope=function)
#[test]
fn calls_during_the_first_one_are_refused_and_later_ones_are_served() {
    let report = run("calls_while_preparing").report();
    report.assert_ranges(&[(":work", 1)]);
    report.assert_health(&[("reentrant_calls", 1)]);
}

/// @relation(DET-13, scope=function)
#[test]
fn a_budget_that_is_refused_during_the_first_call_degrades_the_status() {
    run("a_budget_while_preparing");
}

#[test]
fn a_thread_that_forks_may_exit_in_the_child() {
    run("thread_exits_in_a_child").report().assert_ranges(&[(":work", 1)]);
}

#[test]
fn only_the_slots_that_a_header_has_and_that_we_know_are_filled() {
    assert_eq!(run("other_headers").files(), [""; 0]);
}

#[test]
fn memory_regions_get_handles_up_to_the_limit() {
    assert_eq!(run("region_handles").files(), [""; 0]);
}
