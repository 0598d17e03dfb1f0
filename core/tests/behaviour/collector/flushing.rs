//! Closing a window early, and the queue that its frames wait in.

use crate::support::*;
use rangekeeper_core::collect::Collector;

/// @relation(DATA-28, scope=function)
#[test]
fn a_flush_writes_all_that_was_recorded_and_the_run_goes_on() {
    let mut rig = Rig::new();
    rig.ranges("plan", QUEUED + 5, 1);
    assert!(!rig.collector.is_flushing());
    rig.collector.flush();
    while rig.collector.is_flushing() {
        assert!(rig.frames.is_empty());
        assert_eq!(rig.poll() == Progress::More, rig.collector.is_flushing());
    }
    let log = rig.log();
    assert_eq!((log.row("plan").lifetime.count, log.end), (QUEUED as u64 + 5, None));
    rig.range("plan", 1);
    assert_eq!(rig.finish().row("plan").windows.len(), 2);
    rig.collector.flush();
    assert_eq!((rig.collector.is_flushing(), rig.poll()), (false, Progress::Stopped));
}

#[test]
fn a_flush_or_a_finish_waits_for_the_window_that_is_being_written() {
    for ask in [Collector::flush, Collector::finish] {
        let mut rig = Rig::new();
        rig.distinct_ranges(RANGES / 2);
        rig.monotonic_ns += WINDOW_NS;
        assert_eq!(rig.poll(), Progress::More);
        ask(&mut rig.collector);
        rig.settle();
        let log = rig.log();
        assert_eq!((log.headers.last().unwrap().window, log.rows().len()), (1, RANGES / 2));
        let states = rig.records().filter(|it| matches!(it, Record::State(_)));
        assert_eq!(states.count(), 2);
    }
}

#[test]
fn a_finish_overtakes_a_flush_and_is_not_put_off_by_one() {
    let mut rig = Rig::new();
    rig.collector.flush();
    rig.collector.finish();
    rig.collector.flush();
    assert_eq!((rig.settle(), rig.log().end), (Progress::Stopped, Some(end::FINISHED)));
}

/// Only a round that has seen every lane can close a window.
#[test]
fn no_window_closes_in_the_middle_of_a_round() {
    let mut rig = Rig::new();
    rig.fill_queue();
    rig.close_window();
    assert_eq!(rig.log().row("filler").windows[0].count, QUEUED as u64);
    for ask in [Collector::flush, Collector::finish] {
        let row = rig.plain(Kind::PushPop, "busy");
        (2..6).for_each(|thread| (0..QUEUED).for_each(|_| rig.time(thread, row, 1)));
        ask(&mut rig.collector);
        rig.settle();
        assert_eq!(rig.log().row("busy").windows.last().unwrap().count, 4 * QUEUED as u64);
    }
}

/// @relation(DATA-24, scope=function)
#[test]
fn a_frame_that_the_sink_refuses_is_offered_again() {
    let mut rig = Rig::new();
    rig.sink_is_stuck = true;
    assert!(rig.queue.is_empty());
    rig.close_window();
    assert!(!rig.queue.offer(|_| false) && !rig.queue.is_empty());
    assert_eq!([rig.take_frame(), rig.take_frame(), rig.queue.is_empty()], [true, false, true]);
}

#[test]
fn the_queue_holds_its_stated_frames_also_once_it_has_wrapped() {
    let mut rig = Rig::new();
    (0..10).for_each(|_| _ = rig.close_window());
    rig.sink_is_stuck = true;
    (0..2 * QUEUED_FRAMES + 10).for_each(|_| _ = rig.close_window());
    assert_eq!((0..).take_while(|_| rig.take_frame()).count(), QUEUED_FRAMES);
}
