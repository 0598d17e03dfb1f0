//! Which stage an incident is put down to. "cycle" usually takes 8 ms, of a budget of 10 ms.

use crate::logs::{Writer, row};
use crate::supervised::{MS, at, incident, incidents, incidents_json};
use crate::{fields, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Instance, alarm, row_kind};
use serde_json::{Value, json};

const CYCLE: u16 = 1;
const SENSE: u16 = 2;
const SEARCH: u16 = 3;
const EXPAND: u16 = 4;
const REPLAN: u16 = 5;
const SAVE: u16 = 6;
const GEMM: u16 = 7;
const LATENCY: u16 = 8;

fn robot() -> Writer {
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 100, 8).usual(SENSE, "sense", 100, 5).usual(SEARCH, "search", 100, 3);
    log.usual(EXPAND, "expand", 200, 1).usual(REPLAN, "replan", 2, 30).usual(SAVE, "save", 100, 2);
    log.work(row(GEMM, row_kind::KERNEL), "gemm", 100, &[MS; 100]);
    log.describe(row(LATENCY, row_kind::START_END), "latency").samples(LATENCY, &[9 * MS; 100]);
    log
}

/// The culprit's name and reason, and the words for people.
fn judge(log: &[u8]) -> (Value, String) {
    let culprit = &incidents_json(log, &[])["incidents"][0]["culprit"];
    let named = if culprit.is_null() { Value::Null } else { fields(culprit, ["name", "why"]) };
    (named, unwrapped(&incidents(log, &[]).out))
}

#[track_caller]
fn assert_verdict(head: Incident, spans: &[(u16, Instance)], culprit: Value, words: &str) {
    let (named, out) = judge(&robot().incident(head, spans).finish());
    assert_eq!(named, culprit, "{out}");
    assert!(out.contains(words), "{out}");
}

fn overrun(duration_ms: u64) -> Incident {
    incident(1, alarm::OVERRUN, at(7, 100, duration_ms))
}

#[test]
fn it_is_the_stage_that_grew_and_not_the_longest() {
    let spans = [(SENSE, at(7, 100, 5)), (SEARCH, at(7, 105, 3)), (SAVE, at(7, 108, 4))];
    let words = "\"save\" in \"cycle\". It took 4.00 ms, and usually takes 2.00 ms.";
    assert_verdict(overrun(12), &spans, json!(["save", "slow"]), words);
}

#[test]
fn a_stage_that_seldom_runs_is_the_culprit_at_its_usual_time() {
    let spans = [(SEARCH, at(7, 105, 33)), (REPLAN, at(7, 106, 30))];
    assert_verdict(overrun(38), &spans, json!(["replan", "rare"]), "seldom runs");
}

#[test]
fn many_ordinary_instances_are_one_culprit_and_one_slow_among_them_is_itself() {
    let mut spans: Vec<_> = (0..30).map(|turn| (EXPAND, at(7, 105 + turn, 1))).collect();
    spans.push((SEARCH, at(7, 105, 31)));
    let words = "It ran 30 times for 30.0 ms in all, and usually runs 2 times.";
    assert_verdict(overrun(36), &spans, json!(["expand", "repeated"]), words);
    let line = "expand ×30, in all 30.0 ms ◀";
    assert_verdict(overrun(36), &spans, json!(["expand", "repeated"]), line);

    let spans = [(SEARCH, at(7, 105, 31)), (EXPAND, at(7, 105, 1)), (EXPAND, at(7, 106, 29))];
    assert_verdict(overrun(36), &spans, json!(["expand", "slow"]), "It took 29.0 ms");
}

#[test]
fn time_outside_the_stages_is_put_down_to_none_of_them() {
    let spans = [(SENSE, at(7, 100, 6)), (SEARCH, at(7, 136, 3))];
    assert_verdict(overrun(40), &spans, Value::Null, "\"cycle\" itself");
}

#[test]
fn what_was_slow_elsewhere_is_named_beside_the_culprit() {
    let wait = (SENSE, at(7, 101, 36));
    let words = "Meanwhile on thread 9: \"save\". It took 35.0 ms";
    assert_verdict(overrun(40), &[wait, (SAVE, at(9, 99, 35))], json!(["sense", "slow"]), words);
    let words = "Meanwhile on the GPU: \"gemm\"";
    assert_verdict(overrun(40), &[wait, (GEMM, at(7, 100, 30))], json!(["sense", "slow"]), words);
}

#[test]
fn a_range_that_is_always_too_slow_is_called_no_outlier() {
    let head = Incident { limit_ns: 4 * MS, ..overrun(8) };
    let words = "no outlier: \"cycle\" usually takes 8.00 ms. Its largest part is \"sense\"";
    assert_verdict(head, &[(SENSE, at(7, 100, 5))], json!(["sense", "largest"]), words);
}

#[test]
fn a_start_end_range_is_explained_by_any_thread() {
    let spans = [(CYCLE, at(9, 101, 38)), (SEARCH, at(9, 106, 33))];
    let head = Incident { row: LATENCY, ..overrun(40) };
    assert_verdict(head, &spans, json!(["search", "slow"]), "on thread 9");
}

#[test]
fn a_late_start_is_explained_by_what_kept_its_thread() {
    let late = incident(1, alarm::LATE, at(7, 100, 50));
    let spans = [(CYCLE, at(7, 100, 8)), (SAVE, at(7, 108, 42))];
    assert_verdict(late, &spans, json!(["save", "slow"]), "began 50.0 ms after its last start");
    assert_verdict(late, &spans[..1], Value::Null, "No range on its thread explains the gap");
}

#[test]
fn an_underrun_is_explained_by_the_stage_that_shrank() {
    let head = Incident { limit_ns: 6 * MS, ..incident(1, alarm::UNDERRUN, at(7, 100, 4)) };
    let spans = [(SENSE, at(7, 100, 1)), (SEARCH, at(7, 101, 3))];
    assert_verdict(head, &spans, json!(["sense", "short"]), "2.00 ms under");
}

#[test]
fn a_trigger_names_only_what_was_far_from_usual() {
    let head = Incident { row: 9, ..incident(1, alarm::TRIGGER, at(7, 300, 0)) };
    assert_verdict(head, &[(CYCLE, at(7, 150, 9))], Value::Null, "Nothing took much longer");
    assert_verdict(head, &[(SAVE, at(9, 150, 20))], json!(["save", "slow"]), "Trigger");
}

#[test]
fn a_hang_is_where_the_log_ended_and_comes_before_any_overrun() {
    let mut log = robot();
    log.incident(Incident { spans: 1, ..incident(1, alarm::STALL, at(7, 900, 11)) }, &[]);
    log.span(1, SENSE, true, at(7, 900, 11)).next_window();
    log.incident(incident(2, alarm::OVERRUN, at(9, 1000, 9000)), &[]);
    let open = [(CYCLE, at(7, 901, 4000)), (SEARCH, at(7, 951, 3950)), (EXPAND, at(7, 4900, 1))];
    let (named, out) = judge(&log.open(&open, 0).kill());
    assert_eq!(named, json!(["search", "hung"]));
    assert!(out.contains("still open when the log ended, after 3.95 s"), "{out}");
}
