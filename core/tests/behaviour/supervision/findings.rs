//! What the log says of each supervised row.

use crate::support::*;

/// Closes a window, and counts its findings for the window and for the run, and likewise its periods.
fn sent(rig: &mut Rig) -> [usize; 4] {
    rig.frames.clear();
    rig.close_window();
    let mut counts = [0; 4];
    // What follows the state is the rotation.
    for record in rig.records().take_while(|it| !matches!(it, Record::State(_))) {
        match record {
            Record::WindowFindings(..) => counts[0] += 1,
            Record::LifetimeFindings(..) => counts[1] += 1,
            Record::WindowPeriods(..) => counts[2] += 1,
            Record::LifetimePeriods(..) => counts[3] += 1,
            _ => {}
        }
    }
    counts
}

/// @relation(DET-6, scope=function)
#[test]
fn each_window_in_which_a_row_runs_has_its_totals_and_one_with_a_miss_has_that_too() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    for (ticks, expected) in
        [(Some(5), [0, 1, 0, 0]), (Some(5), [0, 1, 0, 0]), (None, [0; 4]), (Some(11), [1, 1, 0, 0])]
    {
        if let Some(ticks) = ticks {
            rig.range("plan", ticks);
        }
        assert_eq!(sent(&mut rig), expected);
    }
}

#[test]
fn a_window_has_periods_if_it_has_any_and_findings_if_a_start_is_missing() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    rig.range("cycle", 10);
    assert_eq!(sent(&mut rig), [0, 1, 0, 0]);
    rig.range("cycle", 10);
    assert_eq!(sent(&mut rig), [0, 1, 1, 1]);
    assert_eq!(sent(&mut rig), [0; 4]);
    rig.ticks += 1;
    assert_eq!(sent(&mut rig), [1, 1, 0, 0]);
}

/// @relation(DATA-25, scope=function)
#[test]
fn the_rotation_repeats_the_findings_and_periods_of_idle_rows() {
    let mut rig = Rig::with(&[rule("plan", at_most(1)), rule("cycle", every(1000))]);
    ["cycle", "cycle", "plan", "free"].iter().for_each(|name| rig.range(name, 5));
    rig.close_window();
    rig.frames.clear();
    let log = rig.finish();
    let expected = Findings { rule: 1, overruns: 1, breaches: 1, ..Findings::EMPTY };
    assert_eq!(log.row("plan").findings, expected);
    assert_eq!((log.row("cycle").periods.total_ns, log.row("free").findings), (5, Findings::EMPTY));
    let periods = rig.records().filter(|it| matches!(it, Record::LifetimePeriods(..)));
    assert_eq!(periods.count(), 1);
}

#[test]
fn a_row_whose_period_a_closer_rule_has_dropped_is_not_missing() {
    let mut rig = Rig::with(&[rule("c*", every(10))]);
    rig.range("cycle", 5);
    rig.settle();
    rig.add_budget(&rule("cycle", at_most(10))).unwrap();
    rig.ticks += 100;
    assert_eq!(rig.alarm_kinds(), []);
}

#[test]
fn every_periodic_row_is_looked_at() {
    let mut rig = Rig::with(&[rule("*", every(1000))]);
    rig.distinct_ranges(200);
    rig.ticks += 1000;
    assert_eq!(rig.alarm_kinds(), [alarm::MISSING; 200]);
    assert!(rig.finish().rows().values().all(|row| row.findings.missing == 1));
}

/// @relation(DET-11, scope=function)
#[test]
fn more_ends_than_can_be_put_in_order_are_incomplete_once_a_round() {
    let mut rig = Rig::with(&[rule("plan", tolerating(1, 2, at_most(1)))]);
    let row = rig.plain(Kind::PushPop, "plan");
    (0..ORDERED_EVENTS as u32 + 5).for_each(|turn| rig.time(MAIN + turn % 2, row, 2));
    assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], status::INCOMPLETE));
    assert_eq!(rig.finish().row("plan").findings.incomplete, 1);
}

/// @relation(DET-11, scope=function)
#[test]
fn after_lost_starts_a_gap_counts_from_the_next_round_and_is_no_period() {
    for (gap, expected) in [(0, vec![]), (10, vec![]), (11, vec![alarm::LATE])] {
        let mut rig = Rig::with(&[rule("cycle", every(10)), hog()]);
        rig.fill_inbox();
        rig.range("cycle", 50);
        rig.settle();
        rig.ticks += 1;
        rig.settle();
        rig.ticks += gap;
        rig.range("cycle", 1);
        assert_eq!((rig.alarm_kinds(), rig.status()), (expected, status::INCOMPLETE));
        assert_eq!(rig.finish().row("cycle").periods.count, 0);
    }
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_inherits_the_rules_and_no_finding_incident_or_status() {
    let mut rig =
        Rig::with(&[rule("plan", Budget { max_ns: 5, ..every(10) }), rule("rare", at_most(9))]);
    rig.ranges("plan", 2, 20);
    rig.range("rare", 1);
    rig.recorder.heartbeat.degrade(status::CALL_LOST);
    rig.settle();
    // This start waits in the heap.
    rig.range("plan", 0);
    rig.settle();
    rig.fork(2);
    rig.alarms.clear();
    assert_eq!(rig.status(), status::NOT_RUNNING);
    rig.ticks += 1000;
    rig.range("plan", 1);
    let log = rig.finish();
    assert_eq!(log.row("plan").findings, Findings { rule: 1, ..Findings::EMPTY });
    assert_eq!((log.incidents.len(), log.state.degraded, log.rules.len()), (0, 0, 2));
    let alarms = Vec::from_iter(rig.alarms.iter().map(|it| (it.kind, it.rule)));
    assert_eq!(alarms, [(alarm::NEVER_RAN, 2)]);
}

#[test]
fn what_comes_at_any_poll_of_a_closing_window_is_counted_once_and_repeated_only_after_it_is_sent() {
    for polls in 1..14 {
        let mut rig = Rig::with(&[rule("beat", every(1000))]);
        let (beat, open) = (rig.plain(Kind::Mark, "beat"), rig.plain(Kind::PushPop, "open"));
        rig.range("plan", 1);
        // These keep the window busy between its rows, its findings and its rotation.
        (0..200).for_each(|number| _ = rig.launch(rig.kernel(&word(number)), 0));
        (0..200).for_each(|turn| _ = rig.push(2 + turn % 4, DEFAULT, open, Value::None));
        rig.monotonic_ns += WINDOW_NS;
        (0..polls).for_each(|_| _ = rig.poll());
        rig.add_budget(&rule("plan", at_most(1))).unwrap();
        rig.range("plan", 2);
        rig.instant(MAIN, beat, Value::None);
        rig.time(MAIN, open, 1);
        rig.settle();
        let log = rig.finish();
        let counts =
            (log.row("beat").lifetime_values.count, log.namesakes("plan")[1].findings.overruns);
        assert_eq!(counts, (1, 1));
        for record in rig.records() {
            assert!(!matches!(record, Record::LifetimeFindings(_, Findings { rule: 0, .. })));
            assert!(!matches!(record, Record::Lifetime(_, timing) if timing.count == 0));
            assert!(!matches!(record, Record::LifetimeValues(_, values) if values.count == 0));
        }
    }
}

#[test]
fn a_first_start_on_the_very_tick_of_a_round_waits_for_the_next() {
    let mut rig = Rig::with(&[rule("beat", every(10))]);
    rig.mark(Kind::Mark, "beat");
    assert_eq!(rig.alarm_kinds(), []);
    rig.ticks += 11;
    assert_eq!(rig.alarm_kinds(), [alarm::MISSING]);
}
