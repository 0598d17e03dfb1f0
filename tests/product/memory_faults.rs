//! Faults that only assumptions of use control. These tests reproduce known problems, and are no evidence of a
//! mitigation: if one ever fails, the manual can promise more. The program checks the alarms and the status.

use rangekeeper_tests::{Outcome, strict_scenario};

fn run(scenario: &str) -> Outcome {
    strict_scenario("memory_faults.c", scenario).succeed()
}

#[test]
fn a_stray_write_into_a_budget_hides_the_next_overrun() {
    let report = run("overwritten_budget").report();
    report.assert_ranges(&[(":plan", 2)]);
    assert_eq!(report.range(":plan").misses, Some(1));
    report.assert_clean();
}

#[test]
fn a_stray_write_into_an_open_range_gives_a_wrong_figure_in_a_clean_log() {
    let report = run("overwritten_start").report();
    assert_eq!(report.range(":plan").max_ns, 5);
    report.assert_clean();
}

#[test]
fn page_faults_inside_a_call_show_as_an_overrun_of_the_enclosing_range() {
    let outcome = run("page_faults");
    assert_eq!(outcome.report().range(":plan").max_ns, outcome.printed("lost_ns"));
}

#[test]
fn a_first_call_meets_many_more_page_faults_unless_its_thread_has_attached() {
    let [unattached, attached] = run("first_calls").printed_all("faults")[..] else { panic!() };
    assert!(unattached > 3 * attached, "{unattached} and {attached}");
}
