//! Where a schema's entries lie. A group has a 1 before the member under test, and a 2 after it.

use rangekeeper_tests::{Report, on_both_libraries, on_both_routes};

const PROGRAM: &str = "schemas.c";

fn last(report: &Report, group: &str, member: &str) -> f64 {
    report.counter(&format!(":{group}.{member}")).last.unwrap()
}

#[test]
fn each_numeric_type_has_the_size_alignment_and_sign_of_its_c_type() {
    let signed = ["SHORT", "INT", "LONG", "LONGLONG", "FLOAT", "DOUBLE"].map(|it| (it, -3.0));
    let unsigned = [
        ("UCHAR", 8),
        ("USHORT", 16),
        ("UINT", 32),
        ("ULONG", 64),
        ("ULONGLONG", 64),
        ("SIZE", 64),
    ];
    let unsigned = unsigned.map(|(name, bits)| (name, 2_f64.powi(bits) - 3.0));
    on_both_routes(PROGRAM, "numbers", |report| {
        for (name, value) in signed.into_iter().chain(unsigned) {
            let read = ["before", "b", "after"].map(|member| last(report, name, member));
            assert_eq!(read, [1.0, value, 2.0], "{name}");
        }
        assert_eq!(last(report, "CHAR", "b"), last(report, "plain", "char"));
        report.assert_clean();
    });
}

#[test]
fn a_member_that_is_no_value_is_stepped_over_and_counted_unless_it_is_a_time() {
    on_both_routes(PROGRAM, "other_members", |report| {
        for name in ["CHAR8", "CHAR16", "WCHAR", "ADDRESS", "LONGDOUBLE", "time", "text", "array"] {
            assert_eq!(last(report, name, "after"), 2.0, "{name}");
        }
        report.assert_health(&[("values_skipped", 7)]);
    });
}

/// @relation(MEM-10, scope=function)
#[test]
fn nothing_is_read_after_a_member_of_unknown_size() {
    on_both_libraries(PROGRAM, "members_of_unknown_size", |report| {
        report.assert_counters(&[(":offset.before", 1), (":list.before", 1)]);
        report.assert_health(&[("values_skipped", 4)]);
    });
}

#[test]
fn a_field_of_a_schema_counts_only_if_its_mask_says_so() {
    on_both_routes(PROGRAM, "optional_fields", |report| {
        let read = ["packed", "zero", "unsaid", "static"].map(|it| last(report, it, "after"));
        assert_eq!(read, [2, 1 << 24, 1 << 24, 1 << 24].map(f64::from));
        report.assert_clean();
    });
}

#[test]
fn a_sample_without_a_field_or_without_bytes_is_counted_unless_recording_is_off() {
    on_both_routes(PROGRAM, "nothing_to_sample", |report| {
        report.assert_counters(&[("", 0); 0]);
        report.assert_health(&[("values_skipped", 5), ("switched_off", 1)]);
    });
}

#[test]
fn a_static_id_that_finds_the_table_full_is_counted() {
    on_both_routes(PROGRAM, "static_id_in_a_full_table", |report| {
        report.assert_health(&[("schema_table_full", 1), ("values_skipped", 1)]);
    });
}

#[test]
fn a_message_may_be_wide_open_ended_or_a_handle_beside_a_number() {
    on_both_routes(PROGRAM, "messages", |report| {
        report.assert_ranges(&[(":weiß", 1), (":to its zero", 1), (":handle", 1)]);
        assert_eq!(report.range(":handle").worst().payload, -7);
    });
}

#[test]
fn a_message_may_have_its_length_in_another_entry() {
    on_both_routes(PROGRAM, "lengths_in_entries", |report| {
        report.assert_clean_ranges(&[":plan", ":planning", ":pl", ":größ", ":"].map(|it| (it, 1)));
    });
}

#[test]
fn an_enum_is_a_number_of_its_size() {
    on_both_routes(PROGRAM, "enums", |report| {
        report.assert_ranges(&[(":after enum", 1)]);
        for (name, value) in [("byte", 253.0), ("int", -3.0)] {
            assert_eq!(["b", "after"].map(|member| last(report, name, member)), [value, 2.0]);
        }
        assert_eq!(last(report, "mode", "alone"), 7.0);
        report.assert_clean();
    });
}

#[test]
fn a_nested_schema_has_its_size_and_alignment_and_its_numbers_are_counted() {
    on_both_routes(PROGRAM, "nested", |report| {
        report.assert_ranges(&[(":after structs", 1), (":after union", 1), (":inside", 1)]);
        assert_eq!(last(report, "pose", "after"), 2.0);
        report.assert_health(&[("values_skipped", 2)]);
    });
}

#[test]
fn a_union_is_not_read_as_a_struct() {
    on_both_routes(PROGRAM, "union_as_a_group", |report| {
        report.assert_counters(&[("", 0); 0]);
        report.assert_health(&[("values_skipped", 2)]);
    });
}

/// @relation(MEM-10, scope=function)
#[test]
fn a_message_that_is_not_served_is_counted_and_leaves_the_schemas_name() {
    on_both_libraries(PROGRAM, "messages_that_are_not_served", |report| {
        report.assert_ranges(&[(":schema", 10)]);
        report.assert_health(&[("values_skipped", 10)]);
    });
}

#[test]
fn an_events_scope_counter_time_or_unreadable_category_is_counted() {
    on_both_routes(PROGRAM, "attributes_that_are_not_served", |report| {
        report.assert_ranges(&[(":schema", 6)]);
        report.assert_health(&[("values_skipped", 6)]);
    });
}

#[test]
fn the_last_category_in_the_payloads_splits_the_row() {
    on_both_routes(PROGRAM, "categories", |report| {
        report.assert_ranges(&[(":grab [front]", 1), (":grab [rear]", 1)]);
        report.assert_marks(&[(":grab [front]", 1)]);
        report.assert_clean();
    });
}

/// @relation(DATA-20, scope=function)
#[test]
fn a_batch_has_the_stride_of_its_struct_unless_the_schema_states_one() {
    on_both_routes(PROGRAM, "batches_without_a_size", |report| {
        assert_eq!(report.counter(":single.a").values(), [40.0, 10.0, 40.0, 25.0]);
        for group in ["padded", "dynamic"] {
            assert_eq!(report.counter(&format!(":{group}.a")).values(), [46.0, 46.0, 48.0, 47.0]);
            assert_eq!(report.counter(&format!(":{group}.b")).values(), [10.0, 10.0, 12.0, 11.0]);
        }
        assert_eq!(report.counter(":strided.a").values(), [30.0, 10.0, 30.0, 20.0]);
        report.assert_clean();
    });
}

#[test]
fn where_the_stride_is_uncertain_the_first_sample_is_kept_and_the_rest_counted() {
    on_both_routes(PROGRAM, "uncertain_strides", |report| {
        let rows = [":varying.a", ":uneven.a", ":longer.a"];
        assert_eq!(rows.map(|row| report.counter(row).values()), [[10.0; 4]; 3]);
        // One for each rest, and one for the list.
        report.assert_health(&[("values_skipped", 4)]);
    });
}

#[test]
fn rare_types_have_their_sizes_and_what_cannot_be_read_is_counted() {
    on_both_routes(PROGRAM, "rare_entries", |report| {
        assert_eq!(["PID_UINT64", "INT128"].map(|name| last(report, name, "after")), [2.0; 2]);
        report.assert_ranges(&[(":(unnamed)", 1), (":schema", 2)]);
        report.assert_health(&[("values_skipped", 4), ("bad_arguments", 1)]);
    });
}

#[test]
fn a_payloads_message_and_category_override_the_attributes_but_record_no_range_that_began_while_off()
 {
    on_both_routes(PROGRAM, "payloads_of_attributes", |report| {
        report.assert_ranges(&[(":own", 1), (":payload [front]", 1)]);
    });
}
