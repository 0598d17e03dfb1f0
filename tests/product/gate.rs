//! `gate` on what the library itself has found, and has not.

use std::fs;

use rangekeeper_tests::{Build, LOG, Library, rangekeeper};
use serde_json::Value;

const LIMITS: &str =
    "range = {name = 'plan', max = '10 ms', tolerate = '2 of 10', period = '100 ms'}";

/// The outcomes of `tolerate` and of `period`.
fn outcomes(scenario: &str) -> [Value; 2] {
    let run = Build::new("gated.c").library(Library::Strict).launch().arg(scenario).succeed();
    fs::write(run.path("a.toml"), LIMITS).unwrap();
    let gate = rangekeeper(&["gate", "-fjson", "-c"]).arg(run.path("a.toml"));
    let verdict: Value = serde_json::from_str(&gate.arg(run.path(LOG)).run().stdout).unwrap();
    [0, 1].map(|place| verdict["checks"][place]["outcome"].clone())
}

#[test]
fn a_good_run_passes_a_stricter_period_than_it_had() {
    assert_eq!(outcomes("good"), ["passed", "passed"]);
}

#[test]
fn a_task_that_died_fails_though_the_target_raised_no_alarm() {
    assert_eq!(outcomes("dies_under_a_loose_period"), ["passed", "failed"]);
}

#[test]
fn a_stall_fails_though_the_target_did_not_look_at_the_time() {
    assert_eq!(outcomes("stalls_between_two_polls"), ["failed", "passed"]);
}

#[test]
fn what_ran_before_the_budget_was_set_does_not_pass_by_the_targets_word() {
    assert_eq!(outcomes("fails_before_its_budget_is_set"), ["failed", "undecided"]);
}

#[test]
fn a_row_that_is_named_after_a_pattern_is_not_taken_for_a_name_that_another_pattern_matches() {
    let launch = Build::new("gated.c").library(Library::Strict).launch();
    let limits = launch.path("a.toml");
    fs::write(&limits, "range = [{name = 'job ??', max = '1 s'}, {name = 'job 1*', max = '1 ms'}]")
        .unwrap();
    rangekeeper(&["compile", "--out"]).arg(launch.path("a.rkc")).arg(&limits).run();
    let run = launch.args(["jobs", "a.rkc"]).succeed();
    let gate = rangekeeper(&["gate", "-c"]).arg(&limits).arg(run.path(LOG)).run().stdout;
    assert!(gate.contains(r#"FAILED "job 1*", max: 20 of 20 took longer than 1 ms"#), "{gate}");
}
