//! Periods and streaks are those of a name, and a run may end in order.

use crate::gate::{checks, gate};
use crate::logs::{SECOND, Writer, row, timing};
use crate::supervised::{MS, at, found, incident, incidents, incidents_json, max, rule};
use crate::{among, assert_says, fields, json, report, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Budget, Findings, Instance, alarm, row_kind};
use serde_json::json;

const LOOP: &str = "range = {name = 'plan', max = '10 ms', period = '100 ms'}";

fn periodic() -> Budget {
    Budget { period_ns: 100 * MS, tolerance_ns: 10 * MS, ..max(10) }
}

/// `plan` has started three times, on time. The log is not yet known to be this version's.
fn steady() -> Writer {
    let mut log = Writer::new(1);
    log.rule(rule(1, periodic()), "plan").usual(1, "plan", 3, 1).findings(1, found(1));
    log.record(Record::LifetimePeriods(1, timing(&[100 * MS; 2])));
    log
}

/// Its loop has stopped so long ago.
fn stopped(gap_ms: u64) -> Writer {
    let mut log = steady();
    for _ in 0..gap_ms.div_ceil(1000) {
        log.timeouts().next_window();
    }
    log.findings(1, Findings { missing: 1, overdue_ns: gap_ms * MS, ..found(1) });
    log
}

/// The outcome of the period, and its observed figure.
fn period(log: &[u8], settings: &str, options: &[&str]) -> serde_json::Value {
    let verdict =
        gate(log, &format!("{settings}\n{LOOP}"), &[options, &["-fjson"]].concat()).json();
    fields(&verdict["checks"][1], ["outcome", "observed_ns"])
}

#[test]
fn an_orderly_end_passes_within_shutdown_and_a_longer_gap_is_shown() {
    let orderly = stopped(300).finish();
    assert_eq!(checks(&orderly, LOOP, &[]), ["plan max passed", "plan period passed"]);
    for (gap_ms, settings, outcome, observed_ms) in [
        (1000, "", "passed", 100),
        (1001, "", "failed", 1001),
        (2500, "shutdown = '2.5 s'", "passed", 100),
        (300, "shutdown = '0 s'", "failed", 300),
    ] {
        let expected = json!([outcome, observed_ms * MS]);
        assert_eq!(period(&stopped(gap_ms).finish(), settings, &[]), expected, "{gap_ms}");
    }
    let slow =
        |gap_ms| checks(&stopped(gap_ms).finish(), "range = {name = 'plan', period = '1 s'}", &[]);
    assert_eq!([slow(2200), slow(2201)], [["plan period passed"], ["plan period failed"]]);

    let suggested = among(&[("log", &orderly)], &["gate", "--suggest", "log"]).0.succeeded();
    assert_eq!((gate(&orderly, &suggested.out, &[]).status, &*suggested.err), (Some(0), ""));
}

#[test]
fn only_the_end_of_a_finished_run_is_forgiven() {
    assert_eq!(period(&stopped(300).kill(), "", &[]), json!(["failed", 300 * MS]));
    let ends_later = stopped(300).next_window().finish();
    assert_eq!(
        period(&ends_later, "shutdown = '9 s'", &["--to=@1700000002"]),
        json!(["failed", 300 * MS])
    );
    let unexplained = steady().timeouts().findings(1, Findings { missing: 1, ..found(1) }).finish();
    assert_eq!(period(&unexplained, "", &[]), json!(["failed", null]));
}

#[test]
fn the_end_of_an_earlier_targets_log_is_judged_by_its_windows() {
    let ended = |windows| {
        let mut log = steady();
        for _ in 0..windows {
            log.open(&[], 0).next_window();
        }
        period(&log.findings(1, Findings { missing: 1, ..found(1) }).finish(), "", &[])
    };
    assert_eq!([ended(0), ended(3)], [json!(["passed", 100 * MS]), json!(["failed", 3 * SECOND])]);
}

#[test]
fn a_name_keeps_its_period_across_categories_and_kinds_whatever_its_marks_do() {
    let mut log = steady();
    log.timeouts().text(space::STRING, 1, "night");
    log.describe(row(4, row_kind::MARK), "plan").values(4, &[1, 2]).findings(4, found(1));
    let others = [Row { category: 1, ..row(2, row_kind::PUSH_POP) }, row(3, row_kind::START_END)];
    for other in others {
        log.next_window().open(&[], 0).next_window();
        log.describe(other, "plan").samples(other.row, &[MS; 2]);
        let periods = Record::LifetimePeriods(other.row, timing(&[90 * MS, 110 * MS]));
        log.findings(other.row, found(1)).record(periods);
    }
    let log = log.finish();
    let expected = ["plan max passed", "plan period passed", "plan max passed", "plan max passed"];
    assert_eq!(checks(&log, LOOP, &[]), expected);
    let table = "\
Period  period    mean  shortest  longest   jitter  late  missing
─────────────────────────────────────────────────────────────────
plan    100 ms  100 ms   90.0 ms   110 ms  8.94 ms     0        0

";
    assert_says(&report(&log, &[]).out, &[table]);
}

#[test]
fn a_streak_runs_across_categories() {
    let mut log = Writer::new(1);
    log.text(space::STRING, 1, "night").usual(1, "plan", 2, 11);
    log.describe(Row { category: 1, ..row(2, row_kind::PUSH_POP) }, "plan").samples(2, &[11 * MS]);
    let toml = "range = {name = 'plan', max = '10 ms', tolerate = '2 of 10'}";
    assert_eq!(checks(&log.finish(), toml, &[]), ["plan tolerate failed"]);
}

#[test]
fn a_least_period_is_judged_wherever_starts_were_timed() {
    let judged = |log: &[u8], limit| {
        checks(log, &format!("range = {{name = 'plan', min_period = '{limit}'}}"), &[]).concat()
    };
    let incomplete = steady().findings(1, Findings { incomplete: 1, ..found(1) }).finish();
    let unmeasured = |count| Writer::new(1).usual(1, "plan", count, 1).finish();
    for (log, limit, outcome) in [
        (steady().finish(), "100 ms", "passed"),
        (steady().finish(), "100000001 ns", "failed"),
        (incomplete, "100 ms", "undecided"),
        (unmeasured(2), "100 ms", "undecided"),
        (unmeasured(1), "100 ms", "passed"),
    ] {
        assert_eq!(judged(&log, limit), format!("plan min_period {outcome}"));
    }
}

#[test]
fn an_early_start_is_counted_and_explained() {
    let mut log = Writer::new(1);
    log.rule(rule(1, Budget { min_period_ns: 10 * MS, ..Budget::default() }), "plan");
    log.usual(1, "plan", 2, 1).findings(1, Findings { early: 1, ..found(1) });
    log.record(Record::LifetimePeriods(1, timing(&[4 * MS])));
    let gap = Instance { duration_ns: 4 * MS, ..at(7, 100, 0) };
    let log = log.incident(incident(1, alarm::EARLY, gap), &[(1, at(7, 100, 1))]).finish();

    let range = &json(&log, &[])["ranges"][0];
    assert_eq!([&range["early"], &range["budget"]["min_period_ns"]], [1, 10 * MS]);
    let table = unwrapped(&report(&log, &[]).out);
    assert_says(
        &table,
        &["jitter early late missing", "plan - 10 ms 4.00 ms 4.00 ms 4.00 ms - 1 0 0"],
    );
    assert!(!table.contains("Budget"), "{table}");
    assert_says(
        &report(&log, &["-fhtml"]).out,
        &["began sooner than its min_period of 10 ms 1 time."],
    );
    assert_eq!(crate::export::parquet(&log, &[], "early").0, ["1"]);
    let heading =
        "Early: \"plan\" began 4.00 ms after its last start, 6.00 ms short of its least of 10 ms";
    assert_says(&unwrapped(&incidents(&log, &["--alarm=early"]).out), &[heading]);
    let spans = &incidents_json(&log, &[])["incidents"][0]["spans"];
    assert_eq!(crate::column(spans, "is_subject"), json!([false]), "the gap is no instance");
}
