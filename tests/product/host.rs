//! No harm: the host program behaves as if the library were not there.

use std::fs;

use rangekeeper_tests::{Build, LOG, Route, scenario};

const PROGRAM: &str = "host.c";
const OUT: &str = "RANGEKEEPER_OUT";

#[test]
fn the_signal_mask_and_dispositions_are_those_without_a_recording() {
    let recorded = scenario(PROGRAM, "signal_state").succeed();
    let plain = scenario(PROGRAM, "signal_state").without_env(OUT).succeed();
    assert_eq!(recorded.stdout.lines().count(), 3);
    assert_eq!(recorded.stdout, plain.stdout);
}

#[test]
fn the_librarys_threads_block_every_signal() {
    scenario(PROGRAM, "library_threads_block_signals").succeed().report().assert_clean();
}

#[test]
fn a_signal_that_the_program_waits_for_reaches_it() {
    scenario(PROGRAM, "waits_for_signal").succeed().report().assert_ranges(&[(":work", 1)]);
}

#[test]
fn no_call_changes_errno() {
    for route in Route::BOTH {
        let outcome = Build::new(PROGRAM).route(route).launch().arg("errno_is_kept").succeed();
        outcome.report().assert_ranges(&[(":attaches", 3), (":wide", 3)]);
    }
}

#[test]
fn errno_is_zero_in_main_after_a_failed_start() {
    scenario(PROGRAM, "errno_at_start").env(OUT, "missing/log.rkf").succeed_with_warning();
}

#[test]
fn the_log_has_one_descriptor_that_appends_and_one_for_its_tail_and_both_close_on_exec() {
    scenario(PROGRAM, "log_descriptor").succeed().report().assert_clean();
}

#[test]
fn the_log_never_takes_the_place_of_a_closed_standard_stream() {
    let launch = scenario(PROGRAM, "start_without_standard_streams").arg(LOG).without_env(OUT);
    launch.succeed().report().assert_ranges(&[(":work", 1)]);
}

#[test]
fn standard_output_holds_only_what_the_program_printed() {
    assert_eq!(scenario(PROGRAM, "prints").succeed().stdout, "before, after");
}

#[test]
fn a_log_that_meets_the_file_size_limit_raises_no_signal() {
    let outcome = scenario(PROGRAM, "file_size_limit").succeed_with_warning();
    assert_eq!(fs::metadata(outcome.path(LOG)).unwrap().len(), 4096);
}

#[test]
fn without_a_log_path_nothing_starts_and_nothing_is_written() {
    for route in Route::BOTH {
        let launch = || Build::new(PROGRAM).route(route).launch().arg("switched_off");
        for launch in [launch().without_env(OUT), launch().env(OUT, "")] {
            assert_eq!(launch.succeed().files(), [""; 0]);
        }
    }
}

#[test]
fn with_a_log_path_the_file_and_two_threads_exist_before_any_call() {
    scenario(PROGRAM, "started_at_load").succeed().report().assert_clean();
}

#[test]
fn a_library_that_is_off_stays_off_in_a_child_and_writes_to_no_argument() {
    let build = Build::new(PROGRAM).route(Route::RealSymbols);
    let launch = build.launch().without_env(OUT);
    assert_eq!(launch.arg("forks_while_off").succeed().files(), [""; 0]);
}
