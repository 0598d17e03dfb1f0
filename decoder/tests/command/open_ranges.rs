//! Where a log that just stops says the program was.

use crate::logs::{Writer, reversed, row};
use crate::supervised::{at, found, incidents, max, rule};
use crate::{column, json, report};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Instance, row_kind};
use serde_json::json;

fn hung() -> Writer {
    let mut log = Writer::new(1);
    log.range(1, "cycle").range(2, "lock").range(3, "step").text(space::STRING, 1, "planner");
    log.describe(row(4, row_kind::START_END), "upload").open(&[(3, at(9, 900, 100))], 0);
    let named = |instance| Instance { thread_name: 1, ..instance };
    log.next_window().record(Record::Open(3, at(5, 1990, 10))).next_frame();
    let open = [(4, at(7, 0, 2000)), (2, named(at(7, 1200, 800))), (1, named(at(7, 1100, 900)))];
    log.open(&open, 40);
    log
}

#[test]
fn the_last_windows_ranges_are_nested_by_thread_and_start() {
    let expected = "\
Open when the log ended  open for
─────────────────────────────────
thread planner
  cycle                    900 ms
    lock                   800 ms
thread 5
  step                    10.0 ms
start/end ranges
  upload                   2.00 s
and 39 more
";
    let log = hung().kill();
    for log in [log.repeat(2), reversed(&log)] {
        for out in [report(&log, &[]).out, incidents(&log, &[]).out] {
            assert!(out.contains(expected), "{out}");
        }
        assert_eq!(column(&json(&log, &[])["open"], "depth"), json!([0, 1, 0, 0]));
        assert!(report(&log, &["-fcsv"]).err.contains("43 ranges open"));
    }
}

#[test]
fn a_window_that_the_kill_cut_short_does_not_replace_a_whole_one() {
    let log = hung().next_window().record(Record::Open(3, at(5, 2990, 10))).kill();
    let names = column(&json(&log, &[])["open"], "name");
    assert_eq!(names, json!(["cycle", "lock", "step", "upload"]));
}

#[test]
fn a_thread_past_its_budget_comes_first_and_shows_also_without_an_incident() {
    let log = hung().rule(rule(1, max(5)), "step").findings(3, found(1)).finish();
    assert_eq!(json(&log, &[])["open"][0]["name"], "step");
    assert!(incidents(&log, &[]).out.contains("Open when the log ended"));
}

#[test]
fn what_has_ended_since_is_not_listed() {
    let log = hung().next_window().open(&[], 0).finish();
    assert_eq!(json(&log, &[])["open"], json!([]));
}
