//! Faults and losses that meet, and the edges of what the status says of them.

use crate::support::*;
use rangekeeper_core::limits::{FAMILIES, INBOX_SLOTS};
use rangekeeper_core::model::alarm::*;
use rangekeeper_core::model::status::*;

/// @relation(DET-1, scope=function)
#[test]
fn gpu_work_is_held_against_its_budget_in_nanoseconds_whatever_a_tick_is() {
    let mut rig = Rig::with_window(0);
    rig.rate = Rate::new(4, Nanos(1));
    rig.configure(&[for_gpu(rule("scan", at_most(1000)))]).unwrap();
    rig.settle();
    let row = rig.kernel("scan");
    [10, 1000, 1001].into_iter().for_each(|nanos| rig.run_on_gpu(row, nanos));
    assert_eq!(rig.alarm_kinds(), [OVERRUN]);
}

/// @relation(DET-1, DET-20, scope=function)
#[test]
fn misses_that_come_in_the_middle_of_a_round_displace_none_that_it_has_yet_to_read() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    (11..1011).for_each(|ticks| rig.range("plan", ticks));
    assert_eq!(rig.poll(), Progress::More);
    (1011..2011).for_each(|ticks| rig.range("plan", ticks));
    rig.settle();
    rig.settle();
    assert_eq!(sorted(rig.alarms.iter().map(|it| it.observed_ns)), Vec::from_iter(11..2011));
}

/// @relation(DET-2, scope=function)
#[test]
fn each_range_that_hangs_in_the_same_place_has_its_own_stall() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    for _ in 0..2 {
        rig.push_in(DEFAULT, "plan");
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING));
        rig.ticks += 11;
        assert_eq!(rig.alarm_kinds(), [STALL]);
        rig.pop(MAIN, DEFAULT);
        assert_eq!(rig.alarm_kinds(), [OVERRUN]);
    }
}

/// @relation(DET-10, DET-11, scope=function)
#[test]
fn a_reason_that_holds_for_a_while_and_for_good_at_once_is_still_one() {
    let rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.recorder.heartbeat.degrade(CALL_LOST);
    rig.recorder.heartbeat.degrade_for_a_while(CALL_LOST);
    assert_eq!(rig.status(), CALL_LOST);
}

/// @relation(DET-23, scope=function)
#[test]
fn a_reading_may_be_a_millisecond_behind_the_last_round() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    let after = [MS, 1].map(|back| {
        rig.ticks -= back;
        rig.status()
    });
    assert_eq!(after, [SUPERVISING, CLOCK_STEPPED]);
}

/// @relation(DATA-9, scope=function)
#[test]
fn a_counter_that_wraps_has_not_stepped() {
    let mut rig = Rig::with_window(0);
    rig.ticks = u64::MAX - 5;
    rig.settle();
    rig.ticks = 5;
    rig.settle();
    assert_eq!(rig.finish().counter(Health::ClockSteps), 0);
}

/// @relation(DET-11, scope=function)
#[test]
fn the_hold_lasts_as_long_as_a_watchdog_asks_for() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.recorder.names.rules.lengthen_default_hold(Nanos(3000 * MS));
    assert_eq!(rig.finish().timeouts.map(|it| it.hold_ns), Some(3000 * MS));
    assert_eq!(Rig::new().finish().timeouts, None);
}

#[test]
fn a_harvest_has_its_time_from_the_first_round_and_anew_after_a_step() {
    let mut rig = Rig::with_window(0);
    rig.configure(&[for_gpu(rule("scan", at_most(1000)))]).unwrap();
    rig.launch(rig.kernel("scan"), 0);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    rig.ticks -= 1000 * MS;
    let late = [0, 100 * MS, 1].map(|ticks| {
        rig.ticks += ticks;
        rig.status_after_a_round() & HARVEST_LATE != 0
    });
    assert_eq!(late, [false, false, true]);
}

/// @relation(DET-27, scope=function)
#[test]
fn a_stale_alarm_has_the_exact_age_and_its_incident_all_that_ran_since_the_timestamp() {
    let age = AgeLimit { max_ns: 100 * MS, clock: stamp_clock::MONOTONIC, unit_ns: 1 };
    let mut rig = Rig::with_window(0);
    rig.rate = Rate::new(1, Nanos(1000));
    rig.configure(&[rule("act", Budget { age, ..Budget::default() })]).unwrap();
    rig.settle();
    let (began, stamp) = (rig.ticks, Value::Unsigned(rig.monotonic_ns - 7));
    rig.range("sense", 1000);
    rig.ticks += 150_000;
    rig.range("plan", 48_000);
    let row = rig.plain(Kind::PushPop, "act");
    rig.push(MAIN, DEFAULT, row, stamp);
    (rig.ticks, rig.monotonic_ns) = (rig.ticks + 1000, rig.monotonic_ns + 200 * MS);
    rig.pop(MAIN, DEFAULT);
    let log = rig.finish();
    let alarm = rig.alarms[0];
    assert_eq!((alarm.kind, alarm.observed_ns), (STALE, 200 * MS + 7));
    assert!(alarm.start.0.abs_diff(began) <= 1);
    assert_eq!(sorted(log.spans.iter().map(|it| log.name_of(it.row))), ["act", "plan", "sense"]);
}

/// @relation(DET-17, scope=function)
#[test]
fn an_overrun_stands_for_a_late_start_only_if_it_is_of_that_cycle_and_half_as_long() {
    for (overrun, ms, kept) in [("cycle", 60, OVERRUN), ("cycle", 20, LATE), ("other", 60, LATE)] {
        let max = at_most((ms - 1) * MS);
        let mut rig =
            Rig::with(&[rule("cycle", Budget { period_ns: 30 * MS, ..max }), rule("other", max)]);
        for name in ["cycle", "other"] {
            rig.range(name, if name == overrun { ms * MS } else { 0 });
        }
        rig.ticks += (100 - ms) * MS;
        rig.range("cycle", 1);
        let kinds = Vec::from_iter(rig.finish().incidents.values().map(|it| it.kind));
        assert_eq!(kinds, [kept], "{overrun} {ms}");
    }
}

/// @relation(DET-28, scope=function)
#[test]
fn the_usual_time_is_the_least_of_the_first_eight() {
    let mut rig = Rig::new();
    [9, 1, 9, 9, 9, 9, 9, 90, 20].into_iter().for_each(|ms| rig.range("detect", ms * MS));
    let log = rig.finish();
    assert_eq!((log.incidents[&1].kind, log.incidents[&1].limit_ns / 1000), (OUTLIER, 999));
}

#[test]
fn a_step_is_counted_also_by_a_round_on_the_tick_of_the_last() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.recorder.heartbeat.degrade_for_a_while(CLOCK_STEPPED);
    assert_eq!(rig.finish().counter(Health::ClockSteps), 1);
}

#[test]
fn a_value_budget_whose_mark_never_has_a_payload_has_never_run() {
    let mut rig = Rig::with(&[rule("depth", between(0.0, 1.0))]);
    rig.mark(Kind::Mark, "depth");
    rig.finish();
    assert_eq!(rig.alarm_kinds(), [NEVER_RAN]);
}

#[test]
fn the_incident_of_a_first_start_that_comes_too_late_is_that_moment() {
    let mut rig = Rig::configured(
        Settings { startup_ns: MS, ..Settings::default() },
        &[rule("cycle", every(MS))],
    );
    rig.pass(2 * MS);
    rig.settle();
    rig.range("cycle", 500);
    let incident = rig.finish().incidents[&1];
    assert_eq!((incident.kind, incident.instance.duration_ns), (NEVER_RAN, 0));
}

#[test]
fn a_numbered_name_that_is_overdue_while_its_family_grows_leaves_supervision_unsure() {
    for earlier_families in [0, FAMILIES - 1] {
        // Names with a budget have their own table of families.
        let mut rig = Rig::with(&[rule("frame *", every(10)), rule("w*", at_most(10))]);
        (0..earlier_families).for_each(|it| rig.range(&format!("w{} 1", word(it)), 0));
        for frame in 0..3 {
            rig.range(&format!("frame {frame}"), 6);
        }
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], INCOMPLETE));
    }
}

/// @relation(DET-8, scope=function)
#[test]
fn flushes_and_polls_that_find_the_same_reason_do_not_cancel_it() {
    // Each bit says whether a step is a flush, or a poll.
    for steps in 0..16 {
        let mut rig = Rig::with(&[rule("plan", at_most(10))]);
        for step in 0..4 {
            [false, true].into_iter().for_each(|is_on| rig.recorder.set_recording(is_on));
            if steps >> step & 1 == 1 {
                rig.collector.flush();
                assert_eq!(rig.status_after_a_round(), RECORDING_OFF);
                // This one finds nothing.
                rig.collector.flush();
            }
            assert_eq!(rig.status_after_a_round(), RECORDING_OFF);
        }
        let next = if steps >> 3 == 1 { RECORDING_OFF } else { SUPERVISING };
        assert_eq!([(); 2].map(|()| rig.status_after_a_round()), [next, SUPERVISING]);
    }
}

/// @relation(DET-9, scope=function)
#[test]
fn the_further_polls_of_a_burst_do_not_hide_a_late_collector_while_an_alarm_waits() {
    for quarters in 1..=4 {
        let mut rig = Rig::with(&[rule("plan", at_most(10))]);
        rig.recorder.heartbeat.await_handler(Ticks(rig.ticks));
        rig.ranges("filler", quarters * QUEUED / 4, 1);
        rig.ticks += 200 * MS;
        rig.settle();
        rig.recorder.heartbeat.all_heard();
        assert_eq!(rig.status(), COLLECTOR_LATE);
    }
}

/// @relation(DET-8, scope=function)
#[test]
fn a_flush_does_not_use_up_the_answer_that_says_that_recording_was_off() {
    for flush_after in [false, true] {
        let mut rig = Rig::with(&[rule("plan", at_most(10))]);
        for is_on in [false, true] {
            rig.recorder.set_recording(is_on);
            if is_on == flush_after {
                rig.collector.flush();
                rig.settle();
            }
        }
        assert_eq!([(); 2].map(|()| rig.status_after_a_round()), [RECORDING_OFF, SUPERVISING]);
        rig.collector.flush();
        assert_eq!(rig.status_after_a_round(), SUPERVISING);
    }
}

/// @relation(DET-27, scope=function)
#[test]
fn an_integer_time_since_1970_is_stale_from_one_nanosecond_past_its_limit() {
    let age = AgeLimit { max_ns: MS, clock: stamp_clock::REALTIME, unit_ns: 1 };
    for (older, expected) in [(0, vec![]), (1, vec![STALE; 2])] {
        let mut rig = Rig::with(&[rule("act", Budget { age, ..Budget::default() })]);
        let (row, stamp) = (rig.plain(Kind::Mark, "act"), rig.now().realtime.0 - MS - older);
        rig.instant(MAIN, row, Value::Unsigned(stamp));
        rig.instant(MAIN, row, Value::Signed(stamp.cast_signed()));
        let row = rig.plain(Kind::PushPop, "act");
        rig.push(MAIN, DEFAULT, row, Value::Float(f64::NAN));
        rig.pop(MAIN, DEFAULT);
        assert_eq!(rig.alarm_kinds(), expected);
    }
}

#[test]
fn rounds_on_the_tick_of_an_open_start_do_not_fill_the_order_with_it() {
    let mut rig = Rig::with(&[rule("cycle", every(MS))]);
    rig.push_in(DEFAULT, "cycle");
    (0..=ORDERED_EVENTS).for_each(|_| _ = rig.poll());
    assert_eq!(rig.status(), SUPERVISING);
}

/// @relation(DET-20, scope=function)
#[test]
fn a_flood_of_misses_leaves_a_periodic_range_its_place_in_the_inbox() {
    let mut rig = Rig::with(&[rule("flood", at_most(10)), rule("cycle", every(MS))]);
    rig.ranges("flood", INBOX_SLOTS, 11);
    rig.range("cycle", 1);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
}

#[test]
fn a_clock_that_turns_out_much_slower_before_the_first_budget_costs_supervision_nothing() {
    let mut rig = Rig::with_window(0);
    rig.settle();
    rig.rate = Rate::new(1, Nanos(1000));
    assert_eq!(rig.status_after_a_round(), NO_BUDGETS);
    rig.configure(&[rule("plan", at_most(MS))]).unwrap();
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
}
