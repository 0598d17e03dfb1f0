//! The states of budgets, what keeps the status from being positive, and two properties of both.

use std::fs;

use rangekeeper_tests::{Build, LOG, Launch, Library, Outcome, rangekeeper};
use serde_json::Value;

fn strict(name: &str) -> Launch {
    let flags = ["-DSTRICT", "-Wl,--wrap=clock_gettime"];
    Build::new("budgets.c").library(Library::Strict).args(flags).launch().arg(name)
}

fn on_both(name: &str) -> [Outcome; 2] {
    [strict(name), rangekeeper_tests::scenario("budgets.c", name)].map(Launch::succeed)
}

/// @relation(DET-8, DET-21, FM-18, scope=function)
#[test]
fn a_hung_range_keeps_the_status_from_being_positive_until_it_recovers() {
    on_both("a_range_hangs_and_recovers");
}

/// @relation(DET-7, DET-10, scope=function)
#[test]
fn alarms_wait_for_their_handler_or_else_it_finds_the_status_degraded() {
    on_both("a_stall_comes_before_its_handler");
    strict("more_alarms_than_can_wait_come_before_their_handler").succeed();
}

/// @relation(DET-13, scope=function)
#[test]
fn threads_that_set_budgets_at_once_and_try_again_leave_no_refusal() {
    strict("threads_set_budgets_at_once").succeed().report().assert_clean();
}

/// @relation(MEM-9, scope=function)
#[test]
fn a_budget_from_an_earlier_header_has_none_of_the_later_limits() {
    strict("a_budget_from_the_first_header").succeed();
}

/// @relation(DET-10, DET-24, scope=function)
#[test]
fn values_that_a_batch_leaves_out_degrade_the_status() {
    on_both("a_batch_has_more_values_than_are_read");
}

/// @relation(DET-24, DET-25, scope=function)
#[test]
fn values_and_early_starts_reach_the_handler_and_the_report() {
    for outcome in on_both("values_and_early_starts") {
        let report = rangekeeper_tests::parsed("report", outcome.path(LOG));
        let (depth, beat) = (&report["counters"][0], &report["marks"][0]);
        let counts =
            [&depth["count"], &depth["supervised_count"], &depth["misses"], &beat["early"]];
        assert_eq!(counts, [5, 4, 2, 1]);
    }
}

/// @relation(DET-15, DET-20, scope=function)
#[test]
fn a_counter_with_a_budget_finds_space_after_a_flood_of_others() {
    strict("a_counter_comes_after_a_flood_of_others").succeed();
}

/// @relation(DET-23, FM-15, scope=function)
#[test]
fn a_clock_that_freezes_degrades_unless_it_is_that_of_a_simulation() {
    for clock in ["application", "simulation"] {
        strict("the_clock_freezes_while_a_range_hangs").arg(clock).succeed();
    }
}

/// @relation(DET-23, DATA-7, scope=function)
#[test]
fn a_simulated_suspend_is_named_as_a_step_and_spoils_no_later_duration() {
    for after_ms in ["50", "1100"] {
        let outcome = strict("the_system_suspends").arg(after_ms).succeed();
        let report = outcome.report();
        report.assert_health(&[("clock_steps", 1)]);
        let (after, most) = (report.range(":after").total_ns, outcome.printed("after"));
        assert!((19_000_000..most + most / 20).contains(&after), "{after} of {most}");
    }
}

/// @relation(DATA-7, scope=function)
#[test]
fn a_simulated_suspend_before_the_first_poll_spoils_no_later_duration() {
    let outcome = strict("the_system_suspends_before_the_first_poll").succeed();
    let (after, most) = (outcome.report().range(":after").total_ns, outcome.printed("after"));
    assert!((9_500_000..most + most / 20).contains(&after), "{after} of {most}");
}

/// @relation(DET-23, FM-15, scope=function)
#[test]
fn a_clock_that_never_starts_degrades_once_there_is_a_budget() {
    strict("the_clock_never_starts").succeed();
}

#[test]
fn gate_passes_a_loop_that_cleans_up_and_shows_the_gap_of_one_that_stopped_long_before() {
    for (clean_up_ms, outcome, observed_ms) in [("300", "passed", 100), ("3000", "failed", 3100)] {
        let run = strict("a_loop_and_its_clean_up").arg(clean_up_ms).succeed();
        let limits = "range = {name = 'cycle', period = '100 ms', tolerance = '33 ms'}";
        fs::write(run.path("a.toml"), limits).unwrap();
        let gate = rangekeeper(&["gate", "-fjson", "-c"]).arg(run.path("a.toml"));
        let gate = gate.arg(run.path(LOG)).run();
        let verdict: Value = serde_json::from_str(&gate.stdout).unwrap();
        let period = &verdict["checks"][0];
        assert_eq!(
            (&period["outcome"], &period["observed_ns"]),
            (&outcome.into(), &(observed_ms * 1_000_000_u64).into())
        );
        assert_eq!(gate.status.success(), outcome == "passed");
        let report = rangekeeper(&["report"]).arg(run.path(LOG)).run();
        assert!((report.stdout + &report.stderr).contains("judges nothing"));
    }
}

const CONFIGURATION: &str = r#"
startup = "1 h"
hold = "200 ms"
range = [
    { name = "brake*", max = "8 ms", tolerate = "1 of 3" },
    { name = "cam*", period = "90 ms", tolerance = "0%", min_period = "10 ms" },
    { name = "frame #", max = "30 ms", period = "120 ms", tolerance = "0%" },
    { name = "*", max = "1 ns", process = "another" },
]
value = { name = "depth", max = 5, tolerate = "1 of 2" }
"#;

/// @relation(DET-1, DET-2, DET-3, DET-5, DET-11, DET-14, DET-20, DET-21, DET-23, scope=function)
#[test]
fn every_breach_raises_its_alarm_or_degrades_and_calls_without_a_budget_change_nothing() {
    let launch = rangekeeper_tests::strict_scenario("supervision_model.c", "scripts");
    fs::write(launch.path("a.toml"), CONFIGURATION).unwrap();
    let compile = rangekeeper(&["compile"]).arg(launch.path("a.toml"));
    compile.arg("--out").arg(launch.path("a.rkc")).run();
    // The emulator takes a second for each script.
    let dozens = if rangekeeper_tests::target().triple.is_some() { 1 } else { 5 };
    let outcome = launch.arg("a.rkc").arg((12 * dozens).to_string()).succeed();
    // The scripts have met what they are meant to.
    let alarms = outcome.printed_all("alarms");
    assert!([1, 2, 3, 4, 5, 8, 9].iter().all(|kind| alarms[*kind] > 4 * dozens), "{alarms:?}");
    assert!(
        outcome.printed("positive") > 100 * dozens
            && outcome.printed("held_back") >= 5 * (dozens - 1),
        "{outcome:#?}"
    );
}
