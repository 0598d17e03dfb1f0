//! What the figures of an intact log come to.

use crate::logs::{self, BOOT, SECOND, Writer, row, timing};
use crate::{column, findings, json, unsupervised};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Instance, Timing, Value, Values, row_kind};
use serde_json::json;

#[test]
fn a_range_has_the_statistics_of_all_its_windows() {
    let mut log = Writer::new(1);
    log.range(1, "plan").samples(1, &[2, 4]).next_window().samples(1, &[6]);
    let report = json(&log.finish(), &[]);
    let expected = unsupervised(json!({
        "kind": "push_pop", "domain": "", "category": "", "name": "plan", "cut": false,
        "count": 3, "total_ns": 12, "self_ns": 12, "mean_ns": 4.0, "stddev_ns": 2.0,
        "min_ns": 2, "max_ns": 6, "p50_ns": 4, "p90_ns": 6, "p99_ns": 6,
        "percentile_samples": 3, "saturated": false,
        "gpu_launches": 0, "gpu_timed_launches": 0, "gpu_ns": 0, "worst": null, "drift": null,
    }));
    assert_eq!(report["ranges"], json!([expected]));
    assert_eq!(findings(&report), json!({}));
}

#[test]
fn a_small_spread_survives_a_large_mean() {
    let hour = 3600 * SECOND;
    let log = Writer::new(1).range(1, "trip").samples(1, &[hour - 1, hour, hour + 1]).finish();
    assert_eq!(json(&log, &[])["ranges"][0]["stddev_ns"], 1.0);
}

#[test]
fn the_worst_instance_is_the_longest_and_has_its_wall_time() {
    let payload = Value::Signed(-3);
    let long = Instance { thread: 7, thread_name: 1, parent: 2, payload, ..Instance::default() };
    let long = Instance { start_ns: 5, duration_ns: 90, ..long };
    let mut log = Writer::new(1);
    log.range(1, "plan").range(2, "still open").text(space::STRING, 1, "planner");
    log.samples(1, &[90]).record(Record::Worst(1, long)).next_window();
    log.samples(1, &[10]).record(Record::Worst(1, Instance { duration_ns: 10, ..long }));
    let expected = json!([{
        "duration_ns": 90, "run": "0000000000000001", "monotonic_ns": 5, "wall_ns": BOOT + 5,
        "thread": 7, "thread_name": "planner", "parent": "still open", "payload": -3, "id": null,
        "time_base_ns": null,
    }]);
    assert_eq!(column(&json(&log.finish(), &[])["ranges"], "worst"), expected);
}

#[test]
fn runs_merge_by_name_whatever_their_ids_and_precisions() {
    let mut coarse = Writer::new(2);
    coarse.precision = 2;
    let coarse = coarse.range(9, "plan").samples(9, &[1030, 1040, 5000]).finish();
    let log = [logs::single(1, "plan", 20), coarse].concat();
    let merged = &json(&log, &[])["ranges"];
    assert_eq!(column(merged, "total_ns"), json!([7090]));
    // At precision 2, the bucket of 1030 is 1024 to 1279.
    assert_eq!(merged[0]["p50_ns"], 1151);

    let apart = &json(&log, &["--split"])["ranges"];
    assert_eq!(column(apart, "total_ns"), json!([7070, 20]));
    assert_eq!(column(apart, "run"), json!(["0000000000000002", "0000000000000001"]));
}

#[test]
fn names_are_joined_from_slices_and_differ_by_their_bytes() {
    let long = "x".repeat(255);
    let log = [(1, long.as_bytes(), 3), (2, b"a\xff", 2), (3, br"a\xff", 1)];
    let report = json(&log.map(|(run, name, ns)| logs::single(run, name, ns)).concat(), &[]);
    assert_eq!(column(&report["ranges"], "name"), json!([long, r"a\xff", r"a\xff"]));
    assert_eq!(column(&report["ranges"], "cut"), json!([true, false, false]));
}

#[test]
fn percentiles_say_how_many_samples_they_rest_on() {
    let mut log = Writer::new(1);
    log.range(1, "some").samples(1, &[9]).sums(1, Timing { tallied: 3, ..timing(&[9; 3]) });
    log.range(2, "none").sums(2, Timing { tallied: 1, ..timing(&[5]) });
    let ranges = &json(&log.finish(), &[])["ranges"];
    assert_eq!(column(ranges, "count"), json!([4, 1]));
    assert_eq!(column(ranges, "percentile_samples"), json!([1, 0]));
    assert_eq!(column(ranges, "p99_ns"), json!([9, null]));
}

#[test]
fn a_sum_that_overflows_in_a_merge_is_flagged() {
    let log = [1, 2].map(|run| logs::single(run, "ages", 1 << 63)).concat();
    let range = &json(&log, &[])["ranges"][0];
    assert_eq!((&range["total_ns"], &range["saturated"]), (&json!(u64::MAX), &json!(true)));
    assert_eq!(range["mean_ns"], json!(null));
}

#[test]
fn marks_counters_and_the_run_are_described() {
    let report = json(&logs::robot(), &[]);
    let figures = |row: &serde_json::Value| {
        json!(["name", "count", "last", "min", "max", "mean"].map(|field| &row[field]))
    };
    assert_eq!(figures(&report["marks"][0]), json!(["brake", 1200, null, null, null, null]));
    assert_eq!(figures(&report["counters"][0]), json!(["speed", 3, 20.5, 19.0, 23.5, 21.0]));
    let mut run = report["runs"][0].as_object().unwrap().clone();
    run.remove("health");
    let expected = json!({
        "id": "0000000000000abc", "process_id": 42, "executable": "/opt/robot", "build_id": null,
        "boot_id": null, "clock": "cycle_counter", "ticks_per_second": 2_500_000_000_u64,
        "labels": { "unit": "7" }, "frames": 1, "windows": 1, "first_window": 0, "lost_windows": 0, "covered_ns": SECOND,
        "from_wall_ns": BOOT, "to_wall_ns": BOOT + SECOND, "longest_poll_gap_ns": 7,
        "end": "finished", "ending": null, "from_time_base_ns": null, "to_time_base_ns": null,
        "configuration": null, "timeouts": null, "degraded": [], "incidents": 0, "open_unlisted": 0,
    });
    assert_eq!(json!(run), expected);
}

#[test]
fn an_integer_counter_keeps_every_digit() {
    let big = Value::Unsigned(u64::MAX - 1);
    let values = Values { count: 1, valued: 1, last: big, min: big, max: big, ..Values::EMPTY };
    let mut log = Writer::new(1);
    log.describe(row(1, row_kind::COUNTER), "bytes").record(Record::LifetimeValues(1, values));
    assert_eq!(json(&log.finish(), &[])["counters"][0]["last"], u64::MAX - 1);
}

#[test]
fn a_health_counter_is_its_greatest_value_summed_over_runs() {
    let health = |number, value| Record::Health(Counter { number, value });
    let first = Writer::new(1).record(health(3, 2)).next_window().record(health(3, 5)).finish();
    let second = Writer::new(2).record(health(3, 10)).record(health(999, 1)).finish();
    let report = json(&[first, second].concat(), &[]);
    assert_eq!(findings(&report), json!({ "unmatched_pops": 15, "counter_999": 1 }));
}

#[test]
fn every_health_counter_has_a_name_that_the_manual_explains() {
    let mut log = Writer::new(1);
    for number in 1..=rangekeeper_core::model::Health::LAST {
        log.record(Record::Health(Counter { number, value: 1 }));
    }
    let manual = include_str!("../../../docs/health.md");
    for name in json(&log.finish(), &[])["health"].as_object().unwrap().keys() {
        assert!(manual.contains(&format!("| `{name}` |")), "{name} is not in the manual");
    }
}
