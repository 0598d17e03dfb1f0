//! Budgets beside names that were folded, or found a table full.

use crate::support::*;
use rangekeeper_core::limits::{COMMON_STRINGS, DOMAINS, FAMILY_MEMBERS, RANGES, STRINGS};
use rangekeeper_core::model::alarm::*;
use rangekeeper_core::model::status::{CALL_LOST, FAILING, SUPERVISING};

impl Rig {
    fn create(&self, domain: &str) -> DomainId {
        let names = &self.recorder.names;
        let handle = names.create_domain(&Name::new(domain.as_bytes()), &self.recorder.health);
        DomainId::from_handle(handle).or_else(|| names.domain_by_hash(handle)).unwrap()
    }

    fn register_in(&self, domain: DomainId, name: &str) -> usize {
        let name = Name::new(name.as_bytes());
        self.recorder.names.register_string(domain, &name, &self.recorder.health)
    }

    fn run_registered(&mut self, domain: DomainId, handle: usize) {
        let key = self.key(Kind::PushPop, domain, 0);
        let named = self.thread(MAIN).registered_row(key, handle);
        self.time(MAIN, named, 1);
    }

    fn sample_counter(&mut self, row: RangeId, value: u64) {
        let row = self.recorder.names.current_row(row, false, &self.recorder.health);
        self.instant(MAIN, row, Value::Unsigned(value));
    }
}

/// @relation(DET-20, scope=function)
#[test]
fn strings_of_another_domain_neither_fold_a_budgets_names_nor_take_its_reserve() {
    let mut rig = Rig::with(&[in_domain("mine", rule("camera *", every(100)))]);
    let (mine, other) = (rig.create("mine"), rig.create("other"));
    let foreign =
        (0..2 * FAMILY_MEMBERS).map(|at| rig.register_in(other, &format!("camera {at}0")));
    let foreign = Vec::from_iter(foreign).pop().unwrap();
    (0..STRINGS).for_each(|at| _ = rig.register_in(other, &format!("camera {}", word(at + 666))));
    let cameras = ["camera 1", "camera 2"].map(|name| rig.register_in(mine, name));
    for round in 0..4 {
        rig.run_registered(other, foreign);
        cameras[..if round < 2 { 2 } else { 1 }]
            .iter()
            .for_each(|it| rig.run_registered(mine, *it));
        rig.ticks += 80;
        rig.settle();
    }
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![MISSING], FAILING));
    // Used where it was not registered, a folded string stands for several names.
    rig.run_registered(mine, foreign);
    assert_eq!(rig.status() & CALL_LOST, CALL_LOST);
}

/// @relation(DET-10, DET-20, scope=function)
#[test]
fn a_late_pattern_doubts_only_the_folded_strings_that_it_may_be_for() {
    let cases = [
        (rule("brake*", at_most(9)), SUPERVISING),
        (rule("*brake", every(900)), SUPERVISING),
        (in_domain("mine", rule("frame 1*", at_most(9))), SUPERVISING),
        (rule("frame *", at_most(9)), SUPERVISING),
        (rule("frame *", every(900)), CALL_LOST),
        (rule("frame 1*", at_most(9)), CALL_LOST),
    ];
    for (entry, status) in cases {
        let mut rig = Rig::new();
        let handles = (0..2 * FAMILY_MEMBERS).map(|at| rig.register(&format!("frame {at} x")));
        let last = Vec::from_iter(handles).pop().unwrap();
        const { assert!(2 * FAMILY_MEMBERS < COMMON_STRINGS) };
        rig.configure(&[entry]).unwrap();
        rig.registered_range(last, 1);
        assert_eq!(rig.status_after_a_round(), status, "{}", entry.name.escape_ascii());
    }
}

/// @relation(DET-15, scope=function)
#[test]
fn a_late_budget_finds_its_counter_among_hundreds_or_else_degrades_the_status() {
    for (count, expected) in [(300, (vec![ABOVE], SUPERVISING)), (RANGES, (vec![], CALL_LOST))] {
        let mut rig = Rig::new();
        let last = (1..=count).map(|at| rig.plain(Kind::Counter, &format!("zone {at}"))).last();
        rig.add_budget(&rule(&format!("zone {count}"), between(0.0, 32.0))).unwrap();
        rig.sample_counter(last.unwrap(), 99);
        assert_eq!((rig.alarm_kinds(), rig.status()), expected);
    }
}

/// @relation(DET-20, scope=function)
#[test]
fn a_counter_without_a_row_troubles_only_a_budget_of_its_name() {
    for (name, status) in [("tick", SUPERVISING), ("lost", CALL_LOST)] {
        let mut rig = Rig::new();
        rig.distinct_ranges(RANGES + 10);
        let lost = rig.plain(Kind::Counter, "lost");
        rig.add_budget(&rule(name, every(100))).unwrap();
        rig.sample_counter(lost, 1);
        assert_eq!(rig.status_after_a_round(), status);
    }
}

/// @relation(DET-10, scope=function)
#[test]
fn a_budgets_range_in_a_domain_that_found_its_table_full_degrades_the_status() {
    let mut rig = Rig::with(&[rule("tick", at_most(9))]);
    let last = Vec::from_iter((0..=DOMAINS).map(|at| rig.create(&word(at)))).pop().unwrap();
    rig.range_in(last, "other", 1);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    rig.range_in(last, "tick", 1);
    assert_eq!(rig.status_after_a_round(), CALL_LOST);
}

/// @relation(DET-10, DET-20, scope=function)
#[test]
fn a_folded_string_is_doubted_only_by_a_late_budget_that_it_could_slip_past() {
    let values = between(0.0, 1.0);
    // Each has a further pattern, which is for none of these names.
    let cases = [
        (Kind::PushPop, vec![rule("camera 1*", at_most(9))], CALL_LOST),
        (Kind::PushPop, vec![rule("camera *", at_most(9))], SUPERVISING),
        (Kind::PushPop, vec![rule("camera *", every(99))], CALL_LOST),
        (Kind::PushPop, vec![rule("camera #*", every(99))], SUPERVISING),
        (Kind::PushPop, vec![rule("camera #", every(99))], SUPERVISING),
        (
            Kind::PushPop,
            vec![rule("camera #", at_most(9)), rule("camera 1*", at_most(9))],
            SUPERVISING,
        ),
        (Kind::PushPop, vec![rule("camera 5", at_most(9))], SUPERVISING),
        (Kind::PushPop, vec![rule("lidar #", at_most(9))], SUPERVISING),
        (Kind::PushPop, vec![rule("camera 1*", values)], SUPERVISING),
        (Kind::Mark, vec![rule("camera 1*", values)], CALL_LOST),
        (Kind::Mark, vec![rule("camera 1*", at_most(9))], SUPERVISING),
    ];
    for (kind, mut rules, expected) in cases {
        let mut rig = Rig::new();
        rig.add_budget(&rule("earlier", at_most(9))).unwrap();
        let handles = (0..1200).map(|at| rig.register_in(DEFAULT, &format!("camera {at}")));
        let folded = handles.fold(0, |_, handle| handle);
        rules.push(rule("zz*", at_most(9)));
        rig.configure(&rules).unwrap();
        let key = rig.key(kind, DEFAULT, 0);
        rig.thread(MAIN).registered_row(key, folded);
        assert_eq!(rig.status_after_a_round(), expected, "{kind:?} {rules:?}");
        let may_have_budget = rig.recorder.names.has_budget_for_string(key, folded);
        assert!(may_have_budget || expected == SUPERVISING, "{kind:?} {rules:?}");
    }
}

/// @relation(DET-15, DET-20, scope=function)
#[test]
fn a_folded_string_that_every_budget_has_been_asked_about_is_not_doubted() {
    let early = [in_domain("mine", rule("camera *", at_most(9))), rule("lidar *", at_most(9))];
    let mut rig = Rig::with(&early);
    let other = rig.create("other");
    for (name, domain) in [("camera", other), ("lidar", other)] {
        let handles = (0..1200).map(|at| rig.register_in(domain, &format!("{name} {at}")));
        let folded = handles.fold(0, |_, handle| handle);
        rig.run_registered(domain, folded);
    }
    // This one is found by its hash.
    let folded = rig.register_in(other, "camera 7777");
    rig.add_budget(&rule("camera 7777", at_most(9))).unwrap();
    rig.run_registered(other, folded);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    assert_eq!(rig.finish().row("camera 7777").lifetime.count, 1);
}
