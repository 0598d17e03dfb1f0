//! A path that is a file or a FIFO.

use std::fs::{self, File, OpenOptions};
use std::io::Read;
use std::path::Path;

use rangekeeper_tests::steady::size;
use rangekeeper_tests::tap::make_fifo;
use rangekeeper_tests::{LOG, Report, scenario};

use super::{MAX_SIZE, OUT};

const PROGRAM: &str = "sink.c";

/// Opening for writing too keeps the call from waiting for a writer.
fn open_fifo(path: &Path) -> File {
    make_fifo(path);
    OpenOptions::new().read(true).write(true).open(path).unwrap()
}

#[test]
fn a_restart_appends_to_the_log() {
    let first = scenario(PROGRAM, "little").succeed();
    let before = fs::read(first.path(LOG)).unwrap();
    scenario(PROGRAM, "little").env(OUT, first.path(LOG)).succeed();
    assert!(fs::read(first.path(LOG)).unwrap().starts_with(&before));
    let report = first.report();
    report.assert_ranges(&[(":work", 20)]);
    assert_eq!(report.runs.len(), 2);
    report.assert_clean();
}

#[test]
fn a_run_that_follows_a_torn_frame_is_read_in_full() {
    let first = scenario(PROGRAM, "little").succeed();
    OpenOptions::new().write(true).open(first.path(LOG)).unwrap().set_len(100).unwrap();
    scenario(PROGRAM, "little").env(OUT, first.path(LOG)).succeed();
    let report = first.report();
    report.assert_ranges(&[(":work", 10)]);
    assert_eq!(report.health["damaged_frames"], 1);
}

#[test]
fn percent_p_is_the_process_id_and_two_percent_signs_are_one() {
    let outcome = scenario(PROGRAM, "little").env(OUT, "%p-100%%p.rkf").succeed();
    assert_eq!(outcome.files(), [format!("{}-100%p.rkf", outcome.process_id)]);
}

#[test]
fn a_relative_path_survives_a_change_of_folder() {
    let outcome = scenario(PROGRAM, "changes_folder").succeed();
    outcome.report().assert_ranges(&[(":work", 30)]);
    assert_eq!(fs::read_dir(outcome.path("elsewhere")).unwrap().count(), 0);
}

#[test]
fn at_the_size_cap_the_log_ends_with_a_marker_and_one_warning() {
    for (setting, cap) in [("20000", 20_000), ("16K", 16_384), ("16KiB", 16_384)] {
        let outcome = scenario(PROGRAM, "much").env(MAX_SIZE, setting).succeed_with_warning();
        let size = size(outcome.path(LOG));
        assert!(size <= cap && size > cap - 2048, "{size} bytes under a cap of {setting}");
        assert_eq!(outcome.report().run().end.as_deref(), Some("size_cap"));
    }
}

#[test]
fn the_size_cap_counts_what_earlier_runs_wrote() {
    let run = || scenario(PROGRAM, "much_for_a_while").env(MAX_SIZE, "16KiB");
    let first = run().succeed_with_warning();
    run().env(OUT, first.path(LOG)).succeed_with_warning();
    assert!(size(first.path(LOG)) <= 16_384);
}

#[test]
fn a_large_cap_in_any_unit_changes_nothing() {
    for setting in ["1M", "1MiB", "5G", "5GiB"] {
        let report = scenario(PROGRAM, "much").env(MAX_SIZE, setting).succeed().report();
        assert_eq!(report.ranges.len(), 1000);
        report.assert_clean();
    }
}

#[test]
fn an_unwritable_path_gives_one_line_that_names_it() {
    let outcome =
        scenario(PROGRAM, "runs_either_way").env(OUT, "gone/x.rkf").succeed_with_warning();
    assert!(outcome.stderr.contains("gone/x.rkf"), "{outcome:#?}");
}

#[test]
fn a_path_too_long_for_any_system_gives_one_line() {
    scenario(PROGRAM, "runs_either_way").env(OUT, "x".repeat(10_000)).succeed_with_warning();
}

#[test]
fn a_full_disk_gives_one_line() {
    scenario(PROGRAM, "much_for_a_while").env(OUT, "/dev/full").succeed_with_warning();
}

#[test]
fn a_fifo_that_nobody_opens_holds_neither_start_nor_exit() {
    let launch = scenario(PROGRAM, "runs_either_way");
    make_fifo(&launch.path(LOG));
    let outcome = launch.run();
    assert!(outcome.status.success(), "{outcome:#?}");
}

#[test]
fn a_fifo_that_nobody_reads_does_not_hold_exit() {
    let launch = scenario(PROGRAM, "much_for_a_while");
    let _reader = open_fifo(&launch.path(LOG));
    let outcome = launch.succeed_with_warning();
    assert!(outcome.stderr.contains("lacks the run's last frames"), "{outcome:#?}");
}

#[test]
fn a_log_that_is_deleted_is_begun_anew_with_the_runs_totals() {
    scenario(PROGRAM, "deletes_its_log").succeed().report().assert_ranges(&[(":work", 30)]);
}

#[test]
fn a_forked_child_that_can_no_longer_open_the_log_still_writes_to_it() {
    scenario(PROGRAM, "forks_without_rights").succeed().report().assert_ranges(&[(":child", 10)]);
}

#[test]
fn a_reader_that_goes_away_raises_no_signal() {
    let outcome = scenario(PROGRAM, "start_with_a_brief_reader").without_env(OUT).run();
    assert!(outcome.status.success(), "{outcome:#?}");
}

#[test]
fn a_fifo_carries_a_whole_log() {
    let launch = scenario(PROGRAM, "little");
    let keeper = open_fifo(&launch.path(LOG));
    let mut reader = File::open(launch.path(LOG)).unwrap();
    let outcome = launch.succeed();
    drop(keeper);
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    fs::write(outcome.path("copy"), bytes).unwrap();
    Report::read(&[&outcome.path("copy")]).assert_clean_ranges(&[(":work", 10)]);
}
