//! An NVTX call is safe wherever the host may make it, and so is a complaint.

use rangekeeper_tests::{Build, LOG, Launch, Library, Route, rangekeeper, starting};

fn build() -> Build {
    Build::new("anywhere.c").args(["-rdynamic"])
}

#[track_caller]
fn assert_recorded(launch: Launch, runs: usize, least: u64) {
    let report = launch.env("RANGEKEEPER_CATCH", "1").succeed().report();
    report.assert_clean();
    assert_eq!(
        Vec::from_iter(report.runs.iter().map(|run| run.end.as_deref())),
        vec![Some("finished"); runs]
    );
    assert!(report.count(":anywhere") >= least, "{}", report.count(":anywhere"));
}

#[test]
fn the_first_call_of_a_process_or_a_child_is_recorded_wherever_it_is_made() {
    let places = [
        ("in_the_earliest_initialiser", 1, 1),
        ("in_an_allocator", 3, 5),
        ("in_a_signal_handler", 3, 3),
        ("in_fork_handlers", 3, 6),
    ];
    for (route, (place, runs, least)) in
        Route::BOTH.into_iter().flat_map(|it| places.map(|place| (it, place)))
    {
        println!("{route:?} {place}");
        let launch = || build().route(route).launch().arg(place);
        assert_recorded(launch(), runs, least);
        assert_eq!(launch().without_env("RANGEKEEPER_OUT").succeed().files(), [""; 0]);
    }
}

#[test]
fn a_call_under_the_loaders_lock_is_recorded() {
    let plugin = Build::new("calls_its_host.c").library(Library::None).args(["-shared", "-fPIC"]);
    assert_recorded(build().launch().arg("under_the_loaders_lock").arg(plugin.output()), 2, 4);
}

#[test]
fn a_child_that_finds_the_loader_locked_for_ever_is_recorded() {
    assert_recorded(build().launch().arg("forked_beside_the_loaders_lock"), 2, 1);
}

/// With an allocator of the program's own, no thread can be started yet.
#[test]
fn a_run_that_dies_before_any_constructor_is_in_the_log() {
    for (flags, count) in [(Some("-DUSUAL_ALLOCATOR"), 1), (None, 0)] {
        let running = build().args(flags).launch().arg("hangs_early").spawn();
        running.wait_for_report(|it| it.ranges.len() == count);
        assert_eq!(running.kill().report().run().end, None);
    }
}

#[test]
fn run_has_no_library_loaded_from_inside_a_programs_allocator() {
    if rangekeeper_tests::target().triple.is_none() {
        let launch = rangekeeper(&["run", "--out", LOG, "--"]).args(starting(build().output()));
        let outcome = launch.arg("in_an_allocator").succeed_with_warning();
        assert!(outcome.stderr.contains("its own malloc"), "{outcome:#?}");
        assert_eq!(outcome.report().runs.len(), 3);
    }
}

#[test]
fn a_complaint_raises_no_signal_when_standard_error_may_not_grow() {
    let outcome = build().launch().arg("with_standard_error_full").run();
    assert_eq!((outcome.status.code(), outcome.stderr.len()), (Some(0), 1 << 20));
}

#[test]
fn a_program_under_a_deadline_policy_is_told_the_remedy() {
    let flags = ["-DDEADLINE", "-Wl,--wrap=sched_getscheduler,--wrap=pthread_create"];
    let launch = build().args(flags).launch().arg("in_the_earliest_initialiser");
    assert!(launch.succeed_with_warning().stderr.contains("give chrt the option -R"));
}
