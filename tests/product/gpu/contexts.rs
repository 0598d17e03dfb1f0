//! Devices and contexts that come, fail and go.

use rangekeeper_tests::{Report, gpu};

use super::{EVENT_PAIRS, US};

/// Also on a driver that has no ids for contexts, and no names for functions.
fn on_both_drivers(name: &str, check: impl Fn(&Report)) {
    check(&gpu::report("contexts.c", name));
    println!("on the old driver");
    check(&gpu::scenario("contexts.c", name).on_simulated_old_driver().succeed().report());
}

/// There are three times as many lives as places for contexts.
fn check_lives(report: &Report) {
    report.assert_work(&[("done", 24, 24), ("under_way", 24, 0)]);
    report.assert_health(&[("gpu_times_lost", 24)]);
}

#[test]
fn each_device_has_a_pool_of_its_own() {
    on_both_drivers("two_devices", |report| {
        let expected = [2 * EVENT_PAIRS, 3 * EVENT_PAIRS * US, US, 2 * US];
        assert_eq!(report.work("work").timed(), expected);
        report.assert_clean();
    });
}

#[test]
fn work_on_a_stream_that_is_destroyed_meanwhile_is_timed() {
    gpu::report("contexts.c", "destroyed_stream").assert_clean_work(&[("work", 1, 1)]);
}

#[test]
fn a_device_reset_loses_only_the_work_under_way() {
    on_both_drivers("device_reset", check_lives);
}

#[test]
fn destroying_a_context_loses_only_the_work_under_way() {
    on_both_drivers("destroyed_contexts", check_lives);
}

#[test]
fn only_the_last_release_of_a_primary_context_ends_its_pool() {
    on_both_drivers("released_primary_context", check_lives);
}

#[test]
fn a_context_that_prebuilt_code_ends_is_noticed_and_its_place_reused() {
    let report = gpu::strict_scenario("strict.c", "unseen_ends_of_contexts").succeed().report();
    report.assert_work(&[("done", 32, 32), ("under_way", 16, 0)]);
    report.assert_health(&[("gpu_times_lost", 16)]);
}

#[test]
fn a_launch_that_revives_a_reset_device_is_counted_and_the_next_is_timed() {
    let report = gpu::report("contexts.c", "launch_right_after_reset");
    report.assert_work(&[("work", 3, 2)]);
    report.assert_health(&[("gpu_launches_without_pool", 1)]);
}

#[test]
fn a_context_past_the_limit_is_counted_until_another_makes_space() {
    on_both_drivers("set_up", |report| {
        report.assert_work(&[("work", 7, 2)]);
        report.assert_health(&[("gpu_launches_without_pool", 5)]);
    });
}

#[test]
fn a_sticky_error_reaches_the_log_and_stops_neither_cpu_timing_nor_other_contexts() {
    on_both_drivers("sticky_error", |report| {
        report.assert_work(&[("work", 3, 0), ("other_device", 1, 1), ("after_reset", 1, 1)]);
        report.assert_ranges(&[(":cycle", 10)]);
        report.assert_marks(&[(":CUDA error 700", 1)]);
        report.assert_health(&[("gpu_driver_errors", 1), ("gpu_times_lost", 3)]);
    });
}

#[test]
fn a_sticky_error_that_only_a_launch_meets_reaches_the_log() {
    on_both_drivers("sticky_error_with_nothing_under_way", |report| {
        report.assert_marks(&[(":CUDA error 700", 1)]);
        report.assert_health(&[("gpu_driver_errors", 1)]);
    });
}

#[test]
fn an_error_in_any_call_on_events_switches_timing_off_and_leaves_the_counts_exact() {
    // The function, its good calls, and of the five launches those that are timed and that are lost.
    for (function, good_calls, timed, lost) in [
        ("cuEventCreate", 100, 0, 0),
        ("cuCtxPushCurrent_v2", 0, 0, 0),
        ("cuThreadExchangeStreamCaptureMode", 0, 0, 0),
        ("cuEventRecord", 4, 2, 0),
        ("cuEventRecord", 5, 2, 1),
        ("cuEventQuery", 0, 0, 1),
        ("cuEventElapsedTime", 2, 2, 1),
    ] {
        println!("{function} after {good_calls} calls");
        let launch = gpu::scenario("contexts.c", "injected_error");
        let outcome = launch.arg(function).arg(good_calls.to_string()).succeed();
        let report = outcome.report();
        report.assert_work(&[("work", 5, timed)]);
        report.assert_ranges(&[(":cycle", 5)]);
        report.assert_marks(&[(":CUDA error 999", 1)]);
        report.assert_health(&[
            ("gpu_driver_errors", 1),
            ("gpu_times_lost", lost),
            ("gpu_launches_without_pool", 5 - timed - lost),
        ]);
        let is_whole_or_none = [0, 2 * EVENT_PAIRS].contains(&outcome.printed("events"));
        assert!(is_whole_or_none, "{outcome:?}");
    }
}

#[test]
fn a_released_context_can_be_ended_unseen_also_on_an_old_driver() {
    let launch = gpu::strict_scenario("strict.c", "released_before_unseen_ends");
    launch.on_simulated_old_driver().succeed().report().assert_clean_work(&[("done", 16, 16)]);
}

#[test]
fn a_stream_whose_context_the_driver_withholds_costs_only_its_own_launch() {
    let report = gpu::report("contexts.c", "stream_without_a_context");
    report.assert_work(&[("work", 4, 3)]);
    report.assert_health(&[("gpu_launches_without_pool", 1)]);
}

#[test]
fn the_harvester_does_not_take_the_processor_of_a_pinned_launcher() {
    gpu::report("contexts.c", "pinned_launcher").assert_work(&[("work", 1, 1)]);
}

#[test]
fn a_green_context_takes_its_own_events_along_and_loses_only_the_work_under_way() {
    for api in ["driver", "runtime"] {
        let report = gpu::scenario("green.c", "lives").arg(api).succeed().report();
        report.assert_work(&[("done", 24, 24), ("under_way", 24, 0), ("neighbour", 1, 1)]);
        report.assert_health(&[("gpu_times_lost", 24)]);
    }
}

#[test]
fn a_launch_on_the_stream_of_a_destroyed_green_context_leaves_the_current_one_timed() {
    let outcome = gpu::scenario("green.c", "detached_stream").arg("driver").succeed();
    outcome.report().assert_clean_work(&[("work", 3, 3)]);
}
