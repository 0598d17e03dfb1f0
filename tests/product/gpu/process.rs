//! Who harvests, and the life of the process.

use rangekeeper_tests::{Report, gpu};

use super::{EVENT_PAIRS, US};

fn strict_report(name: &str) -> Report {
    gpu::strict_scenario("strict.c", name).succeed().report()
}

#[test]
fn the_self_starting_library_harvests_by_itself() {
    let report = gpu::report("process.c", "harvests_by_itself");
    report.assert_clean_work(&[("work", 3 * EVENT_PAIRS, 3 * EVENT_PAIRS)]);
}

#[test]
fn the_strict_library_calls_the_driver_in_a_harvest_and_never_in_poll_drain_or_finish() {
    strict_report("harvests_only_when_called")
        .assert_work(&[("work", 2, 2), ("never_harvested", 1, 0)]);
}

#[test]
fn gpu_totals_stay_exact_when_the_collector_is_late() {
    let report = strict_report("never_polled");
    assert_eq!(report.work("work").timed(), [10_000, 55_000 * US, US, 10 * US]);
    assert_ne!(report.health["samples_tallied"], 0);
    report.assert_clean();
}

#[test]
fn without_a_log_we_make_no_cuda_call_and_no_file() {
    let launch = gpu::scenario("process.c", "switched_off");
    let outcome = launch.without_env("RANGEKEEPER_OUT").succeed();
    assert_eq!((outcome.printed("launches"), outcome.printed("driver")), (3, 0));
    assert_eq!(outcome.files(), [""; 0]);
}

#[test]
fn a_forked_child_keeps_off_the_driver_and_counts_nothing_twice() {
    let report = gpu::report("process.c", "forks");
    report.assert_work(&[("work", 5, 5)]);
    report.assert_ranges(&[(":child", 3)]);
    assert_eq!(report.runs.len(), 4);
    report.assert_clean();
}

#[test]
fn a_child_that_is_forked_before_the_first_cuda_call_times_its_own_work() {
    let report = gpu::report("process.c", "forks_first");
    report.assert_work(&[("work", 5, 5)]);
    assert_eq!(report.runs.len(), 2);
    report.assert_clean();
}

#[test]
fn exit_takes_the_finished_times_and_then_keeps_off_the_driver() {
    let outcome = gpu::scenario("process.c", "exits_with_work_under_way").run();
    assert_eq!((outcome.status.code(), outcome.stderr.as_str()), (Some(7), ""));
    let report = outcome.report();
    report.assert_work(&[("done", 2, 2), ("under_way", 3, 0), ("late", 1, 0)]);
    report.assert_health(&[("gpu_times_lost", 3), ("gpu_launches_without_pool", 1)]);
}

#[test]
fn exit_waits_for_a_harvest_whose_thread_is_held_up() {
    gpu::report("process.c", "exits_during_a_harvest").assert_work(&[("under_way", 1, 0)]);
}

/// The manual's 0.1 s, in pauses of 100 µs. The program has two exit handlers that would harvest.
#[test]
fn exit_waits_only_once_for_a_harvest_that_is_stuck() {
    let build = gpu::program("process.c").args(["-DCOUNT_PAUSES", "-Wl,--wrap=nanosleep"]);
    let outcome = build.launch().on_simulation().arg("exits_while_a_harvest_is_stuck").succeed();
    assert_eq!(outcome.printed("pauses"), 1000);
}

#[test]
fn the_process_ends_with_its_last_thread_when_main_has_left() {
    gpu::report("process.c", "main_leaves_first").assert_clean_work(&[("work", 5, 5)]);
}

#[test]
fn a_harvester_that_has_gone_idle_takes_the_next_launch() {
    gpu::report("process.c", "launches_after_a_pause").assert_work(&[("work", 2, 2)]);
}

#[test]
fn a_launch_inside_another_call_is_counted_and_timed_and_a_harvest_there_counts_its_loss() {
    let report = gpu::strict_scenario("interrupting.c", "inside_a_call").succeed().report();
    report.assert_work(&[("before", 1, 0), ("inside", 1, 1)]);
    report.assert_health(&[("reentrant_calls", 2), ("gpu_times_lost", 1)]);
}
