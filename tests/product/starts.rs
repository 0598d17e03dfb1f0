//! Start/end ranges.

use rangekeeper_tests::{LOG, on_both_libraries, on_both_routes, parsed, scenario, sorted};
use serde_json::{Value, json};

const PROGRAM: &str = "starts.c";

/// @relation(DATA-16, scope=function)
#[test]
fn every_form_of_start_shares_a_row_that_pushes_do_not() {
    on_both_libraries(PROGRAM, "every_form", |report| {
        let rows = sorted(report.ranges.iter().map(|row| (&*row.kind, &*row.name, row.count)));
        assert_eq!(rows, [("push_pop", "work", 1), ("start_end", "work", 4)]);
        report.assert_clean();
    });
}

/// @relation(DATA-16, scope=function)
#[test]
fn an_end_on_any_thread_in_any_order_and_domain_counts_under_the_start() {
    on_both_libraries(PROGRAM, "across_threads", |report| {
        report.assert_ranges(&[("camera:first", 1), ("camera:second", 1), (":third", 1)]);
        let totals = ["camera:first", "camera:second", ":third"].map(|l| report.range(l).total_ns);
        assert_eq!(totals, [210, 10, 3210]);
        report.assert_clean();
    });
}

/// @relation(DATA-15, scope=function)
#[test]
fn an_end_of_zero_of_an_invented_id_or_twice_is_counted_and_closes_nothing() {
    on_both_libraries(PROGRAM, "zero_invented_and_repeated_ids", |report| {
        report.assert_ranges(&[(":open", 1), (":once", 1)]);
        assert_eq!(report.range(":open").total_ns, 500);
        report.assert_health(&[("unmatched_ends", 4)]);
    });
}

/// @relation(DATA-15, FM-13, scope=function)
#[test]
fn a_stale_id_never_closes_a_later_range() {
    on_both_libraries(PROGRAM, "stale_id", |report| {
        assert_eq!(report.range(":live").exact(), [20_000, 100_000, 5, 5]);
        report.assert_health(&[("unmatched_ends", 20_000)]);
    });
}

/// @relation(DATA-17, scope=function)
#[test]
fn balanced_ranges_are_measured_beside_a_start_leaked_every_cycle() {
    on_both_routes(PROGRAM, "leaked_starts", |report| {
        assert_eq!(report.range(":balanced").exact(), [20_000, 1_400_000, 70, 70]);
        let open = report.health["open_at_end"];
        assert!(open <= 4096, "{open}");
        report.assert_health(&[("starts_evicted", 20_000 - open), ("open_at_end", open)]);
    });
}

#[test]
fn ending_an_evicted_start_is_an_unmatched_end() {
    on_both_routes(PROGRAM, "end_of_evicted_start", |report| {
        assert_eq!(report.count(":leak"), 0);
        assert_eq!(report.health["unmatched_ends"], 1);
    });
}

#[test]
fn as_many_ranges_as_the_limit_says_can_be_open() {
    on_both_routes(PROGRAM, "full_table", |report| {
        report.assert_clean_ranges(&[(":request", 4096)]);
    });
}

/// @relation(DATA-16, scope=function)
#[test]
fn threads_that_end_the_same_range_make_one_sample() {
    on_both_libraries(PROGRAM, "racing_ends", |report| {
        report.assert_ranges(&[(":contested", 1000)]);
        report.assert_health(&[("unmatched_ends", 3000)]);
    });
}

/// @relation(DATA-31, scope=function)
#[test]
fn ranges_that_nest_have_self_time_parents_and_places_in_an_incident_and_among_the_open() {
    let budget = "range = {name = 'entity', max = '20 ms'}";
    let run = scenario(PROGRAM, "scopes").configured(budget).succeed();
    let report = run.report();
    let self_ms =
        [":entity", ":codelet", ":compute"].map(|it| report.range(it).self_ns / 1_000_000);
    assert_eq!(self_ms, [20, 19 * 3 + 30, 40]);
    let parents = [":codelet", ":compute"].map(|it| report.range(it).worst().parent.as_deref());
    assert_eq!(parents, [Some("entity"), Some("codelet")]);

    let parsed = |command| parsed(command, run.path(LOG));
    let depths = |all: &Value| {
        let is_inside = |it: &&Value| it["offset_ns"].as_i64().unwrap_or(0) >= 0;
        let own = all.as_array().unwrap().iter().filter(is_inside);
        Value::from_iter(own.take(3).map(|it| json!([it["name"], it["depth"]])))
    };
    let incident = &parsed("incidents")["incidents"][0];
    assert_eq!(depths(&incident["spans"]), json!([["entity", 0], ["codelet", 1], ["compute", 2]]));
    assert_eq!(incident["culprit"]["name"], "codelet");
    assert_eq!(depths(&parsed("report")["open"]), json!([["entity", 0], ["codelet", 1]]));
}

#[test]
fn a_range_that_is_handed_to_another_thread_never_ends_before_it_began() {
    let report = scenario(PROGRAM, "handed_over").succeed().report();
    report.assert_clean_ranges(&[(":handed over", 2_000_000)]);
}
