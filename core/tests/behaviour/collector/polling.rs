//! When windows close, and how much one poll does.

use crate::support::*;

use rangekeeper_core::frame::records::Header;

/// @relation(DATA-22, DATA-27, scope=function)
#[test]
fn an_idle_process_sends_one_frame_a_window() {
    let mut rig = Rig::new();
    let began = rig.monotonic_ns;
    for _ in 0..20 {
        rig.monotonic_ns += WINDOW_NS / 4;
        assert_eq!(rig.poll(), Progress::Done);
    }
    let expected = (0..5).map(|window| {
        let monotonic_ns = began + (window + 1) * WINDOW_NS;
        let wall_ns = monotonic_ns + WALL_OFFSET_NS;
        Header { run: 1, sequence: window, window, monotonic_ns, wall_ns, window_ns: WINDOW_NS }
    });
    assert_eq!(rig.log().headers, Vec::from_iter(expected));
}

#[test]
fn a_late_collector_closes_one_long_window_and_says_how_late_it_was() {
    let mut rig = Rig::new();
    rig.range("plan", 10);
    rig.monotonic_ns += 7 * WINDOW_NS;
    rig.settle();
    rig.settle();
    let log = rig.log();
    assert_eq!(Vec::from_iter(log.headers.iter().map(|header| header.window_ns)), [7 * WINDOW_NS]);
    assert_eq!(log.run.longest_poll_gap_ns, 7 * WINDOW_NS);
    assert_eq!(log.row("plan").lifetime.count, 1);
}

#[test]
fn a_window_closes_on_time_though_the_collectors_clock_was_set_back() {
    let mut rig = Rig::new();
    rig.monotonic_ns += WINDOW_NS / 2;
    rig.poll();
    rig.monotonic_ns -= 60 * WINDOW_NS;
    rig.poll();
    assert!(rig.frames.is_empty());
    rig.monotonic_ns += WINDOW_NS / 2;
    rig.poll();
    assert_eq!(rig.log().health, health([(Health::ClockBackwards, 1)]));
}

/// @relation(TIME-5, scope=function)
#[test]
fn a_poll_takes_its_budget_of_samples_and_says_that_there_are_more() {
    let mut rig = Rig::new();
    rig.fill_queue();
    assert_eq!(rig.poll(), Progress::More);
    // The samples that fit now show how many the poll took.
    rig.ranges("plan", SAMPLES_PER_POLL + 5, 1);
    assert_eq!(rig.finish().row("plan").lifetime.tallied, 5);
}

#[test]
fn a_thread_that_keeps_its_queue_full_holds_up_neither_others_nor_the_window() {
    let mut rig = Rig::new();
    rig.fill_queue();
    let quiet = rig.plain(Kind::PushPop, "quiet");
    rig.time(MAIN + 1, quiet, 10);
    rig.monotonic_ns += WINDOW_NS;
    for _ in 0..QUEUED.div_ceil(SAMPLES_PER_POLL) + 1 {
        rig.poll();
        rig.ranges("filler", SAMPLES_PER_POLL, 1);
    }
    assert_eq!(rig.log().row("quiet").lifetime.count, 1);
}

/// @relation(TIME-6, scope=function)
#[test]
fn a_large_window_is_written_a_few_frames_a_poll() {
    let mut rig = Rig::new();
    (0..RANGES).for_each(|number| rig.range(&word(number), 1000));
    rig.monotonic_ns += WINDOW_NS;
    let mut progress = Progress::More;
    while progress == Progress::More {
        let before = rig.frames.len();
        progress = rig.poll();
        // One frame was begun by the poll before, and the last row may reach into another.
        assert!(rig.frames.len() - before <= WINDOW_WORK_PER_POLL / FRAME_BYTES + 2);
    }
    assert_eq!(progress, Progress::Done);
    let log = rig.log();
    assert!(log.headers.iter().all(|header| header.window == 0));
    assert_eq!(log.rows().len(), RANGES);
}

#[test]
fn samples_wait_until_the_clocks_rate_is_known() {
    let mut rig = Rig::new();
    let rate = rig.rate.take();
    rig.range("plan", 500);
    assert_eq!(rig.close_window(), Progress::Done);
    let early = rig.log();
    assert_eq!((early.headers.len(), early.run.clock, early.rows().len()), (1, clock::NONE, 0));

    rig.rate = rate;
    let log = rig.finish();
    assert_eq!((log.run.clock, log.run.ticks_per_second), (clock::APPLICATION, 1_000_000_000));
    assert_eq!(log.row("plan").lifetime.total_ns, 500);
}

#[test]
fn a_finished_run_writes_nothing_more() {
    let mut rig = Rig::new();
    assert_eq!(rig.finish().end, Some(end::FINISHED));
    let written = rig.frames.len();
    rig.range("late", 10);
    rig.collector.finish();
    assert_eq!(rig.close_window(), Progress::Stopped);
    assert_eq!(rig.frames.len(), written);
}

/// @relation(DATA-28, scope=function)
#[test]
fn the_last_window_has_a_tally_of_every_row_and_what_came_during_the_pass_before() {
    let mut rig = Rig::new();
    rig.fill_queue();
    let tally_all = |rig: &mut Rig| (1..RANGES).for_each(|number| rig.range(&word(number), 7));
    tally_all(&mut rig);
    // The third poll stops in the middle of a bank.
    (0..3).for_each(|_| assert_eq!(rig.poll(), Progress::More));
    rig.fill_queue();
    tally_all(&mut rig);
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::SamplesTallied, 2 * (RANGES - 1))]));
    assert_eq!(log.row("filler").lifetime.count, 2 * QUEUED as u64);
    let twice = log.rows().into_values().filter(|row| row.lifetime.total_ns == 14);
    assert_eq!(twice.count(), RANGES - 1);
}

/// @relation(DATA-27, scope=function)
#[test]
fn a_process_is_idle_from_an_empty_window_until_its_next_sample() {
    let mut rig = Rig::new();
    let mut idle = vec![rig.collector.is_idle()];
    for has_sample in [false, true, false] {
        if has_sample {
            rig.range("work", 5);
        }
        rig.settle();
        idle.push(rig.collector.is_idle());
        rig.close_window();
        idle.push(rig.collector.is_idle());
    }
    assert_eq!(idle, [false, false, true, false, false, false, true]);
}
