//! Races that chance seldom brings about, forced on the strict library. The program checks the alarms and the status.

use rangekeeper_tests::{Outcome, strict_scenario};

fn run(scenario: &str) -> Outcome {
    strict_scenario("races.c", scenario).succeed()
}

/// @relation(TIME-3, DATA-12, DET-1, FM-5, scope=function)
#[test]
fn a_thread_that_loses_the_race_for_a_name_or_a_place_in_the_inbox_still_raises_its_alarm() {
    run("two_first_overruns");
}

/// @relation(DATA-16, DET-2, scope=function)
#[test]
fn a_start_that_loses_the_race_for_a_slot_or_an_eviction_is_still_watched() {
    run("two_starts");
}

/// @relation(DATA-12, scope=function)
#[test]
fn a_numbered_name_that_two_threads_bring_back_at_once_keeps_one_row() {
    let outcome = run("two_returns");
    let moves = outcome.printed_all("moves");
    let (runs, all) = (moves.len() as u64, moves.iter().sum::<u64>());
    outcome.report().assert_ranges(&[(":layer 1", 2 * runs + all), (":layer 2", runs + all)]);
}

/// @relation(TIME-3, FLOW-7, DET-1, FM-5, FM-10, scope=function)
#[test]
fn a_miss_is_told_once_wherever_a_round_or_a_fork_meets_its_overflow() {
    run("an_overflow_beside_the_collector");
}

/// @relation(FLOW-7, DET-13, FM-10, scope=function)
#[test]
fn a_fork_or_hundreds_of_requests_in_the_middle_of_a_budget_leave_the_status_degraded() {
    run("budgets_beside_a_budget");
}

/// @relation(DATA-32, scope=function)
#[test]
fn an_end_by_a_signal_gives_up_on_a_thread_that_stays_inside_a_tally_and_says_so() {
    assert_ne!(run("a_signal_beside_a_tally").report().health["tallies_unread"], 0);
}

/// @relation(DATA-32, scope=function)
#[test]
fn an_end_by_a_signal_waits_for_a_thread_that_soon_leaves_its_tally() {
    assert_eq!(
        run("a_signal_beside_a_tally_that_goes_on")
            .report()
            .health
            .get("tallies_unread")
            .unwrap_or(&0),
        &0
    );
}
