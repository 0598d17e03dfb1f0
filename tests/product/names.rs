//! Names, domains, registered strings and categories.

use rangekeeper_tests::{Range, on_both_libraries, on_both_routes, sorted};

const PROGRAM: &str = "names.c";

/// The scenario gives these rows, and nothing is counted against it.
#[track_caller]
fn assert_rows(scenario: &str, rows: &[(impl AsRef<str>, u64)]) {
    on_both_libraries(PROGRAM, scenario, |report| report.assert_clean_ranges(rows));
}

/// @relation(DATA-12, scope=function)
#[test]
fn narrow_wide_and_registered_text_share_one_handle_and_one_row() {
    assert_rows("created_twice", &[("Größe:路径 🚗", 3)]);
}

#[test]
fn registering_a_string_for_every_range_fills_no_table() {
    assert_rows("registered_for_every_range", &[("python:call", 10_000)]);
}

#[test]
fn a_destroyed_domain_keeps_its_rows_and_can_be_created_again() {
    assert_rows("destroyed_domain", &[("plugin:work", 100)]);
}

/// @relation(MEM-7, FM-1, scope=function)
#[test]
fn the_text_in_a_reused_buffer_at_the_call_counts() {
    assert_rows("reused_buffer", &[(":plan", 20), (":planner", 20), (":pla", 20), (":plot", 20)]);
}

/// @relation(MEM-7, FM-1, scope=function)
#[test]
fn a_name_is_not_read_after_its_call() {
    assert_rows("freed_buffer", &[(":gone", 1), ("gone:gone", 1)]);
}

#[test]
fn a_long_name_is_cut_on_a_character_boundary_flagged_and_told_apart_by_the_rest() {
    on_both_routes(PROGRAM, "long_names", |report| {
        let kept =
            |row: &Range| (row.name.split('~').next().unwrap().to_owned(), row.cut, row.count);
        let rows = sorted(report.ranges.iter().map(kept));
        let expected = [("a", 255), ("b", 193), ("b", 193), ("é", 96), ("🚗", 48)];
        assert_eq!(rows, expected.map(|(text, times)| (text.repeat(times), text != "a", 1)));
        report.assert_health(&[("names_cut", 4)]);
    });
}

#[test]
fn a_name_with_invalid_characters_is_kept_as_text() {
    assert_rows("invalid_text", &[(r":caf\xe9", 1), (":w\u{fffd}\u{fffd}", 1)]);
}

/// @relation(DATA-12, scope=function)
#[test]
fn one_message_has_a_row_in_each_named_category() {
    let rows = [
        ("holoscan:compute [source]", 1),
        ("holoscan:compute [sink]", 2),
        (":compute [narrow]", 3),
        (":compute [wide]", 4),
    ];
    assert_rows("named_categories", &rows);
}

#[test]
fn unnamed_categories_do_not_split_a_row() {
    assert_rows("unnamed_categories", &[(":compute", 2000)]);
}

#[test]
fn a_null_name_leaves_a_category_unnamed() {
    on_both_routes(PROGRAM, "null_category_name", |report| {
        report.assert_ranges(&[(":compute", 1)]);
        report.assert_health(&[("bad_arguments", 1)]);
    });
}

#[test]
fn a_category_splits_a_row_from_the_moment_it_is_named() {
    assert_rows("category_named_late", &[(":compute", 2), (":compute [late]", 3)]);
}

#[test]
fn the_name_is_kept_despite_zero_size_or_garbage_in_unused_fields() {
    on_both_routes(PROGRAM, "sloppy_attributes", |report| {
        report.assert_ranges(&[(":zero size", 1), (":garbage", 1)]);
    });
}

#[test]
fn an_event_without_a_message_is_unnamed_and_no_misuse() {
    assert_rows("no_message", &[(":(unnamed)", 1)]);
}

/// @relation(MEM-8, FM-2, scope=function)
#[test]
fn null_pointers_and_unknown_types_or_handles_are_unnamed_and_counted() {
    on_both_libraries(PROGRAM, "invalid_messages", |report| {
        report.assert_ranges(&[(":(unnamed)", 7)]);
        report.assert_health(&[("bad_arguments", 7)]);
    });
}

/// @relation(MEM-8, scope=function)
#[test]
fn an_unknown_domain_handle_keeps_the_name_and_is_counted() {
    on_both_libraries(PROGRAM, "unknown_domain", |report| {
        report.assert_ranges(&[("(other):kept", 1)]);
        assert_ne!(report.health["bad_arguments"], 0);
    });
}

#[test]
fn a_thread_may_go_by_its_pthread_handle_and_a_wide_buffer_be_reused() {
    on_both_routes(PROGRAM, "older_habits", |report| {
        report.assert_ranges(&[(":Straße", 2), (":straße", 1)]);
        assert_eq!(report.range(":Straße").worst().thread_name.as_deref(), Some("by its handle"));
    });
}

#[test]
fn a_wide_buffer_that_grows_past_the_limit_is_another_name() {
    on_both_routes(PROGRAM, "wide_buffer_that_grows", |report| {
        assert_eq!(Vec::from_iter(report.marks.iter().map(|row| row.count)), [1, 1]);
    });
}
