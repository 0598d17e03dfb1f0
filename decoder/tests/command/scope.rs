//! Choosing and grouping runs, and spans of time.

use crate::logs::{FRAME, SECOND, Writer};
use crate::supervised::{at, found, incident, max, rule};
use crate::{assert_says, column, feed, fields, findings, json, rangekeeper, report, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Findings, alarm};
use serde_json::{Value, json};

/// Ten windows of a frame each. In window `w`, `plan` takes 2^w ms, but in the first a whole second.
fn drive() -> Vec<u8> {
    let mut log = Writer::new(1);
    log.range(1, "plan").rule(rule(1, max(100)), "plan");
    let mut lifetime = found(1);
    for window in 0..10 {
        let millis = if window == 0 { 1000 } else { 1 << window };
        log.record(Record::Run(Run::default())).samples(1, &[millis * 1_000_000]);
        log.record(Record::Worst(1, at(7, window * 1000, millis)));
        // As the rotation repeats the run's worst.
        log.record(Record::Worst(1, at(7, 0, 1000)));
        if millis > 100 {
            lifetime.overruns += 1;
            log.record(Record::WindowFindings(1, Findings { overruns: 1, ..found(1) }));
            let (number, instance) = (lifetime.overruns as u32, at(7, window * 1000, millis));
            log.record(Record::Incident(incident(number, alarm::OVERRUN, instance)));
        }
        log.record(Record::LifetimeFindings(1, lifetime));
        log.record(Record::Health(Counter { number: 3, value: 10 * (window + 1) }));
        if window < 9 {
            log.next_window();
        }
    }
    log.finish()
}

fn total_ms(report: &Value) -> u64 {
    report["ranges"][0]["total_ns"].as_u64().unwrap() / 1_000_000
}

#[test]
fn a_span_has_the_figures_of_its_windows_alone() {
    let report = json(&drive(), &["--from=2s", "--to=5s"]);
    let row = &report["ranges"][0];
    let names = ["count", "total_ns", "max_ns", "percentile_samples", "misses"];
    assert_eq!(fields(row, names), json!([3, 28_000_000, 16_000_000, 3, 0]));
    assert_eq!(row["worst"]["monotonic_ns"], 4 * SECOND);
    assert_eq!(findings(&report), json!({ "unmatched_pops": 30 }));
    assert_eq!(fields(&report["runs"][0], ["covered_ns", "first_window"]), json!([3 * SECOND, 2]));
    assert_eq!(json(&drive(), &["--from=6s"])["ranges"][0]["misses"], 3);
}

#[test]
fn a_time_may_be_written_in_many_ways() {
    let times = [
        "8s",
        "+8 s",
        "8500ms",
        "2023-11-14 22:13:28",
        "2023-11-14 22:13:28.500 UTC",
        "2023-11-14T22:13:28Z",
        "2023-11-14T23:13:28+01:00",
        "@1700000008",
        "@1700000008.5 s",
    ];
    for time in times {
        assert_eq!(total_ms(&json(&drive(), &["--from", time])), 256 + 512, "{time}");
    }
    assert_eq!(total_ms(&json(&drive(), &["--from=2023-11-14", "--to=1.001s"])), 1002);
    for time in ["22:13", "8", "20231114", "11/14/2023", "-5s", "soon", ""] {
        let outcome = feed(&mut rangekeeper(&["report", "--from", time]), &drive());
        outcome.assert_refused("Write a date and time");
    }
    let outcome = feed(&mut rangekeeper(&["report", "--from=2s", "--to=1s"]), &drive());
    outcome.assert_refused("--from is later than --to");
}

#[test]
fn a_span_says_what_it_lacks() {
    let log = drive();
    let lossy = [&log[..3 * FRAME], &log[5 * FRAME..]].concat();
    let lost = |span: &[&str]| json(&lossy, span)["health"]["lost_frames"].clone();
    assert_eq!([lost(&["--to=2s"]), lost(&["--from=6s"]), lost(&["--from=2s"])], [0, 0, 2]);
    assert_eq!(lost(&["--from=3s", "--to=5s"]), 2, "all of the span is lost");
    let table = unwrapped(&report(&lossy, &["--from=2s"]).out);
    assert_says(&table, &["lost 2 windows entirely", "they lack what"]);

    let outside = report(&log, &["--from=1h"]);
    assert_eq!(outside.out, "");
    assert!(outside.err.contains("no window is between"), "{}", outside.err);

    let mut timeless = Writer::new(1);
    timeless.header.wall_ns = 0;
    let report = json(&timeless.samples(1, &[5]).finish(), &["--from=2023-11-14"]);
    assert_eq!(report["ranges"], json!([]));
    assert_eq!(findings(&report), json!({ "unplaced_frames": 1 }));
}

#[test]
fn a_log_that_starts_in_mid_run_says_so() {
    let late = &drive()[4 * FRAME..];
    assert_eq!(total_ms(&json(late, &[])), 1000 + 1022);
    assert!(unwrapped(&report(late, &[]).out).contains("The run began before this log does"));
}

#[test]
fn incidents_are_chosen_by_time_and_by_run() {
    let numbers = |options: &[&str]| {
        let log = [drive(), fleet()].concat();
        let outcome =
            feed(rangekeeper(&["incidents", "-fjson", "--sort=time"]).args(options), &log);
        column(&outcome.json()["incidents"], "number")
    };
    assert_eq!(numbers(&["--from=7s", "--to=9s"]), json!([2, 3]));
    assert_eq!(numbers(&["--process=planner"]), json!([]));
}

/// Each run's one sample takes a power of ten, so that a total tells which runs are in it.
fn fleet() -> Vec<u8> {
    let runs = [
        (0xa1, "/opt/planner", &["version=1.0", "unit=7"][..]),
        (0xa2, "/opt/camera", &["version=1.0", "unit=8"]),
        (0xb1, "/opt/planner", &["version==2+2\x1b", "unit=7"]),
        (0xb2, "/opt/planner", &[]),
    ];
    let log = |((id, program, labels), index): ((u64, &str, &[&str]), u32)| {
        let mut log = Writer::new(id << 56);
        log.record(Record::Run(Run { process_id: 100 + index, ..Run::default() }));
        log.text(space::FACT, fact::EXECUTABLE, program);
        labels.iter().zip(1..).for_each(|(label, id)| _ = log.text(space::LABEL, id, label));
        log.range(1, "step").samples(1, &[10_u64.pow(index)]).finish()
    };
    runs.into_iter().zip(0..).flat_map(log).collect()
}

#[test]
fn runs_are_chosen_by_id_process_and_label() {
    let cases: [(&[&str], u64); 9] = [
        (&["--run=a"], 11),
        (&["--run=A2", "--run=0xb100000000000000"], 110),
        (&["--process=planner"], 1101),
        (&["--process=/opt/cam*", "--process=103"], 1010),
        (&["--label=version=1.*"], 11),
        (&["--label=version=*"], 111),
        (&["--label=unit=7", "--label=unit = 8"], 111),
        (&["--label=unit=7", "--label=version=1.0"], 1),
        (&["--label=unit=7", "--run=b"], 100),
    ];
    for (options, total) in cases {
        assert_eq!(json(&fleet(), options)["ranges"][0]["total_ns"], total, "{options:?}");
    }
    for (options, warning) in [
        (&["--label=verison=1.0"][..], "--label 'verison=1.0' matches nothing"),
        (&["--process=camera", "--label=unit=7"], "no run matches all"),
    ] {
        let outcome = report(&fleet(), options);
        assert_eq!((outcome.out.as_str(), outcome.err.lines().count()), ("", 1));
        assert!(outcome.err.contains(warning), "{}", outcome.err);
    }
}

#[test]
fn runs_are_grouped_by_process_and_label() {
    let by_version = json(&fleet(), &["--group-by=label:version"]);
    assert_eq!(column(&by_version["ranges"], "total_ns"), json!([1000, 100, 11]));
    assert_eq!(by_version["ranges"][0]["group"], json!({ "label:version": null }));
    let by_both = json(&fleet(), &["--group-by=process,label:unit"]);
    assert_eq!(column(&by_both["ranges"], "total_ns"), json!([1000, 101, 10]));
    let group = json!({ "process": "/opt/planner", "label:unit": "7" });
    assert_eq!(by_both["ranges"][1]["group"], group);
    assert_eq!(json(&fleet(), &["--group-by=run"]), json(&fleet(), &["--split"]));

    let table = report(&fleet(), &["--group-by=label:version"]).out;
    let headings: Vec<_> = table.lines().filter(|line| line.starts_with("Group")).collect();
    assert_eq!(headings, ["Group: no version", "Group: version=1.0", "Group: version==2+2\\x1b"]);
    let csv = report(&fleet(), &["--group-by=process", "-fcsv"]).out;
    let last: Vec<_> = csv.lines().map(|line| line.rsplit(',').next().unwrap()).collect();
    assert_eq!(last, ["group", "/opt/planner", "/opt/camera"]);
}
