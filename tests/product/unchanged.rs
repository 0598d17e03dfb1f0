//! "Unchanged" repeats a counter's true last value, or counts as skipped. The program checks the alarms.

use rangekeeper_tests::{Build, Launch, Library, Route};

fn scenario(name: &str) -> Launch {
    Build::new("unchanged.c").library(Library::Strict).route(Route::RealSymbols).launch().arg(name)
}

/// @relation(DET-24, DATA-20, scope=function)
#[test]
fn a_value_from_while_recording_was_off_is_repeated_and_is_no_sample_itself() {
    let report = scenario("changes_while_recording_is_off").succeed().report();
    assert_eq!(report.counters.iter().map(|it| it.count).collect::<Vec<_>>(), [2, 2]);
    report.assert_health(&[("incidents_not_kept", 1), ("switched_off", 4)]);
}

/// @relation(DET-24, scope=function)
#[test]
fn a_threads_counter_keeps_its_value_through_later_budgets() {
    scenario("budgets_after_a_threads_value").succeed();
}

/// @relation(DET-24, DATA-20, scope=function)
#[test]
fn a_value_that_a_batch_has_left_out_is_not_replaced_by_an_earlier_one() {
    let skipped = |is_on| {
        scenario("a_batch_that_is_too_long").arg(is_on).succeed().report().health["values_skipped"]
    };
    assert_eq!(["0", "1"].map(skipped), [1, 10_000 - 256 + 1]);
}

/// @relation(DET-24, DATA-20, scope=function)
#[test]
fn a_counter_that_is_folded_into_one_row_with_another_does_not_repeat_that_ones_value() {
    for is_scoped in ["0", "1"] {
        let report = scenario("two_counters_in_one_row").arg(is_scoped).succeed().report();
        assert_eq!(report.health["values_skipped"], 1);
    }
}
