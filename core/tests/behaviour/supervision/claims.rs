//! The rows that budgets have a claim to, and which budget has a claim to a name.

use crate::support::*;
use rangekeeper_core::model::alarm::*;
use rangekeeper_core::model::status::{CALL_LOST, SUPERVISING};

/// @relation(DET-15, scope=function)
#[test]
fn a_flood_of_names_under_one_budget_leaves_each_other_budget_a_row() {
    let names = ["brake", "steer", "plan", "sense"];
    let others = names.map(|name| rule(name, at_most(10)));
    let mut rig = Rig::with(&[&others[..], &[rule("flood *", at_most(10))]].concat());
    (0..ROWS + 10).for_each(|number| rig.range(&format!("flood {}", word(number)), 1));
    names.iter().for_each(|name| rig.range(name, 11));
    assert_eq!(rig.alarm_kinds(), [OVERRUN; 4]);
}

/// @relation(DET-14, scope=function)
#[test]
fn each_budget_that_takes_a_name_over_judges_it_from_then_on() {
    let mut rig = Rig::new();
    rig.range("plan", 50);
    rig.configure(&[rule("pl*", at_most(30))]).unwrap();
    rig.range("plan", 50);
    for entry in [rule("plan", at_most(20)), in_domain("", rule("plan", at_most(10)))] {
        rig.add_budget(&entry).unwrap();
        rig.range("plan", 50);
    }
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    assert_eq!(Vec::from_iter(rig.alarms.iter().map(|it| it.limit_ns)), [30, 20, 10]);
}

/// @relation(DET-24, DET-14, scope=function)
#[test]
fn a_mark_has_a_budget_for_its_times_and_one_for_its_values_and_its_domains_come_first() {
    let mut rig = Rig::with(&[rule("depth", every(100))]);
    assert!(!rig.recorder.names.rules.has_value_budgets());
    for entry in [
        rule("depth", between(0.0, 9.0)),
        in_domain("", rule("depth", between(0.0, 5.0))),
        in_domain("", rule("depth", every(10))),
    ] {
        rig.add_budget(&entry).unwrap();
    }
    assert!(rig.recorder.names.rules.has_value_budgets());
    let row = rig.plain(Kind::Mark, "depth");
    rig.instant(MAIN, row, Value::Unsigned(7));
    rig.ticks += 11;
    assert_eq!(rig.alarm_kinds(), [ABOVE, MISSING]);
    let tail = rig.finish().rules[&3].budget.tail();
    assert_eq!((tail.1, tail.2), (Some(0.0), Some(5.0)));
}

#[test]
fn a_kernel_with_a_budget_has_a_place_after_a_flood_of_long_names() {
    let mut rig = Rig::with(&[for_gpu(rule("brake", at_most(10)))]);
    let long = |name: &str| format!("_Z{}{name}I{}E", name.len(), "f".repeat(NAME_BYTES));
    (0..LONG_KERNEL_NAMES + 10).for_each(|number| _ = rig.kernel(&long(&word(number))));
    rig.run_on_gpu(rig.kernel(&long("brake")), 11);
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![OVERRUN], SUPERVISING));
}

fn status_after_a_sample(rig: &mut Rig, row: RangeId) -> u32 {
    let row = rig.recorder.names.current_row(row, false, &rig.recorder.health);
    rig.instant(MAIN, row, Value::Unsigned(0));
    rig.status_after_a_round()
}

/// @relation(DET-10, DET-20, scope=function)
#[test]
fn a_counter_is_in_doubt_only_if_it_has_lost_its_name_before_a_budget_that_it_lacks() {
    let pattern = [rule("zo*", between(0.0, 1.0))];
    let flooded = |mut rig: Rig| {
        let rows =
            Vec::from_iter((0..RANGES).map(|at| rig.plain(Kind::Counter, &format!("area {at}"))));
        (rig, rows[0], rows[RANGES - 1])
    };
    let (mut rig, _, folded) = flooded(Rig::with(&pattern));
    assert_eq!(status_after_a_sample(&mut rig, folded), SUPERVISING);

    let (mut rig, kept, folded) = flooded(Rig::new());
    rig.configure(&pattern).unwrap();
    assert_eq!(
        [kept, folded].map(|it| status_after_a_sample(&mut rig, it)),
        [SUPERVISING, CALL_LOST]
    );

    // The latest budget is the folded row's own, for its times.
    let (mut rig, _, folded) = flooded(Rig::new());
    rig.configure(&[rule("area #", every(MS))]).unwrap();
    assert_eq!(status_after_a_sample(&mut rig, folded), SUPERVISING);
}

/// @relation(DET-10, scope=function)
#[test]
fn a_counter_whose_late_budget_finds_no_row_degrades_the_status() {
    let mut rig = Rig::with(&[rule("flood *", at_most(10))]);
    let row = rig.plain(Kind::Counter, "depth");
    (0..ROWS + 10).for_each(|number| rig.range(&format!("flood {}", word(number)), 1));
    rig.add_budget(&rule("depth", between(0.0, 1.0))).unwrap();
    let lost = |rig: &Rig| rig.recorder.health.get(Health::BudgetsWithoutRow);
    let before = lost(&rig);
    assert_eq!([(); 2].map(|()| status_after_a_sample(&mut rig, row)), [CALL_LOST; 2]);
    assert_eq!(lost(&rig) - before, 2);
}

/// @relation(DET-10, scope=function)
#[test]
fn a_folded_string_whose_marks_have_a_late_budget_for_their_values_is_not_in_doubt() {
    let mut rig = Rig::new();
    let folded = (0..2 * FAMILY_MEMBERS).fold(0, |_, at| rig.register(&format!("camera {at}")));
    rig.configure(&[rule("camera *", between(0.0, 1.0))]).unwrap();
    let key = rig.key(Kind::Mark, DEFAULT, 0);
    let named = rig.thread(MAIN).registered_row(key, folded);
    rig.instant(MAIN, named, Value::Unsigned(2));
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![ABOVE], SUPERVISING));
}
