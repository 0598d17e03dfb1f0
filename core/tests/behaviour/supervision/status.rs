//! Silence is not health.

use crate::support::*;

use rangekeeper_core::model::status::*;

const MS: u64 = 1_000_000;

impl Rig {
    fn status_after_a_round(&mut self) -> u32 {
        self.settle();
        self.status()
    }
}

/// @relation(DET-8, FM-18, scope=function)
#[test]
fn it_supervises_only_with_a_budget_and_between_the_first_round_and_the_last() {
    let mut rig = Rig::new();
    assert_eq!(rig.status(), NOT_RUNNING | NO_BUDGETS);
    assert_eq!(rig.status_after_a_round(), NO_BUDGETS);
    rig.recorder.add_budget(&rule("plan", at_most(10))).unwrap();
    rig.range("plan", 11);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    assert_eq!(rig.finish().state.degraded, 0);
    assert_eq!(rig.status(), NOT_RUNNING);
}

/// It has not looked at the open ranges.
///
/// @relation(DET-8, scope=function)
#[test]
fn a_round_that_began_before_the_first_budget_does_not_supervise() {
    let mut rig = Rig::new();
    rig.fill_queue();
    assert!(rig.poll() == Progress::More);
    rig.recorder.add_budget(&rule("plan", at_most(10))).unwrap();
    assert_eq!([rig.status_after_a_round(), rig.status_after_a_round()], [NO_BUDGETS, SUPERVISING]);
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
    rig.recorder.add_budget(&rule("tick", every(100))).unwrap();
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
    rig.recorder.configure(b"max = 60").unwrap_err();
    assert_eq!(rig.status(), CONFIGURATION_REFUSED);
    (0..=OPEN_PUSHES).for_each(|_| _ = rig.push_in(DEFAULT, "leak"));
    rig.close_window();
    assert_eq!(rig.status_after_a_round(), CONFIGURATION_REFUSED | RANGE_EVICTED);
}

/// @relation(DET-11, scope=function)
#[test]
fn tallies_degrade_only_what_depends_on_order_and_only_until_it_starts_again() {
    let mut rig = Rig::with(&[rule("plan", at_most(10)), rule("cycle", every(MS))]);
    for (name, expected) in [("plan", SUPERVISING), ("cycle", INCOMPLETE)] {
        rig.fill_queue();
        rig.range(name, 1);
        assert_eq!([rig.status_after_a_round(), rig.status_after_a_round()], [expected; 2]);
        rig.range(name, 1);
        assert_eq!(rig.status_after_a_round(), SUPERVISING);
    }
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
        assert_eq!(rig.status_after_a_round(), INCOMPLETE);
        for _ in 0..3 {
            rig.range("cycle", 10);
            assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING));
        }
        rig.ticks += 1;
        assert_eq!(rig.alarm_kinds(), [alarm::MISSING]);
    }
}

/// @relation(FM-14, scope=function)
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
    rig.recorder.add_budget(&rule("plan", at_most(10))).unwrap();
    assert_eq!([rig.status(), rig.status_after_a_round()], [NO_BUDGETS, SUPERVISING]);
}

/// @relation(DET-10, scope=function)
#[test]
fn each_loss_that_could_hide_a_hang_has_its_reason_and_gpu_losses_only_with_a_gpu_budget() {
    let cases = [
        (Health::CallsWithoutLane, THREAD_WITHOUT_LANE),
        (Health::StartsEvicted, RANGE_EVICTED),
        (Health::ReentrantCalls, CALL_LOST),
        (Health::BudgetsWithoutRow, CALL_LOST),
        (Health::GpuPoolEmpty, SUPERVISING),
        (Health::NamesCut, SUPERVISING),
    ];
    for (counter, expected) in cases {
        let mut rig = Rig::with(&[rule("plan", at_most(10))]);
        rig.recorder.health.count(counter);
        assert_eq!(rig.status_after_a_round(), expected);
        assert_eq!(rig.finish().state.degraded, expected & !SUPERVISING);
    }
    let rig = Rig::with(&[for_gpu(rule("gemm", at_most(10))), rule("plan", at_most(10))]);
    assert_eq!(rig.status(), SUPERVISING);
    rig.recorder.health.count(Health::GpuTimesLost);
    assert_eq!(rig.status(), GPU_TIME_LOST);
}

#[test]
fn a_reason_with_two_causes_still_shows() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.recorder.health.count(Health::PushesEvicted);
    rig.recorder.health.count(Health::StartsEvicted);
    rig.recorder.heartbeat.degrade(COLLECTOR_LATE);
    rig.ticks += 1000 * MS;
    assert_eq!(rig.status_after_a_round(), RANGE_EVICTED | COLLECTOR_LATE);
}

/// @relation(DET-13, scope=function)
#[test]
fn the_log_is_degraded_only_if_supervision_was_asked_for() {
    for is_refused in [false, true] {
        let mut rig = Rig::with(&[rule("noise", IGNORED)]);
        rig.recorder.health.count(Health::ReentrantCalls);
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
fn the_start_up_time_begins_again_when_recording_does() {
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
