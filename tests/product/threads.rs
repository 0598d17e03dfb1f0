//! Threads that come and go, and calls that interrupt each other.

use rangekeeper_tests::{
    Build, Route, for_both_libraries, on_both_libraries, on_both_routes, scenario,
};

use crate::{LANES, lettered};

const PROGRAM: &str = "threads.c";

/// @relation(DATA-18, scope=function)
#[test]
fn ranges_open_at_a_threads_exit_are_counted_and_finished_ones_are_exact() {
    on_both_routes(PROGRAM, "abandoned", |report| {
        report.assert_ranges(&[(":finished", 3)]);
        assert_eq!(report.range(":finished").total_ns, 120);
        report.assert_health(&[("ranges_abandoned", 6)]);
    });
}

/// @relation(DATA-18, scope=function)
#[test]
fn thousands_of_short_lived_threads_are_exact() {
    on_both_routes(PROGRAM, "short_lived", |report| {
        let total = 200 * 5 * (10..20).sum::<u64>();
        assert_eq!(report.range(":task").exact(), [10_000, total, 10, 19]);
        report.assert_clean();
    });
}

/// @relation(DATA-19, scope=function)
#[test]
fn calls_of_threads_without_a_lane_are_counted() {
    on_both_routes(PROGRAM, "more_threads_than_lanes", |report| {
        report.assert_ranges(&[(":crowd", LANES), (":afterwards", 1)]);
        report.assert_health(&[("calls_without_lane", 2 * 12)]);
    });
}

/// @relation(DATA-19, scope=function)
#[test]
fn attaching_says_when_every_lane_is_taken() {
    let attached = scenario(PROGRAM, "attach_too_many").succeed().printed_all("attached");
    assert_eq!((attached.len() as u64, attached.iter().sum()), (LANES + 12, LANES));
}

/// @relation(DATA-12, scope=function)
#[test]
fn threads_that_race_to_add_a_name_share_its_row() {
    let rows: Vec<_> =
        (0..200).map(|row| (format!("{}:{}", lettered(row % 20), lettered(row)), 8)).collect();
    on_both_libraries(PROGRAM, "racing_names", |report| report.assert_clean_ranges(&rows));
}

/// @relation(DATA-5, scope=function)
#[test]
fn the_worst_instance_has_its_threads_id_and_name() {
    for route in Route::BOTH {
        let outcome = Build::new(PROGRAM).route(route).launch().arg("thread_names").succeed();
        let report = outcome.report();
        let thread = |label| {
            let worst = report.range(label).worst();
            (worst.thread, worst.thread_name.as_deref())
        };
        assert_eq!(thread(":work"), (outcome.printed("worker"), Some("wörker")));
        assert_eq!(thread(":only main"), (outcome.process_id.into(), Some("main loop")));
    }
}

/// @relation(DATA-5, scope=function)
#[test]
fn a_thread_without_an_nvtx_name_shows_the_one_that_the_system_has_whenever_it_got_that() {
    let report = scenario(PROGRAM, "system_names").succeed().report();
    let name = |label| report.range(label).worst().thread_name.as_deref();
    let names = [":before", ":after", ":by its creator", ":both"].map(name);
    assert_eq!(names, ["early", "late", "given", "from nvtx"].map(Some));
    assert!(name(":unnamed").is_none() || rangekeeper_tests::target().triple.is_some());
}

#[test]
fn a_thread_can_be_named_by_another_before_its_first_call() {
    on_both_routes(PROGRAM, "named_by_another_thread", |report| {
        assert_eq!(report.range(":work").worst().thread_name.as_deref(), Some("pool"));
    });
}

#[test]
fn calls_from_thread_local_destructors_are_recorded_and_leak_no_lane() {
    on_both_routes(PROGRAM, "thread_local_destructor", |report| {
        report.assert_clean_ranges(&[(":body", 201), (":destructor", 200)]);
    });
}

/// @relation(FLOW-6, scope=function)
#[test]
fn a_signal_handlers_calls_inside_another_call_are_recorded_or_counted() {
    on_both_libraries(PROGRAM, "signal_inside_every_call", |report| {
        assert_eq!(report.range(":interrupted").exact(), [100, 3000, 30, 30]);
        report.assert_health(&[("reentrant_calls", 2 * (200 - report.count(":handler")))]);
    });
}

/// @relation(FLOW-6, FM-9, scope=function)
#[test]
fn signals_at_arbitrary_moments_corrupt_nothing() {
    for launch in for_both_libraries(PROGRAM, "signal_storm") {
        let outcome = launch.succeed();
        let (report, ranges) = (outcome.report(), outcome.printed("ranges"));
        assert_eq!(report.range(":interrupted").exact(), [ranges, 30 * ranges, 30, 30]);
        let unrecorded = outcome.printed("signals") - report.count(":handler");
        report.assert_health(&[("reentrant_calls", 2 * unrecorded)]);
    }
}
