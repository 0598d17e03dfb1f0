//! Nothing that code without a budget does changes an alarm or the status.

use crate::support::*;
use rangekeeper_core::model::alarm::*;
use rangekeeper_core::model::status::{COLLECTOR_LATE, FAILING, RANGE_EVICTED, SUPERVISING};

/// @relation(DET-1, DET-20, scope=function)
#[test]
fn a_streak_raises_its_alarms_in_one_poll_beside_full_queues_and_leaked_starts() {
    let mut rig = Rig::with(&[rule("plan", tolerating(2, 10, at_most(10)))]);
    rig.ranges("plan", 9, 11);
    (0..4200).for_each(|_| rig.mark(Kind::Mark, "other"));
    (0..4200).for_each(|_| _ = rig.start_named("leak"));
    rig.range("plan", 1);
    assert_eq!(rig.poll(), Progress::More);
    assert_eq!((rig.alarms.len(), rig.status()), (7, SUPERVISING));
}

/// @relation(DET-9, DET-20, scope=function)
#[test]
fn the_further_polls_of_a_burst_do_not_hide_a_late_collector() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.fill_queue();
    rig.ticks += 200 * MS;
    assert_eq!(rig.status_after_a_round(), COLLECTOR_LATE);
}

/// @relation(DET-15, DET-20, scope=function)
#[test]
fn names_with_a_budget_get_their_strings_and_rows_after_floods_of_both() {
    let mut rig = Rig::with(&[rule("brake*", at_most(10))]);
    (0..2 * STRINGS).for_each(|number| _ = rig.register(&word(number)));
    rig.distinct_ranges(2 * RANGES);
    let names = Vec::from_iter((0..200).map(|number| format!("brake {number}")));
    names.iter().for_each(|name| rig.registered_range(rig.register(name), 100));
    rig.add_budget(&rule("late", at_most(10))).unwrap();
    rig.registered_range(rig.register("late"), 100);
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![OVERRUN; 201], SUPERVISING));
    let log = rig.finish();
    assert!(names.iter().all(|name| log.row(name).findings.overruns == 1));
}

/// @relation(DET-15, DET-20, scope=function)
#[test]
fn a_domain_that_found_the_table_full_is_found_by_its_later_budget() {
    let mut rig = Rig::new();
    (0..1000).for_each(|number| _ = rig.add_domain(&word(number)));
    let handle = rig.recorder.names.create_domain(&Name::new(b"control"), &rig.recorder.health);
    assert_eq!(rig.recorder.names.domain_by_hash(handle), Some(DomainId::OTHER));
    rig.add_budget(&in_domain("control", rule("plan", at_most(10)))).unwrap();
    for domain in [rig.recorder.names.domain_by_hash(handle).unwrap(), rig.add_domain("another")] {
        rig.range_in(domain, "plan", 11);
    }
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![OVERRUN], SUPERVISING));
}

/// @relation(DET-20, FLOW-12, scope=function)
#[test]
fn a_range_with_a_budget_outlives_leaks_in_another_domain_and_deep_nesting_in_its_own() {
    let mut rig = Rig::with(&[rule("plan", at_most(1000))]);
    let far = rig.add_domain("far");
    (0..OPEN_PUSHES).for_each(|_| _ = rig.push_in(far, "leak"));
    for name in
        ["outer", "plan"].into_iter().chain(["deep"; 150]).chain(["plan"]).chain(["deep"; 150])
    {
        rig.push_in(DEFAULT, name);
        rig.ticks += 1;
    }
    for level in (0..303).rev() {
        assert_eq!(rig.pop(MAIN, DEFAULT), level);
    }
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING));
    let plan = rig.finish().row("plan").lifetime;
    assert_eq!([plan.count, plan.min_ns, plan.max_ns], [2, 151, 302]);
}

/// @relation(DET-10, DET-20, scope=function)
#[test]
fn a_stack_that_is_full_of_budgets_gives_way_only_to_another() {
    let mut rig = Rig::with(&[rule("plan", at_most(1000))]);
    (0..OPEN_PUSHES).for_each(|_| _ = rig.push_in(DEFAULT, "plan"));
    rig.range("other", 1);
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    rig.range("plan", 1);
    assert_eq!(rig.status_after_a_round(), RANGE_EVICTED);
    let log = rig.finish();
    assert_eq!([log.counter(Health::PushesEvicted), log.row("plan").lifetime.count], [2, 1]);
}

/// @relation(DET-2, DET-20, scope=function)
#[test]
fn a_start_with_a_budget_outlives_any_number_of_leaked_ones() {
    let mut rig = Rig::with(&[rule("job", at_most(100_000))]);
    for turn in 0..4 * OPEN_STARTS {
        rig.start_named(if turn % 1024 == 0 { "job" } else { ["leak", "drip"][turn % 2] });
        rig.ticks += 1;
    }
    assert_eq!(rig.status_after_a_round(), SUPERVISING);
    rig.ticks += 100_000;
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![STALL; 16], FAILING));
}

/// @relation(DET-10, scope=function)
#[test]
fn a_table_of_starts_that_is_full_of_budgets_gives_way_only_to_another() {
    let mut rig = Rig::with(&[rule("job", at_most(1000))]);
    (0..OPEN_STARTS).for_each(|_| _ = rig.start_named("job"));
    for (name, expected) in [("other", SUPERVISING), ("job", RANGE_EVICTED)] {
        rig.start_named(name);
        assert_eq!(rig.status_after_a_round(), expected);
    }
}
