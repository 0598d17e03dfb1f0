//! Whatever was written decodes, and totals are exact as of each range's last lifetime record.

use std::fs;
use std::ptr;
use std::thread;
use std::time::Duration;

use rangekeeper_tests::steady::{self, FRAME, OUTAGE_CYCLES, ROWS, Steady, size};
use rangekeeper_tests::tap::{Tap, make_fifo, open_for_reading};
use rangekeeper_tests::{LOG, Report, wait_until};

/// Numbers below a bound, the same in every run.
fn random(mut state: u64) -> impl FnMut(u64) -> u64 {
    move |bound| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % bound
    }
}

fn limit_file_size(program: &Steady, bytes: u64) {
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
    let id = program.running.process_id().cast_signed();
    // SAFETY: it reads only `limit`.
    assert_eq!(unsafe { libc::prlimit(id, libc::RLIMIT_FSIZE, &limit, ptr::null_mut()) }, 0);
}

/// A limit on the file's size stands in for the disk's. The third-party tests fill a real one.
#[test]
fn a_file_that_fills_up_in_mid_frame_goes_on_when_there_is_space() {
    let launch = steady::launch();
    let log = launch.path(LOG);
    let program = Steady::start(launch);
    let full = (size(&log) / FRAME as u64 + 1000) * FRAME as u64 + 500;
    limit_file_size(&program, full);
    wait_until("a full file", || size(&log) >= full);
    program.run_for(OUTAGE_CYCLES);
    steady::assert_exact_as_far_as_written(&log);
    limit_file_size(&program, libc::RLIM_INFINITY);
    program.wait_for_news(&log);
    let outcome = program.stop(1);
    let report = outcome.report();
    steady::assert_whole(&report, &outcome);
    assert_eq!(report.health["damaged_frames"], 1);
    assert!(report.health["frames_dropped"] > 0);
    assert_eq!(report.health["lost_frames"], report.health["frames_dropped"]);
}

#[test]
fn after_a_stuck_reader_even_ranges_that_went_idle_are_whole_before_the_run_ends() {
    let launch = steady::launch();
    let (fifo, copy) = (launch.path(LOG), launch.path("copy"));
    make_fifo(&fifo);
    let reader = open_for_reading(&fifo);
    let program = Steady::start(launch);
    program.run_for(OUTAGE_CYCLES);
    let busy_until = program.cycles();
    program.idle_odd_rows();
    program.run_for(100);
    let tap = Tap::of_file(&copy, reader);
    program.wait_for_news(&copy);
    wait_until("the idle ranges' totals", || {
        let ranges = Report::read(&[&copy]).ranges;
        ranges.len() == ROWS && ranges.iter().all(|range| range.count >= busy_until)
    });
    let outcome = program.stop(0);
    drop(tap);
    let report = Report::read(&[&copy]);
    steady::assert_whole(&report, &outcome);
    assert!(report.health["frames_dropped"] > 0);
    assert_eq!(report.health["lost_frames"], report.health["frames_dropped"]);
}

#[test]
fn a_logger_may_come_late_leave_and_return_with_a_new_fifo() {
    let launch = steady::launch();
    let (fifo, copy) = (launch.path(LOG), launch.path("copy"));
    make_fifo(&fifo);
    let program = Steady::start(launch);
    for _ in 0..2 {
        let _tap = Tap::of_file(&copy, open_for_reading(&fifo));
        program.wait_for_news(&copy);
    }
    fs::remove_file(&fifo).unwrap();
    program.run_for(OUTAGE_CYCLES);
    program.idle_odd_rows();
    steady::assert_exact_as_far_as_written(&copy);
    make_fifo(&fifo);
    // Exit follows at once, so it is exit that must find the logger.
    let tap = Tap::of_file(&copy, open_for_reading(&fifo));
    let outcome = program.stop_with_any_warning();
    drop(tap);
    assert!(outcome.stderr.lines().next().unwrap().contains("no reader yet"), "{outcome:#?}");
    let report = steady::assert_exact_as_far_as_written(&copy);
    // On a busy machine, exit's 200 ms may not be enough for all the frames that waited.
    if !outcome.stderr.contains("lacks the run's last frames") {
        steady::assert_whole(&report, &outcome);
        assert!(report.health["frames_dropped"] > 0);
    }
}

#[test]
fn sigkill_at_random_moments_leaves_exact_totals() {
    let mut random = random(6);
    for _ in 0..20 {
        let launch = steady::launch();
        let (log, progress) = (launch.path(LOG), launch.path("cycles"));
        let program = Steady::start(launch);
        program.wait_for_news(&log);
        thread::sleep(Duration::from_micros(random(60_000)));
        let _outcome = program.running.kill();
        let report = steady::assert_exact_as_far_as_written(&log);
        assert!(report.ranges.iter().all(|range| range.count <= size(&progress) + 1));
        assert_eq!(report.health["lost_frames"], 0);
    }
}

#[test]
fn with_a_fifth_of_the_frames_lost_the_rest_is_exact_and_the_loss_is_counted() {
    let program = Steady::start(steady::launch());
    program.run_for(100);
    program.idle_odd_rows();
    program.run_for(100);
    let outcome = program.stop(0);
    let (whole, lossy) = (fs::read(outcome.path(LOG)).unwrap(), outcome.path("lossy"));
    for seed in 0..10 {
        let mut random = random(seed);
        let of_windows = whole.chunks(FRAME).filter(|frame| frame[8] == 1);
        let kept: Vec<_> = of_windows.enumerate().filter(|_| random(5) != 0).collect();
        fs::write(&lossy, kept.iter().map(|it| it.1).collect::<Vec<_>>().concat()).unwrap();
        let report = steady::assert_exact_as_far_as_written(&lossy);
        // Only a frame between two others is certain to be missed.
        let (first, last) = (kept[0].0 as u64, kept[kept.len() - 1].0 as u64);
        let missing = last + 1 - kept.len() as u64;
        assert!((missing - first..=missing).contains(&report.health["lost_frames"]), "seed {seed}");
    }
}
