//! The programs in `examples/` do what they say.

use rangekeeper_tests::{Build, LOG, Launch, Library, Outcome, Report, Route, starting};

pub fn strict_example() -> Build {
    let source = xtask::root().join("examples/strict.c");
    let flags = ["-std=c11", "-pedantic", "-Wl,-z,now"];
    Build::new(source).library(Library::Strict).route(Route::RealSymbols).args(flags)
}

/// A loaded machine raises real alarms, and a window keeps the incidents of only three.
#[track_caller]
fn assert_whole(report: &Report) {
    assert!(
        report.health.iter().all(|it| it.0 == "incidents_not_kept" || *it.1 == 0),
        "{:?}",
        report.health
    );
    assert_eq!(report.run().end.as_deref(), Some("finished"));
}

/// Other lines may come between them.
#[track_caller]
fn assert_printed_in_order(outcome: &Outcome, beginnings: &[&str]) {
    let mut lines = outcome.stdout.lines();
    for beginning in beginnings {
        assert!(lines.any(|line| line.starts_with(beginning)), "no {beginning:?}: {outcome:#?}");
    }
}

#[test]
fn the_strict_example_logs_every_cycle_and_feeds_its_watchdog() {
    let outcome = strict_example().launch().arg(LOG).succeed();
    assert!(outcome.printed("feeds") > 0, "{outcome:#?}");
    let report = outcome.report();
    report.assert_ranges(&[(":cycle", 150), (":sense", 150), (":act", 150)]);
    assert!(report.range(":cycle").misses.is_some() && report.range(":act").misses.is_some());
    assert_eq!(report.run().labels["unit"], "brake controller");
    assert_whole(&report);
}

#[test]
fn the_strict_example_reports_a_hang_and_runs_also_where_it_may_lock_no_memory() {
    // With this limit, only a privileged process can lock any.
    let limited = || Launch::new("/bin/sh").args(["-c", r#"ulimit -l 0; exec "$@""#, "sh"]);
    let probe =
        limited().args(starting(Build::new("lock_memory.c").library(Library::None).output()));
    let may_lock = probe.run().status.success();
    let launch = limited().args(starting(strict_example().output()));
    let outcome = launch.args([LOG, "hang"]).succeed();
    assert_eq!(outcome.stdout.contains("memory is not locked"), !may_lock, "{outcome:#?}");
    // A stall, and then its overrun.
    assert_printed_in_order(&outcome, &["alarm 3: cycle", "alarm 1: cycle"]);
    assert_printed_in_order(&outcome, &["the watchdog would reset the unit", "recovered: cycle"]);
    assert_eq!(outcome.report().count(":cycle"), 150);
}

#[test]
fn the_pipeline_reports_every_stage_and_the_cause_of_its_slow_cycle() {
    let source = xtask::root().join("examples/pipeline.cpp");
    let report = Build::new(source).launch().succeed().report();
    report.assert_ranges(&[
        ("camera:capture", 90),
        ("camera:frame to plan", 90),
        ("perception:frame", 90),
        ("perception:undistort", 90),
        ("perception:detect", 90),
        ("perception:track", 90),
        ("planning:cycle", 90),
        ("planning:predict", 90),
        ("planning:search", 90),
        ("planning:replan route", 2),
        ("control:step", 300),
    ]);
    report.assert_marks(&[("planning:route blocked", 2)]);
    let replan = report.range("planning:replan route").worst();
    assert_eq!(replan.parent.as_deref(), Some("search"));
    assert_eq!(replan.thread_name.as_deref(), Some("planner"));
    report.assert_clean();
}

#[test]
fn on_a_simulation_of_rclcpp_the_ros_2_node_publishes_its_states_and_serves_a_late_recorder_or_none()
 {
    let root = xtask::root();
    let node = Build::new(root.join("examples/ros2/src/controller.cpp"))
        .args(["-I".into(), root.join("tests/simulation/rclcpp")])
        .library(Library::Strict)
        .route(Route::RealSymbols);
    let [late, never] = ["130", "999"].map(|turn| node.launch().arg(turn).spawn());
    let late = late.wait();
    let diagnostics = [
        "/diagnostics stamped 2 controller: supervision = degraded: a budget is failing",
        "/diagnostics stamped 2 controller: budget cycle = missing",
        "/diagnostics stamped 0 controller: supervision = supervising",
        "/diagnostics stamped 0 controller: budget cycle = good",
    ];
    assert_printed_in_order(&late, &diagnostics);
    let report = late.report();
    report.assert_ranges(&[(":cycle", 150), (":plan", 150)]);
    assert_eq!(report.run().labels["node"], "controller");
    assert_whole(&report);
    let never = never.wait();
    assert!(never.status.success() && never.files().is_empty(), "{never:#?}");
}
