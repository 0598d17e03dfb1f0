//! The real collector's rounds, while a thread is stopped at each step of a range that is tallied, and
//! with a budget that is added at each step of a round.

use crate::shorthand::{attach, budget, row};
use rangekeeper_models::inside::{begin_run, round_at};
use rangekeeper_models::model::status::{INCOMPLETE, NO_BUDGETS};
use rangekeeper_models::model::{Budget, DomainId, Ticks, Value, alarm};
use rangekeeper_models::record::Thread;
use rangekeeper_models::rules::blob::Entry;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{Plain, at_each_step, interrupted};

fn time(thread: &mut Thread, name: &str, start: u64, end: u64) {
    thread.push(DomainId::DEFAULT, row(name), Value::None, || Ticks(start));
    thread.pop(DomainId::DEFAULT, Ticks(end));
}

fn fill_queue(thread: &mut Thread, now: u64) {
    (0..2).for_each(|_| time(thread, "noise", now, now));
}

fn supervise_tick(limits: Budget) {
    RECORDER.add_budget(&Entry { budget: limits, ..budget("tick") }).unwrap();
}

fn add_period() {
    supervise_tick(Budget { period_ns: 100, tolerance_ns: 20, ..Budget::default() });
}

fn add_tolerance() {
    supervise_tick(Budget { max_ns: 10, tolerated: 1, of_last: 2, ..Budget::default() });
}

/// "tick" has run at 100, is due by 220, and may take 10. The queue is full.
fn supervised() -> Thread {
    begin_run();
    supervise_tick(Budget { max_ns: 10, period_ns: 100, tolerance_ns: 20, ..Budget::default() });
    let mut thread = attach(1);
    time(&mut thread, "tick", 100, 101);
    quiet_round::<110>();
    fill_queue(&mut thread, 120);
    thread
}

fn quiet_round<const AT: u64>() {
    assert_eq!(round_at(Ticks(AT)), []);
}

/// @relation(DET-5, FM-5, scope=function)
#[test]
fn a_start_in_a_bank_that_is_held_up_is_not_missing() {
    at_each_step(|step| {
        let mut thread = supervised();
        time(&mut thread, "tick", 200, 201);
        interrupted(step, quiet_round::<230>, || time(&mut thread, "noise", 210, 230));
        quiet_round::<240>();
    });
}

/// @relation(DET-5, DET-6, FM-5, scope=function)
#[test]
fn the_round_after_a_bank_was_held_up_reads_the_other_bank_too() {
    for (end, alarms) in [(201, &[][..]), (215, &[alarm::OVERRUN])] {
        at_each_step(move |step| {
            let mut thread = supervised();
            interrupted(step, quiet_round::<150>, || time(&mut thread, "noise", 130, 150));
            fill_queue(&mut thread, 160);
            time(&mut thread, "tick", 200, end);
            assert_eq!(round_at(Ticks(230)), alarms, "step {step}");
        });
    }
}

/// @relation(DET-5, scope=function)
#[test]
fn a_round_that_is_held_up_passes_on_that_recording_was_off() {
    at_each_step(|step| {
        let mut thread = supervised();
        [false, true].into_iter().for_each(|on| RECORDER.set_recording(on));
        interrupted(step, quiet_round::<230>, || time(&mut thread, "noise", 210, 230));
        quiet_round::<240>();
    });
}

/// @relation(DET-11, scope=function)
#[test]
fn a_round_that_is_held_up_passes_on_that_an_order_was_lost() {
    static REASONS: Plain<u32> = Plain::new();
    fn round() {
        quiet_round::<150>();
        REASONS.set(REASONS.get() | RECORDER.status(|| Ticks(150)));
    }
    at_each_step(|step| {
        begin_run();
        supervise_tick(Budget { max_ns: 10, tolerated: 1, of_last: 4, ..Budget::default() });
        let [mut slow, mut stopped] = [attach(1), attach(2)];
        fill_queue(&mut slow, 20);
        fill_queue(&mut stopped, 20);
        [30, 60, 90].into_iter().for_each(|start| time(&mut slow, "tick", start, start + 20));
        interrupted(step, round, || time(&mut stopped, "noise", 120, 150));
        round();
        assert_ne!(REASONS.get() & INCOMPLETE, 0, "step {step}");
    });
}

/// The call that adds the budget is inside the round, or the round inside the call.
fn meet<const AT: u64>(before: fn()) {
    for (inner, outer) in
        [(add_period as fn(), quiet_round::<AT> as fn()), (quiet_round::<AT>, add_period)]
    {
        at_each_step(move |step| {
            begin_run();
            RECORDER.add_budget(&budget("other")).unwrap();
            quiet_round::<10>();
            before();
            interrupted(step, inner, outer);
            quiet_round::<AT>();
        });
    }
}

/// @relation(DET-5, scope=function)
#[test]
fn a_range_that_is_open_when_its_budget_comes_is_not_missing() {
    meet::<230>(|| {
        let mut thread = attach(1);
        time(&mut thread, "tick", 100, 101);
        thread.push(DomainId::DEFAULT, row("tick"), Value::None, || Ticks(200));
    });
}

/// @relation(DET-4, DET-5, scope=function)
#[test]
fn a_budget_that_comes_late_in_a_run_has_its_own_time_to_start() {
    meet::<11_000_000_000>(quiet_round::<10_999_999_000>);
}

/// A round has passed over what one lane holds when the first budget comes, and then meets another
/// lane's older instances. `times` are the starts and ends in each lane.
fn first_budget_comes_between_lanes(add: fn(), times: [&'static [(u64, u64)]; 2]) {
    at_each_step(move |step| {
        begin_run();
        for (id, times) in (1..).zip(times) {
            let mut thread = attach(id);
            times.iter().for_each(|&(start, end)| time(&mut thread, "tick", start, end));
        }
        interrupted(step, add, quiet_round::<110>);
        quiet_round::<180>();
    });
}

/// @relation(DET-5, scope=function)
#[test]
fn a_start_that_was_passed_over_before_the_first_budget_is_not_missing() {
    first_budget_comes_between_lanes(add_period, [&[(90, 91)], &[(1, 2)]]);
}

/// @relation(DET-5, scope=function)
#[test]
fn misses_are_no_streak_because_the_instance_between_them_was_passed_over() {
    first_budget_comes_between_lanes(add_tolerance, [&[(40, 41)], &[(10, 30), (50, 70)]]);
}

/// @relation(DET-8, scope=function)
#[test]
fn a_round_without_budgets_leaves_no_heartbeat_that_a_first_budget_could_rely_on() {
    fn add_and_ask() {
        add_period();
        assert_ne!(RECORDER.status(|| Ticks(20)) & NO_BUDGETS, 0);
    }
    at_each_step(|step| {
        begin_run();
        quiet_round::<10>();
        interrupted(step, add_and_ask, quiet_round::<20>);
    });
}

/// Both threads run at each step of a round, so it may take the later instance and leave the earlier.
fn budget_comes_after_a_round(run: fn(), add: fn()) {
    at_each_step(move |step| {
        begin_run();
        row("tick");
        [attach(1), attach(2)].into_iter().for_each(Thread::detach);
        interrupted(step, run, quiet_round::<110>);
        add();
        quiet_round::<240>();
    });
}

/// @relation(DET-5, scope=function)
#[test]
fn a_budget_that_comes_just_after_a_round_raises_no_false_alarm() {
    fn on_time() {
        let [mut first, mut second] = [attach(1), attach(2)];
        time(&mut first, "tick", 111, 112);
        time(&mut second, "tick", 200, 201);
    }
    fn no_streak() {
        let [mut first, mut second] = [attach(1), attach(2)];
        time(&mut first, "tick", 111, 131);
        time(&mut second, "tick", 140, 141);
        time(&mut first, "tick", 170, 190);
    }
    budget_comes_after_a_round(on_time, add_period);
    budget_comes_after_a_round(no_streak, add_tolerance);
}

/// @relation(DET-1, DET-11, scope=function)
#[test]
fn a_streak_just_after_the_first_budget_raises_its_alarm_or_shows_as_incomplete() {
    at_each_step(|step| {
        begin_run();
        let mut thread = attach(1);
        time(&mut thread, "tick", 40, 41);
        if interrupted(step, add_tolerance, quiet_round::<110>) {
            let is_incomplete = RECORDER.status(|| Ticks(110)) & INCOMPLETE != 0;
            time(&mut thread, "tick", 120, 140);
            time(&mut thread, "tick", 150, 170);
            assert_ne!(round_at(Ticks(180)) == [alarm::OVERRUN], is_incomplete, "step {step}");
        }
    });
}
