//! What the strict library's supervision makes of its clocks, its handlers and a fork. The program checks the alarms.

use rangekeeper_tests::{Build, Launch, Library, Route};

fn scenario(name: &str) -> Launch {
    let build = Build::new("vigilance.c").library(Library::Strict).route(Route::RealSymbols);
    build.args(["-Wl,--wrap=clock_gettime,--wrap=prctl,--wrap=syscall"]).launch().arg(name)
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

/// @relation(DET-9, scope=function)
#[test]
fn flushes_do_not_vouch_for_a_dead_polling_task_while_an_alarm_from_before_its_handler_waits() {
    scenario("an_alarm_from_before_its_handler").succeed();
}

/// @relation(DET-14, scope=function)
#[test]
fn a_gap_is_held_against_a_new_period_from_the_call_that_has_set_it() {
    scenario("a_shorter_period_in_the_middle_of_a_gap").succeed();
}

#[test]
fn while_recording_is_off_a_mark_takes_no_row_and_a_range_with_a_budget_is_noted_as_unsupervised() {
    scenario("calls_while_recording_is_off")
        .succeed()
        .report()
        .assert_health(&[("switched_off", 1)]);
}

#[test]
fn a_call_that_needs_no_lane_works_inside_a_recording_call() {
    scenario("a_switch_inside_a_call").succeed();
}

/// @relation(DATA-28, scope=function)
#[test]
fn a_flush_puts_its_window_into_the_frame_queue_also_while_the_sink_is_stuck() {
    scenario("a_flush_with_a_stuck_sink").succeed().report().assert_ranges(&[(":plan", 3)]);
}

#[test]
fn a_counter_with_a_budget_finds_a_layout_after_others_have_taken_all_of_theirs() {
    scenario("a_counter_with_a_budget_after_all_layouts").succeed();
}

#[test]
fn a_counter_with_a_budget_whose_static_id_finds_no_space_degrades_the_status() {
    scenario("more_static_ids_with_a_budget_than_their_reserve").succeed();
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_signal_ends_the_run_at_its_last_try_if_the_call_that_it_has_met_never_returns() {
    let report = scenario("a_signal_inside_a_call_that_does_not_go_on").succeed().report();
    report.assert_ranges(&[(":first", 1)]);
    assert_eq!(report.run().end.as_deref(), Some("signal"));
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_signal_is_passed_on_also_if_it_comes_again_before_its_first_try_has_returned() {
    let outcome = scenario("a_signal_that_comes_again_before_its_first_try_returns").succeed();
    assert_eq!(outcome.report().run().end.as_deref(), Some("signal"));
}

#[test]
fn a_thread_that_the_system_refuses_its_name_has_none() {
    let report = scenario("a_thread_that_is_refused_its_name").succeed().report();
    assert_eq!(report.range(":plan").worst().thread_name, None);
}
