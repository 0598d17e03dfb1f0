//! What the strict library's supervision makes of its clocks, its handlers and a fork. The program checks the alarms.

use rangekeeper_tests::{Build, Launch, Library, Route};

fn scenario(name: &str) -> Launch {
    let build = Build::new("vigilance.c").library(Library::Strict).route(Route::RealSymbols);
    build.args(["-Wl,--wrap=clock_gettime"]).launch().arg(name)
}

/// @relation(DET-23, scope=function)
#[test]
fn a_simulated_slew_of_a_tenth_is_no_step_and_a_counter_that_falls_far_behind_is_one() {
    let stepped =
        |percent| scenario("the_systems_clock_gains").arg(percent).succeed().printed("stepped");
    assert_eq!(["10", "300"].map(stepped), [0, 1]);
}

/// @relation(DET-4, scope=function)
#[test]
fn the_start_up_time_of_a_late_budget_counts_from_its_call() {
    scenario("a_period_that_is_set_late").succeed();
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_gets_none_of_the_alarms_that_wait_in_its_parent() {
    scenario("a_fork_while_an_alarm_waits").succeed();
}

/// @relation(FLOW-10, scope=function)
#[test]
fn a_change_of_handlers_waits_for_one_that_runs_on_another_thread() {
    scenario("handlers_that_change_during_a_poll").succeed();
}
