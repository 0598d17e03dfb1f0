//! Faults that are injected into the strict library. The program checks the alarms and the status.

use rangekeeper_tests::{Outcome, strict_scenario};

fn run(scenario: &str) -> Outcome {
    strict_scenario("safety.c", scenario).succeed()
}

/// @relation(FLOW-3, scope=function)
#[test]
fn errno_is_kept_though_the_clock_the_sink_and_the_handlers_change_it() {
    run("errno_is_kept").report().assert_ranges(&[(":plan", 1)]);
}

/// @relation(FLOW-4, scope=function)
#[test]
fn a_whole_run_changes_no_signals_mask_or_handler() {
    let outcome = run("signal_state");
    let [before, after] = outcome.stdout.lines().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(before, after);
}

/// @relation(FLOW-10, scope=function)
#[test]
fn what_a_flush_finds_reaches_the_handlers_only_in_the_next_poll() {
    assert_eq!(run("handlers_run_in_polls").report().range(":plan").misses, Some(1));
}

/// @relation(DET-9, scope=function)
#[test]
fn flushes_do_not_keep_the_status_positive_while_an_alarm_waits_for_a_poll() {
    run("flushes_without_polls");
}

/// @relation(DET-8, scope=function)
#[test]
fn recording_that_was_off_between_two_polls_degrades_the_next_answer() {
    run("recording_off_between_polls");
}

/// @relation(DET-24, scope=function)
#[test]
fn an_integer_is_held_against_its_limit_exactly_however_large() {
    run("large_integers");
}

/// @relation(DET-10, DET-20, FM-9, scope=function)
#[test]
fn a_call_inside_another_degrades_the_status_for_the_run_if_it_has_a_budget() {
    run("interrupted_call").report().assert_health(&[("reentrant_calls", 4)]);
}

/// @relation(DET-10, scope=function)
#[test]
fn a_budget_without_a_row_degrades_the_status_for_the_run() {
    assert_eq!(run("budget_without_row").report().health["budgets_without_row"], 1);
}

/// @relation(DET-10, FM-22, scope=function)
#[test]
fn alarms_past_their_queue_degrade_the_status_for_the_run_and_are_still_counted() {
    assert_eq!(run("too_many_waiting_alarms").report().range(":plan").misses, Some(2000));
}

/// @relation(DET-10, FM-13, scope=function)
#[test]
fn an_evicted_start_degrades_the_status_for_the_run() {
    run("evicted_start").report().assert_health(&[("starts_evicted", 1), ("open_at_end", 4096)]);
}

/// @relation(MEM-9, scope=function)
#[test]
fn a_struct_that_is_one_byte_short_is_refused() {
    run("short_structs").report().assert_health(&[("configurations_refused", 1)]);
}

/// @relation(DET-13, scope=function)
#[test]
fn a_repeated_budget_and_one_past_the_limit_have_their_own_errors() {
    run("refused_budgets").report().assert_health(&[("configurations_refused", 2)]);
}

#[test]
fn a_trigger_reaches_no_handler_and_one_without_a_row_is_refused() {
    run("triggers").report().assert_health(&[("range_table_full", 1)]);
}

/// @relation(TIME-7, scope=function)
#[test]
fn a_flush_returns_though_the_sink_is_stuck_and_loses_nothing() {
    run("flushes").report().assert_clean_ranges(&[(":plan", 300)]);
}

/// @relation(DATA-2, DET-20, FM-5, scope=function)
#[test]
fn a_thread_that_is_stopped_inside_a_tally_holds_up_no_supervision_and_loses_nothing() {
    let outcome = run("collects_inside_a_tally");
    assert_eq!(outcome.report().count(":busy"), outcome.printed("ranges"));
}

#[test]
fn a_run_that_ends_while_a_thread_is_stopped_inside_a_tally_says_so() {
    // Some of these instructions of the pop are inside the tally, and the first is not. Instrumented code has many more.
    let unread = |step: usize| {
        let launch = strict_scenario("safety.c", "collects_inside_a_tally").arg(step.to_string());
        launch.succeed().report().health["tallies_unread"]
    };
    assert!(unread(1) == 0 && (20..2000).step_by(20).any(|step| unread(step) == 1));
}
