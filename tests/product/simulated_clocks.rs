//! The strict library on a simulation of the counter and the system's clock, in which each edge can be met exactly.
#![cfg(target_arch = "x86_64")]

use rangekeeper_tests::{Build, Library, Outcome, Route};

const RATE: u64 = 2_000_000_000;

fn run(scenario: &str, arguments: &[i64]) -> Outcome {
    let build = Build::new("simulated_clocks.c").library(Library::Strict).route(Route::RealSymbols);
    let launch = build.args(["-Wl,--wrap=clock_gettime,--wrap=nanosleep,--wrap=getpid"]).launch();
    launch.arg(scenario).args(arguments.iter().map(i64::to_string)).succeed()
}

/// The steps that the log counts, and the rate that it states.
fn steps_and_rate(scenario: &str, arguments: &[i64]) -> (u64, u64) {
    let report = run(scenario, arguments).report();
    (report.health.get("clock_steps").copied().unwrap_or(0), report.run().ticks_per_second.unwrap())
}

/// @relation(DATA-7, DET-23, scope=function)
#[test]
fn a_pre_empted_reading_is_taken_at_its_middle_and_is_no_step() {
    assert_eq!(
        steps_and_rate("a_first_reading_that_is_pre_empted", &[300_000, 300_000]),
        (0, RATE)
    );
    assert_eq!(steps_and_rate("a_first_reading_that_is_pre_empted", &[0, 600_000]).0, 0);
}

/// @relation(DATA-7, DET-23, scope=function)
#[test]
fn the_rate_improves_for_a_second_and_a_change_of_more_than_a_256th_in_that_time_is_a_step() {
    let (steps, rate) = steps_and_rate("a_counter_whose_rate_wanders", &[3]);
    assert!(steps == 0 && rate.abs_diff(RATE) < RATE / 50_000, "{steps} {rate}");
    assert_eq!(steps_and_rate("a_counter_whose_rate_wanders", &[5]), (1, RATE));
}

/// @relation(DET-23, scope=function)
#[test]
fn a_jump_before_the_run_shows_at_the_first_poll_however_early_or_late_the_run_begins() {
    run("a_jump_before_the_run", &[200_000, 10_000]);
    run("a_jump_before_the_run", &[2_000_000_000, 100_000_000]);
}

/// @relation(DATA-7, DET-23, scope=function)
#[test]
fn a_jump_between_two_close_polls_spoils_neither_the_rate_nor_the_time_base() {
    let report = run("a_jump_between_two_close_polls", &[]).report();
    let worst = report.range(":after").worst();
    assert_eq!((worst.duration_ns, worst.wall_ns), (500_000, None));
    report.assert_health(&[("clock_steps", 1)]);
}

/// @relation(DET-23, scope=function)
#[test]
fn the_clocks_may_drift_apart_by_20_ms_and_an_eighth_between_two_polls() {
    let steps = |drift| steps_and_rate("a_drift_between_two_polls", &[drift]).0;
    assert_eq!([30_000_000, 30_000_001, -30_000_000, -30_000_001].map(steps), [0, 1, 0, 1]);
}

/// @relation(DATA-7, scope=function)
#[test]
fn only_the_first_budget_waits_for_a_rate_and_only_for_the_cycle_counters() {
    assert_eq!([1, 2, 3].map(|clock| run("two_budgets", &[clock]).printed("sleeps")), [1, 0, 0]);
}

#[test]
fn a_clock_stands_still_from_one_nanosecond_past_the_gap_and_only_while_the_run_lasts() {
    run("an_applications_clock_that_stands", &[]);
}

#[test]
fn two_runs_with_the_same_times_and_process_id_have_different_ids() {
    let [first, second] = [(); 2].map(|()| run("a_run_without_a_difference", &[]).report());
    assert_ne!(first.run().id, second.run().id);
}

/// @relation(TIME-1, scope=function)
#[test]
fn a_flush_and_a_finish_that_get_no_rate_give_up_after_the_polls_that_the_manual_states() {
    let polls = [0, 1].map(|end| run("a_system_clock_that_stands", &[end]).printed("polls"));
    assert_eq!(polls, [243_688 + 100_000; 2]);
}
