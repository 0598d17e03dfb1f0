//! Marks, numeric payloads, and the payload extension.

use rangekeeper_tests::{on_both_libraries, on_both_routes};
use serde_json::json;

const PROGRAM: &str = "payloads.c";

#[test]
fn marks_are_counted_apart_from_ranges() {
    on_both_routes(PROGRAM, "marks", |report| {
        report.assert_marks(&[(":tick", 3), ("camera:tick", 1)]);
        report.assert_ranges(&[(":tick", 1)]);
        assert_eq!(report.mark(":tick").mean, None);
        report.assert_clean();
    });
}

/// @relation(DATA-20, scope=function)
#[test]
fn a_marks_payloads_have_a_last_minimum_maximum_and_mean() {
    on_both_routes(PROGRAM, "mark_values", |report| {
        assert_eq!(report.mark(":depth").values(), [2.0, -6.0, 20.0, 5.0]);
    });
}

/// @relation(DATA-12, scope=function)
#[test]
fn a_message_or_a_value_at_the_pop_or_the_end_overrides_that_of_the_beginning() {
    on_both_libraries(PROGRAM, "said_at_the_end", |report| {
        report.assert_ranges(&[(":popped", 1), (":ended", 1), (":kept", 2), (":outer", 1)]);
        assert_eq!(report.range(":ended").kind, "start_end");
        assert_eq!(report.range(":popped").worst().parent.as_deref(), Some("outer"));
        assert_eq!(report.range(":popped").worst().payload, json!(7));
        assert_eq!(report.range(":kept").worst().payload, json!(42));
        report.assert_clean();
    });
}

#[test]
fn every_numeric_payload_type_keeps_its_value() {
    let payloads = [
        (":u64", json!(u64::MAX)),
        (":i64", json!(i64::MIN)),
        (":f64", json!(-0.1)),
        (":u32", json!(4_000_000_000_u32)),
        (":i32", json!(-7)),
        (":f32", json!(2.5)),
        (":none", json!(null)),
    ];
    on_both_routes(PROGRAM, "payload_types", |report| {
        for (label, payload) in &payloads {
            assert_eq!(&report.range(label).worst().payload, payload, "{label}");
        }
    });
}

#[test]
fn the_worst_instance_in_a_burst_keeps_its_parent_and_payload() {
    on_both_routes(PROGRAM, "worst_instance", |report| {
        let worst = report.range(":match").worst();
        assert_eq!((worst.duration_ns, &worst.payload), (9000, &json!(40_000)));
        assert_eq!(worst.parent.as_deref(), Some("relocalise"));
        assert_eq!(report.range(":track").worst().parent, None);
    });
}

#[test]
fn a_payload_range_is_named_by_its_message_or_else_its_schema() {
    let names = ["inline", "eighteen", "pointer", "handle", "string", "all-reduce"];
    on_both_routes(PROGRAM, "payload_names", |report| {
        report.assert_clean_ranges(&names.map(|name| (format!("nccl:{name}"), 1)));
    });
}

#[test]
fn payload_calls_and_plain_calls_close_each_others_ranges() {
    on_both_routes(PROGRAM, "payload_calls_mix_with_plain_ones", |report| {
        report.assert_ranges(&[(":outer", 1), (":payload", 1), (":flight", 2)]);
        assert_eq!([":outer", ":payload"].map(|label| report.range(label).total_ns), [210, 10]);
        report.assert_marks(&[(":payload", 1)]);
        report.assert_clean();
    });
}

#[test]
fn an_extended_payload_in_the_attributes_is_not_taken_for_a_number() {
    on_both_routes(PROGRAM, "payload_in_attributes", |report| {
        assert_eq!(report.range(":message").worst().payload, json!(null));
        report.assert_clean();
    });
}

/// @relation(MEM-10, FM-2, scope=function)
#[test]
fn short_null_and_unknown_payloads_keep_the_stack_balanced() {
    on_both_libraries(PROGRAM, "unusable_payloads", |report| {
        assert_eq!(report.count(":schema") + report.count(":(unnamed)"), 4, "{report:#?}");
        assert_ne!(report.health["bad_arguments"], 0);
    });
}

#[test]
fn payloads_past_the_eighth_are_counted() {
    on_both_routes(PROGRAM, "many_payloads", |report| {
        report.assert_marks(&[(":many", 2)]);
        report.assert_health(&[("values_skipped", 3)]);
    });
}

#[test]
fn an_event_keeps_one_number_and_counts_the_others() {
    on_both_routes(PROGRAM, "several_values", |report| {
        let last = [":array", ":two", ":open", ":enum"].map(|label| report.mark(label).last);
        assert_eq!(last, [5.0, 6.0, 7.0, 5.0].map(Some));
        report.assert_health(&[("values_skipped", 3)]);
    });
}

/// @relation(MEM-10, scope=function)
#[test]
fn a_payload_that_cannot_be_read_is_counted() {
    on_both_libraries(PROGRAM, "unreadable_values", |report| {
        report.assert_marks(&[(":types", 1), (":short", 1), (":absent", 1)]);
        assert!(report.marks.iter().all(|mark| mark.last.is_none()));
        report.assert_health(&[("values_skipped", 6)]);
    });
}
