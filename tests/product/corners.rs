//! Corners of the payload and counter extensions, and of the calls that measure nothing.

use rangekeeper_tests::{Build, Route, on_both_libraries, parsed, scenario};

const PROGRAM: &str = "corners.c";

#[test]
fn a_scope_a_type_and_a_counter_may_have_the_same_static_id() {
    on_both_libraries(PROGRAM, "one_static_id_in_each_namespace", |report| {
        let last = [":gear [wheel]", ":other", ":third"].map(|it| report.counter(it).last);
        assert_eq!(last, [5.0, 6.0, 7.0].map(Some));
        report.assert_clean();
    });
}

#[test]
fn an_enums_id_counts_only_if_its_mask_says_so() {
    on_both_libraries(PROGRAM, "an_id_that_the_mask_leaves_out", |report| report.assert_clean());
}

#[test]
fn an_unchanged_value_is_repeated_exactly_and_one_that_was_no_number_is_skipped_again() {
    let outcome = scenario(PROGRAM, "unchanged_integers").succeed();
    let report = parsed("report", outcome.path(rangekeeper_tests::LOG));
    let last = |name: &str| {
        let mut all = report["counters"].as_array().unwrap().iter();
        all.find(|it| it["name"] == name).unwrap()["last"].clone()
    };
    assert_eq!(
        ["aaa", "aab", "aac", "aad"].map(|it| last(it).as_i64()),
        [-7, (1 << 53) - 1, (1 << 53) + 1, i64::MIN + 1].map(Some)
    );
    assert_eq!(last("bytes").as_u64(), Some(u64::MAX - 2));
    assert!(last("large").is_f64());
    outcome.report().assert_health(&[("values_skipped", 2)]);
}

#[test]
fn a_groups_numbers_past_the_sixteenth_and_its_text_are_each_counted_as_skipped() {
    on_both_libraries(PROGRAM, "a_group_with_too_many_numbers_and_a_text", |report| {
        assert_eq!(report.counters.len(), 16);
        report.assert_health(&[("values_skipped", 4)]);
    });
}

#[test]
fn a_number_gives_a_range_no_name_and_a_null_payload_is_skipped() {
    on_both_libraries(PROGRAM, "payloads_without_a_schema", |report| {
        report.assert_ranges(&[(":(unnamed)", 2)]);
        report.assert_health(&[("values_skipped", 1)]);
    });
}

#[test]
fn a_timestamp_is_a_reading_of_the_clock_that_times_ranges() {
    on_both_libraries(PROGRAM, "timestamps", |report| report.assert_clean());
}

#[test]
fn no_domain_is_enabled_while_the_library_is_not_started() {
    let launch = Build::new(PROGRAM).route(Route::RealSymbols).launch().arg("not_started");
    assert_eq!(launch.without_env("RANGEKEEPER_OUT").succeed().files(), [""; 0]);
}

#[test]
fn a_number_behind_a_pointer_or_an_offset_is_skipped_and_not_read_as_if_it_lay_in_the_sample() {
    on_both_libraries(PROGRAM, "numbers_that_lie_elsewhere", |report| {
        report.assert_counters(&[(":cell.a", 1)]);
        report.assert_health(&[("values_skipped", 4)]);
    });
}

#[test]
fn a_field_of_a_schema_counts_only_if_its_mask_says_so() {
    on_both_libraries(PROGRAM, "fields_that_the_mask_leaves_out", |report| {
        assert_eq!([":aaa.a", ":aaa.b"].map(|it| report.counter(it).last), [5.0, 6.0].map(Some));
        assert_eq!(report.counters.len(), 2);
        report.assert_ranges(&[(":(unnamed)", 1)]);
    });
}

#[test]
fn the_last_window_does_not_read_a_time_base_that_the_exit_has_destroyed() {
    scenario(PROGRAM, "a_time_base_that_is_destroyed_at_exit").succeed().report().assert_clean();
}
