//! The counters extension. Values are compared as last, minimum, maximum and mean.

use rangekeeper_tests::{Report, on_both_libraries, on_both_routes};

use crate::lettered;

const PROGRAM: &str = "counters.c";

/// @relation(DATA-20, scope=function)
#[test]
fn integer_and_float_counters_have_a_last_minimum_maximum_and_mean() {
    on_both_routes(PROGRAM, "integers_and_floats", |report| {
        report.assert_counters(&[(":depth", 4), (":volts", 4)]);
        assert_eq!(report.counter(":depth").values(), [2.0, -6.0, 20.0, 5.0]);
        assert_eq!(report.counter(":volts").values(), [0.25, -0.75, 2.5, 0.625]);
        report.assert_clean();
    });
}

#[test]
fn a_static_id_belongs_to_its_domain() {
    on_both_routes(PROGRAM, "static_ids", |report| {
        assert_eq!(report.counter("left:speed").values(), [10.0; 4]);
        assert_eq!(report.counter("right:speed").values(), [11.0; 4]);
    });
}

#[test]
fn a_value_by_reference_is_read_as_its_counters_type() {
    on_both_routes(PROGRAM, "by_reference", |report| {
        let last = [":i16", ":u8", ":float"].map(|label| report.counter(label).last);
        assert_eq!(last, [-300.0, 200.0, 1.5].map(Some));
    });
}

#[test]
fn a_sample_without_a_value_is_zero_only_when_it_says_so() {
    on_both_routes(PROGRAM, "no_value", |report| {
        assert_eq!(report.counter(":zeroed").values(), [0.0, 0.0, 8.0, 4.0]);
        assert_eq!(report.counter(":absent").values(), [8.0, 2.0, 8.0, 6.0]);
        report.assert_clean();
    });
}

#[test]
fn a_group_has_a_row_for_each_numeric_field() {
    on_both_routes(PROGRAM, "group", |report| {
        let fields = [":battery.cells", ":battery.volts", ":battery.amps"];
        report.assert_counters(&fields.map(|field| (field, 3)));
        assert_eq!(report.counter(":battery.cells").values(), [12.0; 4]);
        assert_eq!(report.counter(":battery.volts").values(), [45.0, 45.0, 48.5, 47.0]);
        assert_eq!(report.counter(":battery.amps").values(), [0.0, -3.0, 9.0, 2.0]);
    });
}

#[test]
fn a_groups_fields_past_the_16th_are_left_out_and_counted() {
    let rows: Vec<_> = (0..16).map(|field| (format!(":wide.{}", lettered(field)), 1)).collect();
    on_both_routes(PROGRAM, "wide_group", |report| {
        report.assert_counters(&rows);
        assert_ne!(report.health["values_skipped"], 0);
    });
}

#[test]
fn a_batchs_values_past_the_256th_are_left_out_and_counted() {
    on_both_routes(PROGRAM, "long_batch", |report| {
        report.assert_counters(&[(":batch", 256)]);
        assert_eq!(report.counter(":batch").values(), [256.0, 1.0, 256.0, 128.5]);
        report.assert_health(&[("values_skipped", 44)]);
    });
}

/// @relation(MEM-10, scope=function)
#[test]
fn values_that_are_not_finite_too_short_or_of_no_counter_are_counted() {
    on_both_libraries(PROGRAM, "unusable_values", |report| {
        // The two that are not finite count as samples without a value.
        report.assert_counters(&[(":volts", 3)]);
        assert_eq!(report.counter(":volts").values(), [3.0; 4]);
        report.assert_health(&[("values_skipped", 4)]);
    });
}

/// @relation(DATA-20, scope=function)
#[test]
fn a_counter_stays_exact_in_a_burst() {
    on_both_routes(PROGRAM, "counter_burst", |report| {
        report.assert_counters(&[(":burst", 100_001)]);
        assert_eq!(report.counter(":burst").values(), [100_001.0, 1.0, 100_001.0, 50_001.0]);
    });
}

#[test]
fn schemas_and_counters_past_the_table_are_counted() {
    let report = rangekeeper_tests::scenario("counters.c", "too_many_schemas").succeed().report();
    report.assert_counters(&[(":early", 1)]);
    report.assert_health(&[("schema_table_full", 11), ("values_skipped", 1)]);
}

/// Each of these rows has one sample, of this value, and there is no other row.
#[track_caller]
fn assert_samples(report: &Report, expected: &[(&str, f64)]) {
    report.assert_counters(&expected.iter().map(|(row, _)| (row, 1)).collect::<Vec<_>>());
    for (row, value) in expected {
        assert_eq!(report.counter(row).last, Some(*value), "{row}");
    }
}

/// @relation(DATA-20, scope=function)
#[test]
fn counters_of_one_name_have_a_row_in_each_scope() {
    let expected = [
        (":load [GPU[CUDAID:0]]", 40.0),
        (":load [GPU[CUDAID:1]]", 90.0),
        (":load [robot/left/wheel]", 1.0),
        (":load [robot/right/wheel]", 2.0),
        (":load [robot/right]", 3.0),
        (":load [(root)]", 4.0),
        (":load [(machine)]", 5.0),
        (":load [(process)]", 6.0),
        (":load", 7.0),
        (":load [(hypervisor)]", 16.0),
        (":load [(vm)]", 17.0),
        (":load [(kernel)]", 18.0),
        (":load [(container)]", 19.0),
        (":load [(os)]", 20.0),
        (":top [(root)]", 8.0),
    ];
    on_both_routes(PROGRAM, "scopes", |report| {
        assert_samples(report, &expected);
        report.assert_clean();
    });
}

#[test]
fn a_counter_of_the_current_thread_has_a_row_for_each_thread() {
    on_both_routes(PROGRAM, "thread_scope", |report| {
        let mut rows: Vec<_> = report.counters.iter().collect();
        rows.sort_by_key(|row| row.values()[0] as u64);
        let values: Vec<_> = rows.iter().map(|row| row.values()).collect();
        assert_eq!(values, [[42.0, 40.0, 42.0, 41.0], [91.0, 89.0, 91.0, 90.0]]);
        assert!(rows.iter().all(|row| row.label().starts_with(":load [thread ")), "{rows:?}");
        report.assert_clean();
    });
}

#[test]
fn an_entrys_scope_comes_before_its_schemas_and_that_before_its_counters() {
    let expected = [
        (":own.speed [left]", 40.0),
        (":own.speed [right]", 90.0),
        (":own.slip [axle]", 1.0),
        (":general.speed [left]", 40.0),
        (":general.speed [right]", 90.0),
        (":general.slip [left]", 1.0),
    ];
    on_both_routes(PROGRAM, "scopes_of_entries", |report| {
        assert_samples(report, &expected);
        report.assert_clean();
    });
}

#[test]
fn a_scope_that_cannot_be_told_is_skipped_and_one_never_registered_is_none() {
    on_both_routes(PROGRAM, "scopes_that_cannot_be_told", |report| {
        assert_samples(report, &[(":load", 2.0)]);
        report.assert_health(&[("values_skipped", 3), ("bad_arguments", 1)]);
    });
}

/// @relation(DATA-20, scope=function)
#[test]
fn values_are_normalised_and_scaled_as_their_semantics_say() {
    on_both_routes(PROGRAM, "scales", |report| {
        let rows = [":volts", ":bytes", ":unset", ":duty", ":group.own", ":group.common"];
        let last = rows.map(|row| report.counter(row).last.unwrap());
        assert_eq!(last, [48.3, 1536.0, 7.0, 20.0, 2048.0, 0.25]);
        assert_eq!(report.counter(":volts").values(), [48.3; 4]);
        assert_eq!(report.counter(":steer").values(), [100.0, -100.0, 100.0, 0.0]);
        report.assert_clean();
    });
}

#[test]
fn a_list_of_semantics_that_never_ends_is_counted() {
    on_both_routes(PROGRAM, "endless_semantics", |report| {
        assert_samples(report, &[(":half", 2.5)]);
        report.assert_health(&[("bad_arguments", 1)]);
    });
}

#[test]
fn a_group_sampled_by_value_counts_its_other_numbers() {
    on_both_routes(PROGRAM, "group_by_value", |report| {
        assert_samples(report, &[(":group.a", 1.0)]);
        report.assert_health(&[("values_skipped", 5)]);
    });
}

#[test]
fn a_float_is_not_normalised_a_large_value_is_repeated_and_a_long_member_is_cut() {
    on_both_routes(PROGRAM, "rare_samples", |report| {
        assert_eq!(report.counter(":share").values(), [50.0, 50.0, 100.0, 75.0]);
        assert_eq!(report.counter(":huge").values(), [1e18; 4]);
        report.assert_health(&[("values_skipped", 1), ("names_cut", 1)]);
    });
}

#[test]
fn a_static_id_past_its_table_is_counted() {
    on_both_routes(PROGRAM, "too_many_static_ids", |report| {
        report.assert_health(&[("schema_table_full", 1)])
    });
}
