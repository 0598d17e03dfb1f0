//! A sink that is slow, or stuck.

use crate::support::*;

use std::collections::BTreeMap;

/// Closes windows, with a range in each, until one waits for the sink. Also says how many.
fn blocked() -> (Rig, u64) {
    let mut rig = Rig::new();
    rig.sink_is_stuck = true;
    let windows = (1..=QUEUED_FRAMES as u64).find(|_| {
        rig.range("plan", 100);
        rig.close_window() == Progress::Blocked
    });
    (rig, windows.expect("a full frame queue blocks"))
}

#[test]
fn a_sink_that_recovers_within_a_window_loses_nothing() {
    let (mut rig, windows) = blocked();
    rig.monotonic_ns += WINDOW_NS - 1;
    assert_eq!(rig.settle(), Progress::Blocked);
    let log = rig.finish();
    assert_eq!(log.health, health([]));
    assert_eq!(log.row("plan").windows.len() as u64, windows);
}

/// @relation(TIME-7, FM-8, scope=function)
#[test]
fn samples_are_collected_while_a_window_waits_for_the_sink() {
    let (mut rig, _) = blocked();
    for _ in 0..2 {
        rig.fill_queue();
        assert_eq!(rig.settle(), Progress::Blocked);
    }
    assert_eq!(rig.finish().health, health([]));
}

/// @relation(DATA-23, FM-8, scope=function)
#[test]
fn a_stuck_sink_costs_counted_frames_but_no_totals() {
    let (mut rig, windows) = blocked();
    for window in 0..100 {
        rig.range("plan", if window == 70 { 9000 } else { 100 });
        if window == 70 {
            rig.range("only in a dropped frame", 5);
        }
        rig.close_window();
        rig.settle();
    }
    let log = rig.finish();
    let missing = log.headers.last().unwrap().sequence as usize + 1 - log.headers.len();
    assert_eq!(log.health, health([(Health::FramesDropped, missing)]));

    let plan = log.row("plan");
    assert!(plan.windows.iter().all(|window| window.max_ns == 100), "the slow window was dropped");
    assert_eq!(plan.lifetime.count, windows + 100);
    assert_eq!(plan.lifetime.total_ns, (windows + 99) * 100 + 9000);
    assert_eq!((plan.lifetime.max_ns, plan.worst.unwrap().duration_ns), (9000, 9000));
    assert_eq!(log.row("only in a dropped frame").lifetime.total_ns, 5);
}

#[test]
fn the_last_window_waits_for_the_sink_however_long_it_takes() {
    let (mut rig, _) = blocked();
    rig.collector.finish();
    for _ in 0..100 {
        assert_eq!(rig.close_window(), Progress::Blocked);
    }
    let log = rig.finish();
    assert_eq!((log.end, log.health), (Some(end::FINISHED), health([])));
}

/// A step begins once the queue has space for the largest row. Freeing one frame at a time gives the
/// row no more space than that.
#[test]
fn the_largest_row_fits_the_least_space_that_a_step_begins_with() {
    let (mut rig, _) = blocked();
    let longest = |letter: &str| letter.repeat(NAME_BYTES);
    let domain = rig.add_domain(&longest("d"));
    rig.name_category(domain, 1, &longest("c"));
    rig.name_category(domain, 2, &longest("k"));
    rig.name_thread(MAIN, &longest("t"));
    let row = rig.row(MAIN, rig.key(Kind::PushPop, domain, 1), &longest("r"));
    let parent = rig.row(MAIN, rig.key(Kind::PushPop, domain, 2), &longest("p"));
    rig.push(MAIN, DEFAULT, parent, Value::None);
    // The least duration of every bucket below 2⁶³, often enough for a count to take two bytes.
    let durations = (0..16).chain((0..59).flat_map(|shift| (16..32).map(move |top| top << shift)));
    let mut expected = BTreeMap::new();
    for duration in durations {
        (0..128).for_each(|_| rig.time(MAIN, row, duration));
        expected.insert(bucket(duration), 128);
        assert_eq!(rig.settle(), Progress::Blocked);
    }

    while rig.settle() == Progress::Blocked {
        assert!(rig.take_frame());
    }
    let log = rig.finish();
    // The longest durations take the clock more than half way round.
    let steps = log.counter(Health::ClockSteps) as usize;
    assert_eq!(log.health, health([(Health::OpenAtEnd, 1), (Health::ClockSteps, steps)]));
    let figures = log.row(&longest("r"));
    assert_eq!(figures.buckets, expected);
    let worst = figures.worst.unwrap();
    assert_eq!(log.key(worst.parent).category, longest("k"));
    assert_eq!(log.text(space::STRING, worst.thread_name), Some(&*longest("t")));
}

#[test]
fn a_window_waits_as_soon_as_the_queue_has_no_space_for_the_largest_step() {
    let (mut rig, _) = blocked();
    assert_eq!((0..).take_while(|_| rig.take_frame()).count(), QUEUED_FRAMES - 9);
}
