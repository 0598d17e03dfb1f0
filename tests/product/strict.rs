//! The strict library's life cycle.

use rangekeeper_tests::{Build, LOG, Launch, Library, Report, Route};

fn scenario(route: Route, name: &str) -> Launch {
    Build::new("strict.c").library(Library::Strict).route(route).launch().arg(name)
}

fn report(name: &str) -> Report {
    scenario(Route::RealSymbols, name).succeed().report()
}

/// The scenario's calls gave the results that it expects, and its one range was not harmed.
#[track_caller]
fn assert_one_range(name: &str) {
    report(name).assert_clean_ranges(&[(":work", 1)]);
}

#[track_caller]
fn assert_hundred_rows(report: &Report, count: u64) {
    let rows: Vec<_> = (0..100).map(|row| (format!(":{}", crate::lettered(row)), count)).collect();
    report.assert_ranges(&rows);
}

/// @relation(DATA-28, scope=function)
#[test]
fn windows_have_the_configured_length_and_finish_closes_the_last() {
    for (window_ms, windows) in [("0", 6), ("100", 51)] {
        let outcome = scenario(Route::RealSymbols, "windows").arg(window_ms).succeed();
        let report = outcome.report();
        assert_eq!(report.range(":cycle").exact(), [505, 5_050_000_000, 10_000_000, 10_000_000]);
        assert_eq!((report.run().windows, report.run().covered_ns), (windows, 5_050_000_000));
        assert_eq!(report.run().frames, outcome.printed("frames"));
        report.assert_clean();
    }
}

#[test]
fn calls_before_initialisation_are_part_of_the_run() {
    for route in Route::BOTH {
        let report = scenario(route, "calls_before_init").succeed().report();
        report.assert_ranges(&[(":before", 10_000), (":across", 1), ("early:handle", 1)]);
        assert_eq!(report.run().labels["set"], "early");
        report.assert_clean();
    }
}

/// @relation(FLOW-9, scope=function)
#[test]
fn calls_too_early_or_too_late_are_state_errors() {
    assert_one_range("out_of_order");
}

#[test]
fn draining_or_finishing_a_finished_run_adds_no_frame() {
    assert_one_range("finish_twice");
}

#[test]
fn a_refused_configuration_changes_nothing() {
    assert_one_range("bad_config");
}

/// @relation(TIME-9, scope=function)
#[test]
fn a_poll_during_another_is_busy() {
    assert_one_range("poll_during_poll");
}

/// @relation(TIME-9, scope=function)
#[test]
fn a_drain_or_finish_during_a_drain_is_busy() {
    assert_hundred_rows(&report("drain_during_drain"), 1);
}

/// @relation(TIME-8, scope=function)
#[test]
fn only_a_drain_calls_the_sink_and_no_more_often_than_asked() {
    assert_hundred_rows(&report("limited_drain"), 1);
}

/// @relation(DATA-24, FM-8, scope=function)
#[test]
fn a_refused_frame_is_offered_again() {
    let report = report("refused_frames");
    assert_hundred_rows(&report, 1);
    report.assert_clean();
}

/// @relation(DATA-23, scope=function)
#[test]
fn frames_that_are_never_drained_are_counted_and_totals_stay_exact() {
    let report = report("never_drained");
    assert_hundred_rows(&report, 300);
    assert_ne!(report.health["frames_dropped"], 0);
}

/// @relation(FLOW-5, scope=function)
#[test]
fn the_library_takes_no_thread_file_or_variable() {
    let launch = scenario(Route::RealSymbols, "takes_nothing");
    let outcome =
        launch.env("RANGEKEEPER_OUT", "unwanted").env("RANGEKEEPER_LABELS", "a=b").succeed();
    assert_eq!(outcome.files(), [LOG]);
    assert!(outcome.report().run().labels.is_empty());
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_forked_child_initialises_its_own_run() {
    let report = report("forked_child");
    report.assert_ranges(&[(":before", 100), (":child", 20)]);
    assert_eq!(report.runs.len(), 2);
    report.assert_clean();
}
