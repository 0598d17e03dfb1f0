//! Which starts count for a period, and starts that come too soon.

use crate::support::*;
use rangekeeper_core::model::alarm::*;
use rangekeeper_core::model::status::{FAILING, INCOMPLETE, SUPERVISING};

/// @relation(DET-5, scope=function)
#[test]
fn a_range_on_time_may_change_its_category_and_its_style() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    (1..=2).for_each(|category| rig.name_category(DEFAULT, category, &word(category as usize)));
    for category in [1, 1, 2, 2, 2, 0, 0, 1] {
        let row = rig.row(MAIN, rig.key(Kind::PushPop, DEFAULT, category), "cycle");
        rig.time(MAIN, row, 10);
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING));
    }
    rig.start_named("cycle");
    for (ticks, expected) in [(10, vec![]), (1, vec![MISSING])] {
        rig.ticks += ticks;
        assert_eq!(rig.alarm_kinds(), expected);
    }
}

/// @relation(DET-3, DET-5, scope=function)
#[test]
fn a_mark_of_a_ranges_name_is_neither_missing_nor_a_start_of_it() {
    let mut rig = Rig::with(&[rule("cycle", Budget { min_period_ns: 10, ..every(10) })]);
    for turn in 0..10 {
        (turn % 4 == 0).then(|| rig.mark(Kind::Mark, "cycle"));
        rig.range("cycle", 10);
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING));
    }
    rig.mark(Kind::Mark, "cycle");
    rig.ticks += 1;
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![MISSING], FAILING));
}

/// @relation(DET-4, DET-5, scope=function)
#[test]
fn one_mark_is_not_the_first_instance_of_a_budget_that_limits_durations() {
    for (marks, expected) in [(1, [vec![], vec![NEVER_RAN]]), (2, [vec![MISSING], vec![]])] {
        let mut rig = Rig::with(&[rule("cycle", Budget { max_ns: 5, ..every(10) })]);
        (0..marks).for_each(|_| rig.mark(Kind::Mark, "cycle"));
        let after = |ticks| {
            rig.ticks += ticks;
            rig.alarm_kinds()
        };
        assert_eq!([1000, 10_000 * MS].map(after), expected);
    }
}

/// @relation(DET-3, scope=function)
#[test]
fn each_domain_and_each_name_of_a_pattern_has_its_own_period() {
    let mut rig = Rig::with(&[rule("cam*", every(10))]);
    let far = rig.add_domain("far");
    rig.range_in(far, "cam0", 0);
    rig.range("cam1", 0);
    rig.ranges("cam0", 5, 10);
    assert_eq!(rig.alarm_kinds(), [MISSING; 2]);
}

/// @relation(DET-5, DET-19, scope=function)
#[test]
fn names_with_ids_under_a_pattern_are_not_missing_and_their_period_counts_once_they_fold() {
    let mut rig = Rig::with(&[rule("frame*", every(10))]);
    let mut statuses = Vec::new();
    for number in 0..400 {
        rig.range(&format!("frame {number}"), 10);
        assert_eq!(rig.alarm_kinds(), []);
        statuses.push(rig.status());
    }
    statuses.dedup();
    assert_eq!(statuses, [SUPERVISING, INCOMPLETE, SUPERVISING]);
    rig.ticks += 1;
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![MISSING], FAILING));
}

/// @relation(DET-25, scope=function)
#[test]
fn a_start_is_early_if_it_comes_sooner_than_the_least_period() {
    let mut rig = Rig::with(&[rule("cycle", Budget { min_period_ns: 10, ..Budget::default() })]);
    for ticks in [10, 1000, 9, 0, 10] {
        // Each is seen open, and again finished.
        rig.push_in(DEFAULT, "cycle");
        rig.ticks += ticks;
        rig.settle();
        rig.pop(MAIN, DEFAULT);
    }
    rig.range("cycle", 0);
    rig.range("cycle", 1);
    let log = rig.finish();
    let alarms = rig.alarms.iter().map(|it| (it.kind, it.observed_ns, it.limit_ns));
    assert_eq!(Vec::from_iter(alarms), [9, 0, 0].map(|gap| (EARLY, gap, 10)));
    assert_eq!((log.row("cycle").findings.early, log.row("cycle").periods.count), (3, 4));
}

/// @relation(DET-25, scope=function)
#[test]
fn a_task_that_runs_so_fast_that_it_fills_the_inbox_is_still_early() {
    let mut rig = Rig::with(&[rule("cycle", Budget { min_period_ns: 10, ..every(10) })]);
    rig.ranges("cycle", 2 * INBOX_SLOTS, 1);
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![EARLY; ORDERED_EVENTS - 1], INCOMPLETE));
}

/// @relation(DET-6, scope=function)
#[test]
fn the_log_says_for_how_long_a_start_has_been_missing_at_the_end() {
    for (comes_back, expected) in [(false, 500), (true, 0)] {
        let mut rig = Rig::with(&[rule("cycle", every(10))]);
        rig.range("cycle", 100);
        rig.close_window();
        rig.ticks += 400;
        comes_back.then(|| rig.range("cycle", 1));
        assert_eq!(rig.finish().row("cycle").findings.overdue_ns, expected);
    }
}
