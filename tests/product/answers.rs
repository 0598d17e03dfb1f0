//! Flushes call no handler, and must take nothing from what the polls tell them. The program checks that.

fn run(scenario: &str) {
    rangekeeper_tests::strict_scenario("answers.c", scenario).succeed();
}

/// @relation(DET-8, scope=function)
#[test]
fn an_answer_says_that_recording_was_off_wherever_a_flush_has_come() {
    run("a_flush_in_the_handler");
    run("a_flush_that_ends_a_polls_round");
}

/// @relation(DET-9, DET-11, scope=function)
#[test]
fn the_poll_after_a_flush_answers_with_the_gap_or_the_loss_that_the_flush_has_found() {
    run("a_flush_after_a_gap");
    run("a_flush_that_begins_a_short_hold");
}

/// @relation(DET-9, scope=function)
#[test]
fn an_alarm_that_waits_makes_the_collector_late_also_after_the_clock_has_stepped_back() {
    run("flushes_after_a_step_back");
}

/// @relation(DET-21, scope=function)
#[test]
fn a_budget_that_fails_again_before_the_poll_is_not_told_as_recovered() {
    run("a_flush_between_two_stalls");
}

/// @relation(DET-7, DET-9, DET-29, scope=function)
#[test]
fn a_poll_that_empties_a_full_queue_of_alarms_answers_and_is_not_late() {
    run("as_many_alarms_as_can_wait");
}

/// @relation(DET-29, scope=function)
#[test]
fn a_poll_gives_no_answer_while_another_threads_flush_keeps_an_alarm_from_its_handler() {
    run("a_flush_between_two_alarms");
}

/// @relation(DET-29, scope=function)
#[test]
fn a_poll_gives_no_answer_while_its_handlers_own_flush_has_left_an_alarm_waiting() {
    run("one_alarm_more_than_a_poll_delivers");
}
