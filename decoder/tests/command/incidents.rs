//! Which incidents are shown, and how their spans are put together.

use crate::formats::{COMMANDING, assert_defused};
use crate::logs::{SECOND, Writer, reversed, row};
use crate::supervised::{MS, at, incident, incidents, incidents_json};
use crate::{assert_says, column, feed, fields, rangekeeper, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Instance, alarm, row_kind};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

fn planner(run: u64) -> Writer {
    let mut log = Writer::new(run);
    log.usual(1, "cycle", 100, 5).usual(2, "search", 100, 2).usual(3, "step", 1000, 1);
    log
}

fn slow_search() -> Vec<u8> {
    let mut log = planner(1);
    log.work(row(4, row_kind::KERNEL), "_Z5scalePfi", 100, &[4 * MS; 100]);
    log.describe(row(5, row_kind::MARK), "blocked").next_frame();
    let own = at(7, 100, 40);
    let mut spans = vec![(2, at(7, 104, 36)), (4, at(7, 102, 4)), (1, own), (5, at(7, 110, 0))];
    spans.extend((0..5).map(|turn| (3, at(9, 100 + 8 * turn, 1))).chain([(3, at(9, 92, 1))]));
    log.incident(Incident { spans: spans.len() as u16, ..incident(1, alarm::OVERRUN, own) }, &[]);
    spans.iter().for_each(|&(row, instance)| _ = log.next_frame().span(1, row, false, instance));
    log.finish()
}

#[test]
fn an_incident_reads_from_what_happened_to_its_culprit() {
    let expected = r#"1. Overrun: "cycle" took 40.0 ms, 30.0 ms over its budget of 10 ms
   2023-11-14 22:13:20.100 UTC, an unnamed program

What ran                     start      took    usual                   timeline
────────────────────────────────────────────────────────────────────────────────
thread 7
└ cycle                          0   40.0 ms  5.00 ms  ━━━━━━━━━━━━━━━━━━━━━━━━━
  ├ GPU: scale             2.00 ms   4.00 ms  4.00 ms  ·═══·····················
  └ search ◀               4.00 ms   36.0 ms  2.00 ms  ···━━━━━━━━━━━━━━━━━━━━━━
    └ blocked (mark)       10.0 ms                     ······•··················
thread 9
└ step ×5, in all 5.00 ms        0  ≤1.00 ms  1.00 ms  •····•····•····•····•····

Cause: not known. The log has no readings of its thread, which take
-lrangekeeper and /proc.
Likely culprit: "search" in "cycle". It took 36.0 ms, and usually takes 2.00 ms.

The log has 1 incident.
Times include waiting and pre-emption. "usual" is the time in that program,
inside the same range.
"#;
    assert_eq!(incidents(&slow_search(), &[]).out, expected);
    let expanded = incidents(&slow_search(), &["--expand"]).out;
    assert_eq!(expanded.matches(" step ").count(), 6, "{expanded}");
}

#[test]
fn repeated_and_reordered_frames_count_once() {
    let log = slow_search();
    let twice = [reversed(&log), log.clone()].concat();
    assert_eq!(incidents_json(&twice, &[]), incidents_json(&log, &[]));
}

#[test]
fn no_line_is_wider_than_the_terminal() {
    for columns in [40, 60, 80, 120] {
        let mut command = rangekeeper(&["incidents"]);
        let out = feed(command.env("COLUMNS", columns.to_string()), &slow_search()).out;
        assert!(out.contains("search") && out.lines().all(|it| it.width() <= columns), "{out}");
    }
}

#[test]
fn late_spans_replace_open_ones_although_their_window_places_times_anew() {
    let (mut log, stall) = (planner(1), incident(1, alarm::STALL, at(7, 900, 12)));
    log.incident(Incident { spans: 2, ..stall }, &[]);
    log.span(1, 1, true, at(7, 900, 12)).span(1, 2, true, at(7, 901, 11)).next_window();
    let again = Incident { instance: at(7, 903, 12), spans: 2, ..stall };
    log.incident(again, &[(2, at(7, 904, 200)), (1, at(7, 903, 202))]);
    let all = incidents_json(&log.finish(), &[]);
    let first = &all["incidents"][0];
    let names = ["name", "depth", "offset_ns", "duration_ns", "is_open", "is_subject"];
    let spans: Vec<_> =
        first["spans"].as_array().unwrap().iter().map(|it| fields(it, names)).collect();
    let expected =
        json!([["cycle", 0, 0, 202 * MS, false, true], ["search", 1, MS, 200 * MS, false, false]]);
    assert_eq!(json!(spans), expected);
    assert_eq!(all["total"], 1);
    assert_eq!(fields(first, ["monotonic_ns", "spans_lost"]), json!([900 * MS, 0]));
}

#[test]
fn ranges_with_the_same_times_nest_by_their_parents() {
    let (own, mut log) = (at(7, 100, 40), planner(1));
    let inside = |parent| Instance { parent, ..own };
    let spans = [(2, inside(3)), (3, inside(1)), (3, at(7, 140, 0))];
    let all = incidents_json(&log.incident(incident(1, alarm::OVERRUN, own), &spans).finish(), &[]);
    let spans = &all["incidents"][0]["spans"];
    assert_eq!(column(spans, "name"), json!(["cycle", "step", "search", "step"]));
    assert_eq!(column(spans, "depth"), json!([0, 1, 2, 0]));
}

#[test]
fn every_way_in_which_spans_are_missing_is_said() {
    let head = incident(1, alarm::OVERRUN, at(7, 100, 40));
    let head = Incident { spans: 3, left_out: 1200, is_complete: false, ..head };
    let out = unwrapped(&incidents(&planner(1).incident(head, &[]).finish(), &[]).out);
    assert_says(&out, &["the shortest 1,200 spans", "3 spans that did not reach", "were tallied"]);
}

#[test]
fn filters_order_and_limit_choose_incidents_and_the_rest_are_counted() {
    let mut log = planner(1);
    let kinds = [alarm::UNDERRUN, alarm::OVERRUN, alarm::TRIGGER, alarm::LATE, alarm::OVERRUN];
    for ((kind, duration_ms), number) in kinds.into_iter().zip([1, 20, 0, 50, 30]).zip(1..) {
        let head = incident(number, kind, at(7, u64::from(number) * 1000, duration_ms));
        log.incident(Incident { row: if number == 5 { 2 } else { 1 }, ..head }, &[]);
    }
    let log = log.finish();
    let numbers = |options: &[&str]| column(&incidents_json(&log, options)["incidents"], "number");
    assert_eq!(numbers(&[]), json!([4, 5, 2, 3, 1]));
    assert_eq!(numbers(&["--sort=time", "-n2"]), json!([1, 2]));
    assert_eq!(numbers(&["--sort=latest", "-n2"]), json!([5, 4]));
    assert_eq!(numbers(&["--name=cy*", "--alarm=overrun", "--alarm=trigger"]), json!([2, 3]));
    let out = unwrapped(&incidents(&log, &["-n1"]).out);
    assert_says(&out, &["1 of 5 incidents. Past --limit: 2 overruns, 1 underrun, 1 trigger."]);
    assert_eq!(incidents(&log, &["--name=x"]).err, "rangekeeper: --name 'x' matches nothing\n");
}

#[test]
fn the_worst_of_a_log_too_long_for_memory_is_whole() {
    let mut log = planner(1);
    for number in 1..=2000 {
        let own = at(7, u64::from(number) * 1000, if number == 777 { 90 } else { 60 });
        let spans: Vec<_> =
            (0..50).map(|turn| (3, at(7, u64::from(number) * 1000 + turn, 1))).collect();
        log.incident(incident(number, alarm::OVERRUN, own), &spans).next_window();
    }
    let all = incidents_json(&log.finish(), &["-n1"]);
    assert_eq!(fields(&all, ["total", "left_out"]), json!([2000, { "overrun": 1999 }]));
    assert_eq!(all["incidents"][0]["number"], 777);
    assert_eq!(all["incidents"][0]["spans"].as_array().unwrap().len(), 51);
}

#[test]
fn other_processes_overlap_by_monotonic_time_in_one_boot_and_else_by_wall_time() {
    let process = |run, boot, wall_ahead_ns: u64, start_ms| {
        let mut log = Writer::new(run);
        log.header.wall_ns += wall_ahead_ns;
        log.text(space::FACT, fact::BOOT_ID, boot).usual(1, "cycle", 1, 5);
        let duration_ms = if run == 1 { 100 } else { 20 };
        log.incident(incident(1, alarm::OVERRUN, at(7, start_ms, duration_ms)), &[]).finish()
    };
    let log = [
        process(1, "a", 0, 5000),
        process(2, "a", 60 * SECOND, 5090),
        process(3, "a", 0, 5101),
        process(4, "b", 4 * SECOND, 990),
        process(5, "b", 4 * SECOND, 5000),
    ];
    let others = &incidents_json(&log.concat(), &["-n1"])["incidents"][0]["overlapping"];
    assert_eq!(column(others, "run"), json!(["0000000000000004", "0000000000000002"]));
    assert_eq!(column(others, "compared_by"), json!(["wall", "monotonic"]));
    let out = unwrapped(&incidents(&log.concat(), &["-n1"]).out);
    assert!(out.contains("from 10.0 ms earlier by the wall clock. Overrun"), "{out}");
}

#[test]
fn a_name_cannot_command_a_terminal() {
    let (name, mut log) = (COMMANDING, Writer::new(1));
    log.usual(1, name, 9, 1).usual(2, name, 9, 1).text(space::STRING, 1, name);
    let own = Instance { thread_name: 1, ..at(7, 100, 40) };
    log.text(space::FACT, fact::EXECUTABLE, name).open(&[(1, own)], 0);
    let log = log.incident(incident(1, alarm::OVERRUN, own), &[(2, at(7, 101, 38))]).kill();
    for format in ["-ftable", "-fjson"] {
        assert_defused(&incidents(&log, &[format]).out);
    }
}

#[test]
fn a_log_without_incidents_says_whether_it_had_a_budget() {
    assert_says(&unwrapped(&incidents(&planner(1).finish(), &[]).out), &["it has no budget"]);
}

#[test]
fn incidents_outside_the_chosen_time_or_runs_are_counted() {
    let mut log = planner(1);
    (1..=3).for_each(|number| {
        _ = log.incident(incident(number, alarm::OVERRUN, at(7, 100, 40)), &[]).next_window()
    });
    let log = [log.open(&[], 0).finish(), planner(2).finish()].concat();
    for (choice, said, outside) in [
        (
            "--from=@1700000003.5",
            "No incident is in the chosen time. The log has 3 incidents outside that.",
            3,
        ),
        (
            "--from=@1800000000",
            "No incident is in the chosen time. The log has 3 incidents outside that.",
            3,
        ),
        ("--from=@1700000002.5", "Shown: 1 of 3 incidents. Outside the chosen time: 2.", 2),
        (
            "--run=0000000000000002",
            "No incident is in the chosen runs. The log has 3 incidents outside that.",
            3,
        ),
    ] {
        assert_says(&unwrapped(&incidents(&log, &[choice]).out), &[said]);
        assert_eq!(
            fields(&incidents_json(&log, &[choice]), ["total", "outside"]),
            json!([3, outside])
        );
    }
}
