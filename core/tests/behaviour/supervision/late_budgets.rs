//! Budgets that come while their ranges run, and budgets that take a row over from another.

use crate::support::*;
use rangekeeper_core::model::status::{INCOMPLETE, SUPERVISING};

const ZERO: u64 = 1 << 50;

fn one_of_two(max_ns: u64) -> Budget {
    tolerating(1, 2, at_most(max_ns))
}

impl Rig {
    fn tick(&mut self, thread: u32, start: u64, end: u64) {
        let row = self.plain(Kind::PushPop, "tick");
        self.ticks = ZERO + start;
        self.time(thread, row, end - start);
    }

    fn supervise_tick(&self, budget: Budget) {
        self.recorder.add_budget(&rule("tick", budget)).unwrap();
    }

    /// Its alarms, and the status after it.
    fn round_at(&mut self, now: u64) -> (Vec<u8>, u32) {
        self.ticks = ZERO + now;
        (self.alarm_kinds(), self.status())
    }
}

/// A simulation of a slow round from 110 on: it has left the main thread's lane when both threads run.
/// It takes an instance from the other lane as a sample, as a tally, or only to leave it out.
fn passed_over(start: u64, end: u64) -> [Rig; 3] {
    [("other", false), ("other", true), ("t*", false)].map(|(ignored, is_tallied)| {
        let mut rig = Rig::with(&[rule(ignored, IGNORED)]);
        if is_tallied {
            rig.fill_queue();
        }
        rig.tick(MAIN, start, end);
        rig.round_at(110);
        rig
    })
}

/// @relation(DET-5, DET-11, scope=function)
#[test]
fn a_start_that_was_passed_over_just_before_its_budget_is_not_missing() {
    for mut rig in passed_over(200, 201) {
        rig.tick(2, 111, 112);
        rig.supervise_tick(every(120));
        assert_eq!(rig.round_at(240), (vec![], INCOMPLETE));
        assert_eq!(rig.round_at(250), (vec![], INCOMPLETE));
        assert_eq!(rig.round_at(371), (vec![alarm::MISSING], SUPERVISING));
    }
}

/// @relation(DET-5, DET-11, scope=function)
#[test]
fn misses_around_an_instance_that_was_passed_over_just_before_its_budget_are_no_streak() {
    for mut rig in passed_over(140, 141) {
        rig.tick(2, 111, 131);
        rig.tick(2, 170, 190);
        rig.supervise_tick(one_of_two(10));
        assert_eq!(rig.round_at(240), (vec![], INCOMPLETE));
        assert_eq!(rig.round_at(250), (vec![], SUPERVISING));
        rig.tick(2, 260, 280);
        rig.tick(2, 290, 310);
        assert_eq!(rig.round_at(320), (vec![alarm::OVERRUN], SUPERVISING));
    }
}

/// @relation(DET-5, scope=function)
#[test]
fn an_open_instance_does_not_count_as_the_last_start_when_a_later_one_was_passed_over() {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::StartEnd, "tick");
    rig.start(MAIN, row, Default::default());
    rig.ticks += 100;
    let later = rig.start(MAIN, row, Default::default());
    rig.end(MAIN, later);
    rig.round_at(110);
    rig.supervise_tick(every(120));
    assert_eq!(rig.round_at(130), (vec![], INCOMPLETE));
}

/// @relation(DET-1, DET-3, scope=function)
#[test]
fn a_budget_after_a_warm_up_holds_from_the_next_instance_on() {
    for (budget, kind) in [(one_of_two(10), alarm::OVERRUN), (every(29), alarm::LATE)] {
        let mut rig = Rig::new();
        rig.tick(MAIN, 0, 100);
        rig.round_at(100);
        rig.supervise_tick(budget);
        rig.tick(MAIN, 100, 120);
        rig.tick(MAIN, 130, 150);
        assert_eq!(rig.round_at(150), (vec![kind], SUPERVISING));
    }
}

/// @relation(DET-3, scope=function)
#[test]
fn a_poll_inside_the_warm_up_does_not_leave_its_budget_incomplete() {
    let mut rig = Rig::new();
    rig.push_in(DEFAULT, "tick");
    rig.range("inner", 20);
    rig.round_at(30);
    rig.pop(MAIN, DEFAULT);
    rig.supervise_tick(every(100));
    rig.tick(MAIN, 150, 151);
    assert_eq!(rig.round_at(160), (vec![alarm::LATE], SUPERVISING));
}

/// @relation(DET-1, scope=function)
#[test]
fn a_tally_of_another_row_or_of_an_earlier_round_costs_a_new_budget_no_alarm() {
    for (name, rounds) in [("load", &[5000][..]), ("tick", &[5000, 5005])] {
        let mut rig = Rig::new();
        rig.fill_queue();
        rig.range(name, 1);
        rounds.iter().for_each(|now| _ = rig.round_at(*now));
        rig.supervise_tick(one_of_two(10));
        rig.tick(MAIN, 5010, 5030);
        rig.tick(MAIN, 5040, 5060);
        assert_eq!(rig.round_at(5070), (vec![alarm::OVERRUN], SUPERVISING));
    }
}

/// @relation(DET-1, scope=function)
#[test]
fn a_streak_under_the_rule_that_took_over_raises_its_alarm() {
    let mut rig = Rig::with(&[rule("t*", one_of_two(10))]);
    rig.tick(MAIN, 0, 20);
    rig.round_at(20);
    rig.supervise_tick(one_of_two(50));
    rig.tick(MAIN, 100, 160);
    rig.tick(MAIN, 200, 260);
    assert_eq!(rig.round_at(300), (vec![alarm::OVERRUN], SUPERVISING));
}

/// @relation(DET-5, scope=function)
#[test]
fn a_miss_that_was_tallied_under_an_earlier_rule_is_none_under_a_wider_one() {
    let at_least = |min_ns| Budget { min_ns, ..Budget::default() };
    for (earlier, wider) in [(at_most(10), at_most(20)), (at_least(30), at_least(20))] {
        let mut rig = Rig::with(&[rule("t*", earlier)]);
        rig.fill_queue();
        rig.range("tick", 20);
        rig.supervise_tick(wider);
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], INCOMPLETE));
        assert_eq!(rig.finish().row("tick").findings.breaches, 0);
    }
}

/// @relation(DET-6, DET-11, scope=function)
#[test]
fn a_tally_from_before_its_budget_hides_no_miss_in_silence() {
    for budget in [at_most(10), Budget { min_ns: 95, ..Budget::default() }] {
        let mut rig = Rig::new();
        rig.fill_queue();
        rig.range("tick", 1);
        rig.range("tick", 100);
        rig.supervise_tick(budget);
        rig.ranges("tick", 50, 90);
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], INCOMPLETE));
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING));
        assert_eq!(rig.finish().row("tick").findings.incomplete, 1);
    }
}

/// @relation(DET-1, scope=function)
#[test]
fn an_instance_is_judged_by_the_budget_under_which_it_is_collected() {
    for (earlier, later, alarms) in [(50, 10, vec![alarm::OVERRUN]), (10, 50, vec![])] {
        let mut rig = Rig::with(&[rule("t*", at_most(earlier))]);
        rig.tick(MAIN, 0, 20);
        rig.supervise_tick(at_most(later));
        assert_eq!(rig.round_at(30), (alarms, SUPERVISING));
    }
}

/// @relation(DET-1, scope=function)
#[test]
fn a_new_budget_costs_an_older_one_no_alarm() {
    let mut rig = Rig::with(&[rule("tick", one_of_two(10))]);
    rig.tick(MAIN, 170, 190);
    rig.round_at(110);
    rig.tick(2, 111, 131);
    rig.recorder.add_budget(&rule("other", at_most(1))).unwrap();
    assert_eq!(rig.round_at(240), (vec![alarm::OVERRUN], SUPERVISING));
}

/// @relation(DET-5, scope=function)
#[test]
fn a_miss_under_an_earlier_rule_is_no_part_of_a_streak() {
    let mut rig = Rig::with(&[rule("t*", at_most(10))]);
    rig.tick(MAIN, 0, 20);
    assert_eq!(rig.round_at(20).0, [alarm::OVERRUN]);
    rig.supervise_tick(one_of_two(50));
    rig.tick(MAIN, 20, 80);
    assert_eq!(rig.round_at(80), (vec![], SUPERVISING));
}

/// @relation(DET-5, DET-11, scope=function)
#[test]
fn events_that_wait_from_an_earlier_rule_are_not_held_against_the_next() {
    for earlier in [every(100), one_of_two(10)] {
        let mut rig = Rig::with(&[rule("t*", earlier)]);
        // Both end after the round has begun, so their events wait for the next.
        rig.tick(MAIN, 20, 40);
        rig.tick(MAIN, 50, 70);
        rig.round_at(10);
        rig.supervise_tick(at_most(50));
        assert_eq!(rig.round_at(80), (vec![], INCOMPLETE));
        assert_eq!(rig.round_at(90), (vec![], SUPERVISING));
    }
}

/// @relation(DET-8, DET-11, scope=function)
#[test]
fn a_row_that_loses_its_period_while_its_last_start_is_unknown_does_not_stay_incomplete() {
    let mut rig = Rig::with(&[rule("t*", every(100))]);
    rig.tick(MAIN, 0, 1);
    rig.round_at(10);
    [false, true].into_iter().for_each(|on| rig.recorder.set_recording(on));
    assert_eq!(rig.round_at(20), (vec![], INCOMPLETE));
    rig.supervise_tick(at_most(10));
    assert_eq!(rig.round_at(1000), (vec![], SUPERVISING));
}

/// @relation(DET-3, DET-5, scope=function)
#[test]
fn a_closer_period_counts_from_when_it_came() {
    let mut rig = Rig::with(&[rule("t*", every(1000))]);
    rig.tick(MAIN, 0, 1);
    rig.round_at(10);
    rig.supervise_tick(every(100));
    assert_eq!(rig.round_at(500), (vec![], INCOMPLETE));
    assert_eq!(rig.round_at(510), (vec![], INCOMPLETE));
    assert_eq!(rig.round_at(611), (vec![alarm::MISSING], SUPERVISING));
}

/// @relation(DET-3, scope=function)
#[test]
fn what_was_passed_over_is_forgotten_in_a_child_and_when_the_clock_steps_back() {
    for forget in [|rig: &mut Rig| rig.fork(2), |rig: &mut Rig| _ = rig.round_at(0)] {
        let mut rig = Rig::new();
        rig.tick(MAIN, 500, 501);
        rig.round_at(510);
        forget(&mut rig);
        rig.supervise_tick(every(100));
        rig.tick(MAIN, 10, 11);
        assert_eq!(rig.round_at(600), (vec![alarm::MISSING], SUPERVISING));
    }
}

/// @relation(DET-1, DET-11, scope=function)
#[test]
fn an_instance_from_before_a_step_back_does_not_leave_a_later_budget_incomplete_for_good() {
    let mut rig = Rig::new();
    rig.round_at(1_000_000);
    rig.tick(MAIN, 1_000_010, 1_000_011);
    rig.round_at(0);
    rig.supervise_tick(one_of_two(10));
    for start in [100, 200] {
        rig.tick(MAIN, start, start + 20);
        assert_eq!(rig.round_at(start + 60), (vec![], INCOMPLETE));
    }
    rig.round_at(290);
    rig.tick(MAIN, 300, 320);
    rig.tick(MAIN, 330, 350);
    assert_eq!(rig.round_at(360), (vec![alarm::OVERRUN], SUPERVISING));
}
