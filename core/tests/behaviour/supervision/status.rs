//! Silence is not health.

use crate::support::*;

use rangekeeper_core::model::status::*;

/// @relation(DET-8, FM-18, scope=function)
#[test]
fn it_supervises_only_with_a_budget_and_between_the_first_round_and_the_last() {
    let mut rig = Rig::new();
    assert_eq!(rig.status(), NOT_RUNNING | NO_BUDGETS);
    assert_eq!(rig.status_after_a_round(), NO_BUDGETS);
    rig.add_budget(&rule("plan", at_most(10))).unwrap();
    rig.range("plan", 11);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    assert_eq!(rig.finish().state.degraded, 0);
    assert_eq!(rig.status(), NOT_RUNNING);
}

/// @relation(DET-5, scope=function)
#[test]
fn a_round_that_began_before_a_periods_budget_does_not_judge_the_period() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.ranges("noise", 3000, 0);
    rig.range("tick", 1);
    rig.ticks += 90;
    rig.push_in(DEFAULT, "tick");
    rig.ticks += 90;
    assert!(rig.poll() == Progress::More);
    rig.add_budget(&rule("tick", every(100))).unwrap();
    assert_eq!([rig.alarm_kinds(), rig.alarm_kinds()], [[], []]);
}

/// @relation(DET-9, FM-18, scope=function)
#[test]
fn a_collector_is_late_from_the_gap_on_until_a_round_comes_in_time() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.ticks += 100 * MS;
    assert_eq!(rig.status(), SUPERVISING);
    rig.ticks += 1;
    let statuses = [rig.status(), rig.status_after_a_round(), rig.status_after_a_round()];
    assert_eq!(statuses, [COLLECTOR_LATE, COLLECTOR_LATE, SUPERVISING]);
    assert_eq!(rig.finish().state.degraded, COLLECTOR_LATE);
}

/// @relation(DET-10, DET-13, scope=function)
#[test]
fn a_refusal_and_an_eviction_last() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.take(b"max = 60").unwrap_err();
    assert_eq!(rig.status(), CONFIGURATION_REFUSED);
    (0..=OPEN_PUSHES).for_each(|_| _ = rig.push_in(DEFAULT, "plan"));
    rig.close_window();
    assert_eq!(rig.status_after_a_round(), CONFIGURATION_REFUSED | RANGE_EVICTED);
}

/// @relation(DET-11, scope=function)
#[test]
fn more_starts_than_can_be_put_in_order_are_incomplete_and_raise_nothing() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    let row = rig.plain(Kind::PushPop, "cycle");
    (0..=ORDERED_EVENTS as u32).for_each(|turn| rig.time(MAIN + turn % 2, row, 10));
    assert_eq!((rig.status_after_a_round(), rig.alarm_kinds()), (INCOMPLETE, vec![]));
}

#[test]
fn time_with_recording_off_makes_no_period_late() {
    for polls_while_off in [true, false] {
        let mut rig = Rig::with(&[rule("cycle", every(10))]);
        rig.ranges("cycle", 3, 10);
        rig.recorder.set_recording(false);
        rig.ticks += 1000;
        let status = if polls_while_off { rig.status_after_a_round() } else { rig.status() };
        assert_eq!(status, RECORDING_OFF | if polls_while_off { INCOMPLETE } else { 0 });
        rig.recorder.set_recording(true);
        let unseen = if polls_while_off { 0 } else { RECORDING_OFF };
        assert_eq!(rig.status_after_a_round(), INCOMPLETE | unseen);
        for _ in 0..3 {
            rig.range("cycle", 10);
            assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING));
        }
        rig.ticks += 1;
        assert_eq!(rig.alarm_kinds(), [alarm::MISSING]);
    }
}

/// @relation(DET-5, scope=function)
#[test]
fn a_clock_that_steps_back_raises_nothing_and_supervision_goes_on() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    for step_back in [0, 5000, 0, 0] {
        rig.ticks -= step_back;
        rig.ranges("cycle", 3, 10);
        assert_eq!(rig.alarm_kinds(), []);
    }
    rig.ticks += 1;
    assert_eq!(rig.alarm_kinds(), [alarm::MISSING]);
}

/// @relation(DET-10, scope=function)
#[test]
fn a_thread_that_exits_inside_a_range_degrades_only_if_that_has_a_budget() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    for (name, expected) in [("other", SUPERVISING), ("plan", RANGE_EVICTED)] {
        rig.push_in(DEFAULT, name);
        rig.detach(MAIN);
        assert_eq!(rig.status_after_a_round(), expected);
    }
}

#[test]
fn a_pause_before_the_first_budget_is_no_lateness() {
    let mut rig = Rig::new();
    rig.settle();
    rig.ticks += 1000 * MS;
    rig.add_budget(&rule("plan", at_most(10))).unwrap();
    assert_eq!([rig.status(), rig.status_after_a_round()], [NO_BUDGETS, SUPERVISING]);
}

/// @relation(DET-13, scope=function)
#[test]
fn the_log_is_degraded_only_if_supervision_was_asked_for() {
    for is_refused in [false, true] {
        let mut rig = Rig::with(&[rule("noise", IGNORED)]);
        rig.recorder.heartbeat.degrade(CALL_LOST);
        is_refused.then(|| rig.recorder.refuse_configuration());
        let expected = u32::from(is_refused) * (CALL_LOST | CONFIGURATION_REFUSED);
        assert_eq!(rig.finish().state.degraded, expected);
    }
}

/// @relation(DET-16, scope=function)
#[test]
fn a_range_that_began_unwatched_degrades_until_it_ends() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    let other = rig.plain(Kind::PushPop, "other");
    let cases = [
        (other, UNSUPERVISED, SUPERVISING),
        (RangeId::NONE, Value::None, SUPERVISING),
        (RangeId::NONE, UNSUPERVISED, RECORDING_OFF),
    ];
    for (row, payload, expected) in cases {
        rig.push(MAIN, DEFAULT, row, payload);
        rig.push_in(DEFAULT, "inner");
        assert_eq!(rig.status_after_a_round(), expected);
        (0..2).for_each(|_| _ = rig.pop(MAIN, DEFAULT));
        assert_eq!(rig.status_after_a_round(), SUPERVISING);
    }
    assert_eq!(rig.finish().rows().len(), 2);
}

#[test]
fn time_with_recording_off_does_not_count_as_start_up_time() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    for on in [false, true] {
        rig.recorder.set_recording(on);
        for _ in 0..2 {
            rig.ticks += 9000 * MS;
            assert_eq!(rig.alarm_kinds(), []);
        }
    }
}

/// @relation(DET-5, scope=function)
#[test]
fn a_start_that_comes_before_the_first_round_after_a_pause_is_not_late() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    rig.range("cycle", 1);
    rig.recorder.set_recording(false);
    rig.ticks += 1000;
    rig.recorder.set_recording(true);
    rig.range("cycle", 1);
    assert_eq!(rig.alarm_kinds(), []);
}

/// The status in each poll of the next 1.2 s, as how many in a row had which. `turn` runs before each.
fn statuses(rig: &mut Rig, mut turn: impl FnMut(&mut Rig)) -> Vec<(usize, u32)> {
    let all = Vec::from_iter((0..120).map(|_| {
        rig.ticks += 10 * MS;
        turn(rig);
        rig.status_after_a_round()
    }));
    all.chunk_by(u32::eq).map(|same| (same.len(), same[0])).collect()
}

/// @relation(DET-11, scope=function)
#[test]
fn a_full_inbox_degrades_only_what_depends_on_order_and_then_for_the_hold() {
    let tolerant = tolerating(1, 3, at_most(10));
    let cases = [
        (at_most(10), vec![(120, SUPERVISING)]),
        (every(20 * MS), vec![(101, INCOMPLETE), (19, SUPERVISING)]),
        (tolerant, vec![(100, INCOMPLETE), (20, SUPERVISING)]),
    ];
    for (budget, expected) in cases {
        let mut rig = Rig::with(&[rule("plan", budget), rule("flood", at_most(1))]);
        let mut misses = if budget == at_most(10) { INBOX_SLOTS } else { 0 };
        let mut instances = if misses == 0 { INBOX_SLOTS + 1 } else { 1 };
        let turn = |rig: &mut Rig| {
            rig.ranges("flood", std::mem::take(&mut misses), 2);
            rig.ranges("plan", std::mem::replace(&mut instances, 1), 1);
        };
        assert_eq!(statuses(&mut rig, turn), expected);
    }
}

/// @relation(DET-11, scope=function)
#[test]
fn a_miss_whose_streak_reaches_back_to_a_loss_degrades_however_long_ago_that_was() {
    for (good_ones, expected) in [(1, INCOMPLETE), (2, SUPERVISING)] {
        let mut rig = Rig::with(&[rule("plan", tolerating(1, 3, at_most(10))), hog()]);
        rig.fill_inbox();
        rig.range("plan", 11);
        assert_eq!(statuses(&mut rig, |_| ()).last(), Some(&(20, SUPERVISING)));
        rig.ranges("plan", good_ones, 1);
        rig.range("plan", 11);
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], expected));
    }
}

/// @relation(DET-23, FM-14, scope=function)
#[test]
fn a_step_back_degrades_at_once_and_for_the_hold_and_streaks_raise_alarms_again() {
    let mut rig = Rig::with(&[rule("plan", tolerating(1, 3, at_most(10))), hog()]);
    rig.fill_inbox();
    rig.range("plan", 11);
    statuses(&mut rig, |_| ());
    rig.ticks -= 3_600_000 * MS;
    assert_eq!(rig.status(), CLOCK_STEPPED);
    assert_eq!(statuses(&mut rig, |_| ()), [(100, CLOCK_STEPPED), (20, SUPERVISING)]);
    rig.ranges("plan", 2, 11);
    assert_eq!(rig.alarm_kinds(), [alarm::OVERRUN]);
    assert_eq!(rig.finish().counter(Health::ClockSteps), 1);
}

/// @relation(DET-23, scope=function)
#[test]
fn a_step_back_between_two_polls_shows_by_what_was_timed_before_it() {
    let calls: [fn(&mut Rig); 3] = [
        |rig| rig.range("plan", 11),
        |rig| _ = rig.push_in(DEFAULT, "plan"),
        |rig| _ = rig.start_named("plan"),
    ];
    for call in calls {
        let mut rig = Rig::with(&[rule("plan", tolerating(1, 3, at_most(10)))]);
        rig.ticks += 50 * MS;
        call(&mut rig);
        rig.ticks -= 40 * MS;
        assert_eq!(rig.status_after_a_round(), CLOCK_STEPPED);
    }
}

/// @relation(DET-23, scope=function)
#[test]
fn a_range_that_was_open_at_a_step_degrades_until_it_ends_and_raises_no_underrun() {
    let mut rig = Rig::with(&[rule("plan", Budget { min_ns: 5, ..at_most(10) })]);
    rig.push_in(DEFAULT, "plan");
    rig.ticks -= 3_600_000 * MS;
    assert_eq!(statuses(&mut rig, |_| ()), [(120, CLOCK_STEPPED)]);
    rig.pop(MAIN, DEFAULT);
    assert_eq!(statuses(&mut rig, |_| ()), [(100, CLOCK_STEPPED), (20, SUPERVISING)]);
    assert_eq!(rig.alarms, []);
}

/// @relation(DET-22, scope=function)
#[test]
fn a_pop_too_many_degrades_only_after_a_range_with_a_budget_on_its_thread_and_in_its_domain() {
    let held = vec![(100, UNMATCHED_POP), (20, SUPERVISING)];
    let cases = [
        ("plan", MAIN, "", true),
        ("other", MAIN, "", false),
        ("plan", OTHER, "", false),
        ("plan", MAIN, "far", false),
    ];
    for (name, thread, domain, is_degraded) in cases {
        let mut rig = Rig::with(&[rule("plan", at_most(10))]);
        let domain = if domain.is_empty() { DEFAULT } else { rig.add_domain(domain) };
        rig.range(name, 1);
        rig.ticks += 100;
        rig.pop(thread, domain);
        assert_eq!(rig.status() == UNMATCHED_POP, is_degraded);
        let expected = if is_degraded { held.clone() } else { vec![(120, SUPERVISING)] };
        assert_eq!(statuses(&mut rig, |_| ()), expected);
    }
}

#[test]
fn a_harvest_is_late_only_while_work_with_a_budget_waits_for_it() {
    let mut rig = Rig::with(&[for_gpu(rule("gemm", at_most(10)))]);
    rig.launch(rig.kernel("relu"), 0);
    assert_eq!(statuses(&mut rig, |_| ()), [(120, SUPERVISING)]);
    let origin = rig.launch(rig.kernel("gemm"), 0);
    assert_eq!(
        statuses(&mut rig, |rig| rig.recorder.launches.count_harvest()),
        [(120, SUPERVISING)]
    );
    assert_eq!(statuses(&mut rig, |_| ()), [(10, SUPERVISING), (110, HARVEST_LATE)]);
    rig.thread(MAIN).harvested(&origin, 1);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
}

/// @relation(DET-3, DET-23, scope=function)
#[test]
fn a_range_that_is_open_at_a_step_and_is_its_names_only_start_makes_the_next_one_due() {
    let mut rig = Rig::with(&[rule("cycle", every(50 * MS))]);
    rig.push_in(DEFAULT, "cycle");
    rig.ticks -= 3_600_000 * MS;
    assert_eq!(statuses(&mut rig, |_| ()).last().unwrap().1, FAILING);
    assert_eq!(rig.alarm_kinds(), [alarm::MISSING]);
}

/// @relation(DET-4, scope=function)
#[test]
fn switching_recording_again_and_again_does_not_put_the_start_up_time_off_for_ever() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    for expected in [vec![], vec![alarm::NEVER_RAN]] {
        [false, true].into_iter().for_each(|on| rig.recorder.set_recording(on));
        rig.settle();
        rig.ticks += 6000 * MS;
        assert_eq!(rig.alarm_kinds(), expected);
    }
}
