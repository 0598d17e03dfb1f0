//! Attempts to falsify safety requirements at their edges. The program checks results, alarms and the status.

use rangekeeper_tests::{Launch, strict_scenario};

const CONFIGURATION: &str = r#"
range = [
    { name = "cam *", max = "4 ms" },
    { name = "ca?", max = "5 ms" },
    { name = "cam #", max = "3 ms" },
    { name = "cam 1", max = "2 ms" },
    { name = "cam 1", domain = "arm", max = "1 ms" },
    { name = "frame #", period = "10 ms", tolerance = "0%" },
    { name = "use", max_age = "5 ms", clock = "time_base", unit = "ns" },
    { name = "last", max = "1 s" },
]
"#;

fn scenario(name: &str) -> Launch {
    strict_scenario("edges.c", name)
}

/// @relation(MEM-6, FM-1, scope=function)
#[test]
fn a_name_of_any_length_is_safe_at_both_edges_of_a_page_and_ends_at_its_zero() {
    let report = scenario("names_between_unreadable_pages").succeed().report();
    // Each length has a row of pushes and one of starts.
    let counts = Vec::from_iter(report.ranges.iter().map(|row| row.count));
    assert_eq!(counts, [8; 2 * (290 + 17)]);
}

/// @relation(MEM-13, scope=function)
#[test]
fn no_input_is_written_to_and_no_result_is_written_past_its_end() {
    let outcome = scenario("inputs_that_cannot_be_written").configured(CONFIGURATION).succeed();
    outcome.report().assert_counters(&[(":work.work", 1)]);
}

/// @relation(TIME-5, TIME-6, scope=function)
#[test]
fn a_poll_takes_its_share_of_samples_and_writes_a_few_frames_of_a_large_window() {
    assert_eq!(scenario("work_of_a_poll").succeed().report().ranges.len(), 1000);
}

/// @relation(TIME-12, scope=function)
#[test]
fn a_round_takes_a_poll_for_every_64_instances_whatever_else_is_waiting() {
    scenario("length_of_a_round").succeed();
}

/// @relation(DET-29, scope=function)
#[test]
fn a_thousand_waiting_alarms_all_come_before_the_answer_that_feeds_the_watchdog() {
    scenario("alarms_before_the_answer").succeed();
}

/// @relation(DATA-6, DATA-12, DET-1, scope=function)
#[test]
fn one_tick_past_a_limit_is_a_miss_in_every_form_of_call_and_at_any_rate_of_the_clock() {
    for rate in ["1000", "32000", "1000000000", "1000000000000"] {
        scenario("one_tick_past_a_limit").arg(rate).succeed();
    }
}

/// @relation(DET-1, scope=function)
#[test]
fn no_short_way_passes_an_overrun_by_whether_its_queue_is_full_or_not() {
    scenario("overruns_on_the_cycle_counter").succeed();
}

/// @relation(DET-1, scope=function)
#[test]
fn a_range_does_not_escape_its_budget_by_taking_another_name_at_its_end() {
    let report = scenario("another_name_at_the_end").succeed().report();
    report.assert_ranges(&[(":plan", 2), (":plan", 1), (":plan [late]", 1)]);
    report.assert_health(&[("values_skipped", 2), ("incidents_not_kept", 2)]);
}

/// @relation(DATA-9, FM-14, scope=function)
#[test]
fn a_range_across_the_counters_wrap_is_judged_by_its_true_duration() {
    scenario("across_the_wrap").succeed();
}

/// @relation(DET-9, FM-18, scope=function)
#[test]
fn the_collector_is_late_from_one_tick_past_the_gap() {
    scenario("polls_that_come_late").succeed();
}

/// @relation(DET-4, FM-21, scope=function)
#[test]
fn a_misspelt_budget_fails_after_the_start_up_time_or_without_a_period_at_the_end() {
    scenario("a_misspelt_name").succeed();
}

/// @relation(DET-11, FM-12, scope=function)
#[test]
fn a_flood_that_loses_the_order_of_starts_degrades_for_the_whole_hold() {
    scenario("a_flood_of_instances_with_a_period").succeed();
}

/// @relation(FLOW-7, FM-10, scope=function)
#[test]
fn a_forked_child_neither_looks_supervised_nor_feeds_its_parents_watchdog() {
    scenario("a_forked_child").succeed();
}

/// @relation(DET-12, DET-13, FM-20, scope=function)
#[test]
fn any_flipped_bit_any_cut_and_a_clash_in_its_last_entry_refuse_a_whole_configuration() {
    scenario("damage_to_a_configuration").configured(CONFIGURATION).succeed();
}

/// @relation(DET-14, DET-15, FM-3, scope=function)
#[test]
fn the_closest_budget_holds_before_and_after_the_table_has_filled() {
    scenario("which_budget_holds").configured(CONFIGURATION).succeed();
}

/// @relation(DET-19, scope=function)
#[test]
fn names_with_ids_have_one_period_from_their_first_instance() {
    scenario("a_period_of_names_with_ids").configured(CONFIGURATION).succeed();
}

/// @relation(DET-27, scope=function)
#[test]
fn data_is_stale_from_one_nanosecond_past_its_age_and_degrades_without_a_timestamp() {
    scenario("ages").configured(CONFIGURATION).succeed();
}

/// A name in a payload is not looked at, and so may have any budget.
///
/// @relation(DET-10, DET-20, FM-9, scope=function)
#[test]
fn a_lost_call_of_any_form_degrades_the_status_if_it_may_have_a_budget() {
    let expected = ["01", "01", "01", "01", "11", "11", "00", "00"];
    assert_eq!(scenario("lost_calls").succeed().stdout, expected.concat());
}

/// @relation(DET-1, DET-5, scope=function)
#[test]
fn a_reused_buffer_has_a_budget_only_while_every_byte_is_that_of_its_name() {
    scenario("a_buffer_that_changes_by_one_byte").succeed();
}

/// @relation(DET-19, scope=function)
#[test]
fn a_wide_name_with_an_id_gets_its_budget_for_each_id() {
    scenario("a_wide_name_with_an_id").succeed();
}

/// @relation(DET-21, scope=function)
#[test]
fn a_names_state_is_that_of_its_domain_or_else_the_worst() {
    scenario("one_name_in_two_domains").succeed();
}

/// @relation(DATA-8, scope=function)
#[test]
fn a_second_choice_of_clock_changes_neither_the_clock_nor_its_rate() {
    scenario("a_second_clock").succeed();
}

/// @relation(DET-10, scope=function)
#[test]
fn a_counter_whose_fields_have_lost_their_names_degrades_the_status() {
    scenario("a_group_whose_schema_was_lost").succeed();
}
