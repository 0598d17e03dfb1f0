//! Budgets that come while their ranges run, and budgets that take a name over from another.

use crate::support::*;
use rangekeeper_core::model::alarm::*;
use rangekeeper_core::model::status::{CALL_LOST, FAILING, INCOMPLETE, RECORDING_OFF, SUPERVISING};

const ZERO: u64 = 1 << 50;

fn one_of_two(max_ns: u64) -> Budget {
    tolerating(1, 2, at_most(max_ns))
}

impl Rig {
    fn tick(&mut self, start: u64, end: u64) {
        self.ticks = ZERO + start;
        self.range("tick", end - start);
    }

    fn supervise_tick(&mut self, now: u64, budget: Budget) {
        self.ticks = ZERO + now;
        self.add_budget(&rule("tick", budget)).unwrap();
    }

    /// Its alarms, and the status after it.
    fn round_at(&mut self, now: u64) -> (Vec<u8>, u32) {
        self.ticks = ZERO + now;
        (self.alarm_kinds(), self.status())
    }

    /// The number of a string's handle.
    pub fn register(&self, name: &str) -> usize {
        self.recorder.names.register_string(
            DomainId::DEFAULT,
            &Name::new(name.as_bytes()),
            &self.recorder.health,
        )
    }

    pub fn registered_range(&mut self, handle: usize, ticks: u64) {
        let key = self.key(Kind::PushPop, DEFAULT, 0);
        let named = self.thread(MAIN).registered_row(key, handle);
        self.time(MAIN, named, ticks);
    }
}

/// @relation(DET-1, DET-14, scope=function)
#[test]
fn an_instance_is_judged_by_the_budget_under_which_it_began_however_it_is_collected() {
    for (earlier, later) in [(50, 10), (10, 50)] {
        for is_tallied in [false, true] {
            let mut rig = Rig::with(&[rule("t*", at_most(earlier))]);
            is_tallied.then(|| rig.fill_queue());
            rig.range("tick", 20);
            rig.push_in(DEFAULT, "tick");
            rig.add_budget(&rule("tick", at_most(later))).unwrap();
            rig.ranges("tick", 3, 12);
            rig.pop(MAIN, DEFAULT);
            let (alarms, expected) =
                (rig.alarm_kinds(), if earlier == 10 { [2, 0] } else { [0, 3] });
            assert_eq!((alarms.len() as u64, rig.status()), (expected.iter().sum(), SUPERVISING));
            let log = rig.finish();
            let found = log
                .namesakes("tick")
                .into_iter()
                .map(|row| (row.findings.rule, row.lifetime.count, row.findings.overruns));
            assert_eq!(Vec::from_iter(found), [(1, 2, expected[0]), (2, 3, expected[1])]);
        }
    }
}

/// @relation(DET-1, DET-3, DET-5, scope=function)
#[test]
fn a_budget_after_a_warm_up_holds_from_the_next_instance_on() {
    for (budget, kind) in [(one_of_two(10), OVERRUN), (every(29), LATE)] {
        let mut rig = Rig::new();
        rig.tick(0, 100);
        rig.supervise_tick(100, budget);
        rig.tick(100, 120);
        assert_eq!(rig.round_at(125), (vec![], SUPERVISING));
        rig.tick(130, 150);
        assert_eq!(rig.round_at(150), (vec![kind], SUPERVISING));
    }
}

/// @relation(DET-1, DET-5, scope=function)
#[test]
fn each_rule_has_its_own_streak() {
    let mut rig = Rig::with(&[rule("t*", one_of_two(10))]);
    rig.tick(0, 20);
    let old = rig.start_named("tick");
    rig.supervise_tick(20, one_of_two(50));
    rig.tick(100, 160);
    assert_eq!(rig.round_at(160), (vec![STALL], FAILING));
    rig.end(MAIN, old);
    rig.tick(200, 260);
    rig.ticks += 1;
    rig.settle();
    assert_eq!(
        Vec::from_iter(rig.alarms.iter().map(|it| (it.kind, it.rule))),
        [(OVERRUN, 1), (OVERRUN, 2)]
    );
}

/// @relation(DET-3, DET-5, scope=function)
#[test]
fn a_gap_is_the_old_rules_until_the_new_one_came() {
    for (changed_at, expected) in [(100, vec![]), (101, vec![MISSING])] {
        let mut rig = Rig::with(&[rule("t*", every(100))]);
        rig.tick(0, 1);
        rig.supervise_tick(changed_at, at_most(10));
        assert_eq!(rig.round_at(1000), (expected, SUPERVISING));
        assert_eq!(rig.round_at(2000), (vec![], SUPERVISING));
    }
}

/// @relation(DET-3, DET-5, scope=function)
#[test]
fn a_closer_period_counts_from_when_it_came() {
    for earlier in [1000, 20] {
        let mut rig = Rig::with(&[rule("t*", every(earlier))]);
        rig.tick(0, 1);
        rig.supervise_tick(10, every(100));
        assert_eq!(rig.round_at(110), (vec![], SUPERVISING));
        assert_eq!(rig.round_at(111), (vec![MISSING], FAILING));
        rig.tick(120, 121);
        assert_eq!(rig.round_at(121), (vec![LATE], SUPERVISING));
    }
}

/// @relation(DET-21, scope=function)
#[test]
fn a_start_that_is_missing_stays_so_under_a_closer_period() {
    let mut rig = Rig::with(&[rule("t*", every(10))]);
    rig.tick(0, 1);
    assert_eq!(rig.round_at(50), (vec![MISSING], FAILING));
    rig.supervise_tick(60, every(1000));
    assert_eq!(rig.round_at(70), (vec![], FAILING));
}

/// @relation(DET-8, DET-11, scope=function)
#[test]
fn a_name_that_loses_its_period_while_its_last_start_is_unknown_does_not_stay_incomplete() {
    let mut rig = Rig::with(&[rule("t*", every(100))]);
    rig.tick(0, 1);
    rig.round_at(10);
    [false, true].into_iter().for_each(|on| rig.recorder.set_recording(on));
    assert_eq!(rig.round_at(20), (vec![], INCOMPLETE | RECORDING_OFF));
    rig.supervise_tick(20, at_most(10));
    assert_eq!(rig.round_at(1000), (vec![], SUPERVISING));
}

/// @relation(DET-4, scope=function)
#[test]
fn a_new_budget_gives_an_older_one_no_more_time_to_start() {
    let mut rig = Rig::with(&[rule("first", every(10))]);
    rig.supervise_tick(9000 * MS, every(10));
    assert_eq!([9000, 10_001].map(|now| rig.round_at(now * MS).0), [vec![], vec![NEVER_RAN]]);
}

/// @relation(DET-15, scope=function)
#[test]
fn a_string_that_was_folded_or_found_the_table_full_is_found_by_its_later_budget() {
    for name_of in [|number| format!("zone {number}"), word] {
        let mut rig = Rig::new();
        let handles = Vec::from_iter((0..STRINGS).map(|number| rig.register(&name_of(number))));
        let [other, own] = [STRINGS - 2, STRINGS - 1].map(|at| handles[at]);
        rig.registered_range(own, 20);
        rig.add_budget(&rule(&name_of(STRINGS - 1), at_most(10))).unwrap();
        [other, own].into_iter().for_each(|handle| rig.registered_range(handle, 20));
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![OVERRUN], SUPERVISING));
        assert_eq!(rig.finish().row(&name_of(STRINGS - 1)).findings.overruns, 1);
    }
}

/// @relation(DET-10, scope=function)
#[test]
fn a_string_whose_text_is_gone_degrades_when_it_is_used_under_a_later_pattern() {
    let mut rig = Rig::new();
    (1..STRINGS).for_each(|number| _ = rig.register(&word(number)));
    let last = rig.register(&word(STRINGS));
    rig.configure(&[rule("brake*", at_most(10))]).unwrap();
    rig.registered_range(rig.register("after the pattern"), 20);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    rig.registered_range(last, 20);
    assert_eq!(rig.status_after_a_round(), CALL_LOST);
}

/// @relation(DET-14, scope=function)
#[test]
fn a_row_that_its_caller_keeps_leads_to_the_one_with_the_later_budget() {
    let mut rig = Rig::new();
    let row = rig.kernel("gemm");
    rig.run_on_gpu(row, 20);
    rig.add_budget(&for_gpu(rule("gemm", at_most(10)))).unwrap();
    (0..2).for_each(|_| rig.run_on_gpu(row, 20));
    assert_eq!(rig.alarm_kinds(), [OVERRUN; 2]);
}

/// @relation(DET-3, DET-5, scope=function)
#[test]
fn a_start_under_a_closer_period_before_the_next_round_is_the_one_that_counts() {
    let mut rig = Rig::with(&[rule("tick", every(100))]);
    rig.tick(0, 1);
    rig.round_at(10);
    rig.add_budget(&in_domain("", rule("tick", every(50)))).unwrap();
    rig.tick(40, 41);
    assert_eq!(rig.round_at(90), (vec![], SUPERVISING));
    assert_eq!(rig.round_at(91), (vec![MISSING], FAILING));
}

/// @relation(DET-5, DET-11, scope=function)
#[test]
fn a_lost_instance_of_a_rule_that_has_been_taken_over_makes_no_start_due() {
    let mut rig = Rig::with(&[hog(), rule("tick", every(100))]);
    rig.push_in(DEFAULT, "tick");
    rig.round_at(10);
    rig.add_budget(&in_domain("", rule("tick", at_most(50)))).unwrap();
    rig.round_at(20);
    rig.fill_inbox();
    rig.pop(MAIN, DEFAULT);
    assert_eq!([30, 40, 50, 500].map(|now| rig.round_at(now).0).concat(), []);
}
