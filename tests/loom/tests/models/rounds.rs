//! The real collector's rounds, beside a range that ends or a budget that is added.

use crate::shorthand::{add_budget, attach, budget, row, time};
use rangekeeper_models::inside::{begin_run, round_at, rules_in_force, take_tallied};
use rangekeeper_models::model::status::{FAILING, NO_BUDGETS, SUPERVISING};
use rangekeeper_models::model::{Budget, DomainId, Ticks, Timeouts, Value, alarm, scope};
use rangekeeper_models::record::Thread;
use rangekeeper_models::rules::blob::Entry;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{at_each_step, interrupted, model, race};

fn add_tick() {
    let limits = Budget { max_ns: 50, period_ns: 100, tolerance_ns: 20, ..Budget::default() };
    add_budget(Entry { budget: limits, ..budget("tick") }).unwrap();
}

fn quiet_round<const AT: u64>() {
    assert_eq!(round_at(Ticks(AT)), []);
}

/// "tick" has run at 100, is due by 220, and may take 50.
fn supervised() -> Thread {
    begin_run();
    add_tick();
    let mut thread = attach(1);
    time(&mut thread, row("tick"), 100, 101);
    quiet_round::<110>();
    thread
}

/// @relation(DET-2, DET-5, scope=function)
#[test]
fn a_push_that_is_popped_during_a_round_is_not_missing() {
    model(Some(2), || {
        let mut thread = supervised();
        thread.push(DomainId::DEFAULT, row("tick"), Value::None, || Ticks(200));
        race(|| thread.pop(DomainId::DEFAULT, Ticks(230)), quiet_round::<230>);
    });
}

/// @relation(DET-2, DET-5, scope=function)
#[test]
fn a_start_that_is_ended_during_a_round_is_not_missing() {
    model(Some(2), || {
        let mut thread = supervised();
        let id = thread.start(DomainId::DEFAULT, row("tick"), Value::None, || Ticks(200));
        race(|| thread.end(id, |_| Ticks(230), None), quiet_round::<230>);
    });
}

/// @relation(DET-5, DET-20, scope=function)
#[test]
fn a_push_whose_slot_is_reused_without_a_budget_is_not_missing() {
    model(Some(2), || {
        let (mut thread, noise) = (supervised(), row("noise"));
        thread.push(DomainId::DEFAULT, row("tick"), Value::None, || Ticks(200));
        let reuse = || {
            thread.pop(DomainId::DEFAULT, Ticks(230));
            thread.push(DomainId::DEFAULT, noise, Value::None, || Ticks(230));
        };
        race(reuse, quiet_round::<230>);
    });
}

/// @relation(DET-1, scope=function)
#[test]
fn an_overrun_that_ends_during_a_round_raises_one_alarm() {
    model(Some(2), || {
        let mut thread = supervised();
        thread.push(DomainId::DEFAULT, row("tick"), Value::None, || Ticks(200));
        let (_, first) =
            race(|| thread.pop(DomainId::DEFAULT, Ticks(260)), || round_at(Ticks(240)));
        assert_eq!([first, round_at(Ticks(270))].concat(), [alarm::OVERRUN]);
    });
}

/// @relation(DET-20, FM-5, scope=function)
#[test]
fn a_thread_that_is_stopped_in_a_tally_holds_up_no_alarm_and_no_heartbeat() {
    fn round() {
        assert_eq!(round_at(Ticks(290)), [alarm::OVERRUN]);
        assert_eq!(RECORDER.status(|| Ticks(290)), SUPERVISING);
    }
    at_each_step(|step| {
        let (mut thread, noise) = (supervised(), row("noise"));
        (0..2).for_each(|_| time(&mut thread, noise, 120, 120));
        time(&mut thread, row("tick"), 200, 260);
        interrupted(step, round, || time(&mut thread, noise, 270, 290));
    });
}

/// The bank that it kept has the older tallies, and the other the newer ones.
///
/// @relation(DATA-2, DET-20, FM-5, scope=function)
#[test]
fn one_round_takes_both_banks_of_a_thread_that_was_stopped_in_a_tally_for_two() {
    fn two_rounds() {
        quiet_round::<150>();
        quiet_round::<160>();
        assert_eq!(RECORDER.status(|| Ticks(160)), SUPERVISING);
    }
    at_each_step(|step| {
        let (mut thread, noise) = (supervised(), row("noise"));
        (0..3).for_each(|_| time(&mut thread, noise, 120, 120));
        interrupted(step, two_rounds, || time(&mut thread, noise, 130, 140));
        (0..4).for_each(|_| time(&mut thread, noise, 170, 170));
        quiet_round::<180>();
        assert_eq!(take_tallied(), 0);
    });
}

/// The call that adds the budget is inside the round, or the round inside the call.
///
/// @relation(DET-4, DET-5, DET-21, scope=function)
#[test]
fn a_budget_that_comes_late_in_a_run_has_its_own_time_to_start() {
    const ROUND: fn() = quiet_round::<11_000_000_000>;
    for (inner, outer) in [(add_tick as fn(), ROUND), (ROUND, add_tick)] {
        at_each_step(move |step| {
            begin_run();
            add_budget(budget("other")).unwrap();
            quiet_round::<10>();
            quiet_round::<10_999_999_000>();
            interrupted(step, inner, outer);
            ROUND();
        });
    }
}

/// @relation(DET-8, scope=function)
#[test]
fn a_round_without_budgets_leaves_no_heartbeat_that_a_first_budget_could_rely_on() {
    fn add_and_ask() {
        add_tick();
        assert_ne!(RECORDER.status(|| Ticks(20)) & NO_BUDGETS, 0);
    }
    at_each_step(|step| {
        begin_run();
        quiet_round::<10>();
        interrupted(step, add_and_ask, quiet_round::<20>);
    });
}

/// @relation(DET-8, scope=function)
#[test]
fn the_status_is_not_positive_before_the_first_budget_is_in_force() {
    fn poll_and_ask() {
        quiet_round::<20>();
        assert!(rules_in_force() != 0 || RECORDER.status(|| Ticks(20)) != SUPERVISING);
    }
    at_each_step(|step| {
        begin_run();
        interrupted(step, poll_and_ask, add_tick);
    });
}

/// @relation(DET-3, DET-23, scope=function)
#[test]
fn a_loop_whose_only_start_came_just_before_the_clock_stepped_back_is_missed() {
    model(None, || {
        const MS: u64 = 1_000_000;
        begin_run();
        add_tick();
        RECORDER.names.rules.set_timeouts(Timeouts { hold_ns: MS, ..Timeouts::default() });
        quiet_round::<{ 900 * MS }>();
        time(&mut attach(1), row("tick"), 900 * MS + 1, 900 * MS + 2);
        let alarms = Vec::from_iter((1..=9).flat_map(|turn| round_at(Ticks(turn * MS))));
        assert_eq!((alarms, RECORDER.status(|| Ticks(9 * MS))), (vec![alarm::MISSING], FAILING));
    });
}

/// The call reads the clock at 110, and is stopped until 510.
///
/// @relation(DET-5, DET-14, scope=function)
#[test]
fn a_loop_is_not_missing_because_the_call_that_gives_it_a_closer_budget_was_stopped() {
    model(None, || {
        let mut thread = supervised();
        for start in [200, 300, 400, 500] {
            time(&mut thread, row("tick"), start, start + 1);
            assert_eq!(round_at(Ticks(start + 10)), []);
        }
        let limits = Budget { period_ns: 100, tolerance_ns: 20, ..Budget::default() };
        let closer = Entry { scope: scope::DOMAIN, budget: limits, ..budget("tick") };
        RECORDER.add_budget(&closer, Ticks(110)).unwrap();
        quiet_round::<520>();
    });
}
