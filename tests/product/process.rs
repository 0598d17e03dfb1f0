//! A process's start, its forks, and the ways in which it ends.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use rangekeeper_tests::{Build, Launch, Library, Outcome, Report, Route, on_both_routes, scenario};

const PROGRAM: &str = "process.c";

fn on_each_route(name: &str) -> [Launch; 2] {
    Route::BOTH.map(|route| Build::new(PROGRAM).route(route).launch().arg(name))
}

fn report_of(outcome: &Outcome, process_id: u64) -> Report {
    Report::read(&[&outcome.path(format!("{process_id}.rkf"))])
}

#[test]
fn calls_before_main_and_during_exit_are_recorded() {
    on_both_routes("early_and_late.c", "whole_process", |report| {
        report.assert_clean_ranges(&[
            (":first constructor", 1),
            (":constructor", 1),
            (":atexit", 1),
            (":destructor", 1),
            (":last destructor", 1),
            (":whole life", 1),
            ("early:handle", 2),
        ]);
    });
}

#[test]
fn a_forked_child_appends_its_own_run_and_counts_nothing_twice() {
    on_both_routes(PROGRAM, "forked_child", |report| {
        let rows = [(":before", 100), (":child", 20), ("inherited:handle", 1), (":after", 3)];
        report.assert_ranges(&rows);
        let [parent, child] = &report.runs[..] else { panic!("{:#?}", report.runs) };
        assert_ne!(parent.id, child.id);
        assert_ne!(parent.process_id, child.process_id);
        report.assert_clean();
    });
}

#[test]
fn a_forked_child_gets_its_own_log_from_percent_p() {
    let outcome = scenario(PROGRAM, "forked_child").env("RANGEKEEPER_OUT", "%p.rkf").succeed();
    let parent = report_of(&outcome, outcome.process_id.into());
    parent.assert_ranges(&[(":before", 100), (":after", 3)]);
    let child = report_of(&outcome, outcome.printed("child"));
    child.assert_ranges(&[(":child", 20), ("inherited:handle", 1)]);
}

#[test]
fn a_child_that_only_execs_or_exits_writes_nothing() {
    for ending in ["exec", "exit"] {
        for launch in on_each_route("child_without_calls") {
            let outcome = launch.arg(ending).env("RANGEKEEPER_OUT", "%p.rkf").succeed();
            assert_eq!(outcome.files(), [format!("{}.rkf", outcome.process_id)]);
            let report = report_of(&outcome, outcome.process_id.into());
            report.assert_ranges(&[(":before", 100)]);
            report.run();
        }
    }
}

#[test]
fn forking_while_another_thread_records_neither_hangs_nor_miscounts() {
    for launch in on_each_route("fork_while_recording") {
        let outcome = launch.succeed();
        let report = outcome.report();
        report.assert_ranges(&[(":busy", outcome.printed("busy")), (":child", 100)]);
        assert_eq!(report.runs.len(), 21);
        report.assert_clean();
    }
}

#[test]
fn after_pthread_exit_in_main_the_process_ends_flushed_with_its_last_thread() {
    for launch in on_each_route("main_leaves_first") {
        let outcome = launch.succeed();
        assert_eq!(outcome.stdout, "flushed by exit 1\n");
        outcome.report().assert_clean_ranges(&[(":main", 2), (":survivor", 7)]);
    }
}

#[test]
fn pthread_exit_ends_a_process_that_never_made_a_call() {
    scenario(PROGRAM, "main_leaves_without_calls").succeed().report().assert_clean();
}

#[test]
fn exit_flushes_while_another_thread_keeps_recording() {
    on_both_routes(PROGRAM, "exit_while_recording", |report| {
        assert_eq!(report.count(":main"), 2);
        assert!(report.count(":busy") >= 1000, "{report:#?}");
        assert_eq!(report.run().end.as_deref(), Some("finished"));
    });
}

#[test]
fn the_exit_status_is_the_programs_own() {
    let outcome = scenario(PROGRAM, "exit_status").run();
    assert_eq!(outcome.status.code(), Some(42));
    outcome.report().assert_ranges(&[(":main", 2)]);
}

#[test]
fn a_fatal_signal_still_ends_the_process() {
    assert_eq!(scenario(PROGRAM, "terminated").run().status.signal(), Some(libc::SIGTERM));
}

#[test]
fn an_idle_process_keeps_sending_frames_and_they_survive_its_death() {
    let running = scenario(PROGRAM, "idle_for_ever").spawn();
    running.wait_for_report(|report| report.count(":main") == 2 && report.run().windows >= 3);
    let report = running.kill().report();
    report.assert_ranges(&[(":main", 2)]);
    assert_eq!(report.run().end, None);
}

#[test]
fn a_daemon_that_closes_every_descriptor_keeps_its_files_and_the_log() {
    for launch in on_each_route("closes_descriptors") {
        let outcome = launch.succeed();
        assert_eq!(fs::read(outcome.path("own")).unwrap(), [b'x'; 253]);
        outcome.report().assert_clean_ranges(&[(":before", 10), (":after", 20)]);
    }
}

#[test]
fn a_plugin_that_links_the_library_can_be_unloaded() {
    let host = Build::new("linking/plugin_host.c").library(Library::None);
    for route in Route::BOTH {
        let flags = ["-shared", "-fPIC", "-DNAME=plugin"];
        let plugin = Build::new("linking/library.c").route(route).args(flags).output();
        let report =
            host.launch().recording().arg("load_and_unload").arg(plugin).succeed().report();
        report.assert_clean_ranges(&[(":plugin", 6), ("shared:both", 6)]);
    }
}
