//! The C API of supervision, on both libraries. The programs check the alarms and results themselves.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use rangekeeper_tests::{Build, LOG, Launch, Library, Outcome, rangekeeper};
use serde_json::Value;

fn self_starting(name: &str) -> Launch {
    rangekeeper_tests::scenario("supervision.c", name)
}

fn on_both(name: &str) -> [Launch; 2] {
    let strict = Build::new("supervision.c").library(Library::Strict).args(["-DSTRICT"]);
    [strict.launch().arg(name), self_starting(name)]
}

/// The frames of the log's windows.
fn frames(outcome: &Outcome) -> Vec<Value> {
    let dump = rangekeeper(&["dump"]).arg(outcome.path(LOG)).succeed();
    let all = dump.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|frame| frame["preview"].is_null()).collect()
}

fn records(outcome: &Outcome, kind: &str) -> Vec<Value> {
    let all =
        frames(outcome).into_iter().flat_map(|frame| frame["records"].as_array().unwrap().clone());
    all.filter(|record| record["record"] == kind).collect()
}

/// @relation(DET-1, DET-2, DET-3, DET-7, FM-17, scope=function)
#[test]
fn each_kind_of_alarm_reaches_the_handler_in_the_next_round() {
    for launch in on_both("every_alarm") {
        assert_eq!(launch.succeed().report().range("arm:plan").count, 2);
    }
}

/// @relation(DET-8, DET-10, DET-13, FM-19, scope=function)
#[test]
fn each_poll_and_the_status_call_give_the_reason_for_degraded_supervision() {
    for launch in on_both("status") {
        let outcome = launch.succeed();
        let degraded = records(&outcome, "state").last().unwrap()["degraded"].as_u64().unwrap();
        assert_eq!(degraded & !0x20, 0x8 | 0x10 | 0x40 | 0x80);
    }
}

#[test]
fn a_library_that_was_not_started_never_says_that_it_supervises() {
    let outcome = self_starting("not_started").without_env("RANGEKEEPER_OUT").succeed();
    assert_eq!(outcome.files(), [""; 0]);
}

#[test]
fn bad_budgets_are_refused_and_counted_and_recording_goes_on() {
    for launch in on_both("bad_budgets") {
        let report = launch.succeed().report();
        report.assert_ranges(&[(":work", 1)]);
        report.assert_health(&[("configurations_refused", 13)]);
    }
}

#[test]
fn an_unusable_configuration_file_is_explained_once_and_degrades_the_status() {
    let cases: [(Option<&[u8]>, &str); 4] = [
        (None, "No such file"),
        (Some(b""), "not a compiled configuration"),
        (Some(b"[[range]]\nname = \"plan\"\n"), "`rangekeeper compile`"),
        (Some(b"\x89RKC\x01\x00 torn off"), "damaged"),
    ];
    for (contents, cause) in cases {
        let launch = self_starting("reports_its_status").env("RANGEKEEPER_CONFIG", "budgets");
        if let Some(contents) = &contents {
            fs::write(launch.path("budgets"), contents).unwrap();
        }
        let outcome = launch.run();
        assert_eq!((outcome.status.code(), outcome.stderr.lines().count()), (Some(0x4 | 0x8), 1));
        assert!(outcome.stderr.contains(cause), "{outcome:#?}");
        outcome.report().assert_ranges(&[(":work", 1)]);
    }
}

/// @relation(DET-16, scope=function)
#[test]
fn ranges_that_straddle_a_switch_stay_balanced_and_count_if_they_began_on() {
    for launch in on_both("straddling") {
        let report = launch.succeed().report();
        report.assert_ranges(&[(":began on", 1), (":started on", 1), (":all on", 1)]);
        report.assert_marks(&[]);
        assert_eq!(report.range(":began on").total_ns, 11);
        report.assert_health(&[("switched_off", 2)]);
    }
}

/// @relation(DATA-11, scope=function)
#[test]
fn a_step_in_the_time_base_changes_no_duration_and_raises_no_alarm() {
    for launch in on_both("time_base_steps") {
        let outcome = launch.succeed();
        assert_eq!(outcome.report().range(":work").exact(), [4, 20_000_000, 5_000_000, 5_000_000]);
        let seconds = frames(&outcome).last().unwrap()["wall_ns"].as_u64().unwrap() / 1_000_000_000;
        assert!((7001..7200).contains(&seconds), "{seconds}");
    }
}

/// @relation(DET-5, scope=function)
#[test]
fn a_cycle_that_moves_between_threads_has_every_period_and_no_false_alarm() {
    for launch in on_both("cycle_across_threads") {
        let periods = records(&launch.succeed(), "lifetime_periods");
        for row in &periods[periods.len() - 2..] {
            assert_eq!([&row["count"], &row["min_ns"], &row["max_ns"]], [19_999, 1000, 1000]);
        }
    }
}

/// @relation(DATA-28, scope=function)
#[test]
fn a_flush_in_a_fatal_signals_handler_saves_every_sample_and_the_open_range() {
    for launch in on_both("crash") {
        let outcome = launch.run();
        assert_eq!(outcome.status.signal(), Some(libc::SIGABRT), "{outcome:#?}");
        let windows = records(&outcome, "window");
        assert_eq!(windows.iter().map(|it| it["count"].as_u64().unwrap()).sum::<u64>(), 10_000);
        let name = records(&outcome, "text").into_iter().find(|text| text["text"] == "crashes");
        assert_eq!(records(&outcome, "open").last().unwrap()["row"], name.unwrap()["id"]);
    }
}

/// @relation(TIME-9, scope=function)
#[test]
fn the_run_goes_on_after_a_flush_and_a_flush_during_a_poll_is_busy() {
    for launch in on_both("flush_and_go_on") {
        let report = launch.succeed().report();
        report.assert_ranges(&[(":work", 2)]);
        assert!(report.run().windows >= 2);
        report.assert_clean();
    }
}

#[test]
fn handlers_are_removed_before_the_applications_objects_are_destroyed() {
    self_starting("handlers_at_exit").succeed().report().assert_clean();
}

#[test]
fn a_handler_that_ends_the_process_leaves_its_incident_in_the_log() {
    for launch in on_both("handler_ends_the_process") {
        let outcome = launch.run();
        assert_eq!((outcome.status.code(), outcome.stderr.as_str()), (Some(7), ""));
        assert_eq!([records(&outcome, "incident").len(), records(&outcome, "open").len()], [1, 1]);
    }
}

#[test]
fn a_forked_child_does_not_call_its_parents_handlers() {
    self_starting("child_has_no_handlers").succeed().report().assert_ranges(&[(":child", 1)]);
}

/// A busy machine makes some windows long, but without this none could be shorter than a poll's 10 ms.
///
/// @relation(DATA-27, scope=function)
#[test]
fn a_window_that_is_shorter_than_a_poll_is_kept() {
    let outcome = self_starting("lingers").configured("window = '1 ms'").succeed();
    let is_short =
        |frame: &&Value| (1_000_000..5_000_000).contains(&frame["window_ns"].as_u64().unwrap());
    assert!(frames(&outcome).iter().filter(is_short).count() > 5);
}
