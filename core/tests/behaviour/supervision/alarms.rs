//! When each alarm comes, and what it says.

use crate::support::*;
use rangekeeper_core::model::alarm::*;

const BETWEEN_5_AND_10: Budget = Budget { min_ns: 5, max_ns: 10, ..NO_LIMIT };
const NO_LIMIT: Budget = Budget { is_ignored: false, ..IGNORED };

/// The kind, observed time, limit and count of each alarm since the last call.
fn alarms(rig: &mut Rig) -> Vec<(u8, u64, u64, u64)> {
    rig.settle();
    rig.alarms.drain(..).map(|it| (it.kind, it.observed_ns, it.limit_ns, it.count)).collect()
}

/// @relation(DET-1, DET-7, scope=function)
#[test]
fn a_miss_names_its_row_rule_limit_start_and_thread() {
    let mut rig = Rig::with(&[rule("other", at_most(1)), rule("plan", BETWEEN_5_AND_10)]);
    let row = rig.plain(Kind::PushPop, "plan");
    let mut expected = vec![];
    for (observed_ns, miss) in
        [(7, None), (5, None), (10, None), (11, Some((OVERRUN, 10))), (4, Some((UNDERRUN, 5)))]
    {
        let (start, rule, count, thread) = (Ticks(rig.ticks), 2, 1, 9);
        rig.time(thread, row, observed_ns);
        if let Some((kind, limit_ns)) = miss {
            let value = Value::None;
            expected.push(Alarm {
                kind,
                row,
                rule,
                count,
                observed_ns,
                limit_ns,
                start,
                thread,
                value,
            });
        }
    }
    rig.settle();
    assert_eq!(rig.alarms, expected);
}

/// @relation(DET-7, scope=function)
#[test]
fn an_alarm_has_the_names_of_its_row_or_else_of_its_rule() {
    let mut rig = Rig::with(&[rule("p*", at_most(1)), in_domain("leg", rule("walk", at_most(1)))]);
    rig.range_in(rig.add_domain("arm"), "plan", 2);
    rig.finish();
    let names_of = |alarm| rig.recorder.names.of_alarm(alarm).map(|name| name.unwrap().bytes());
    let names = rig.alarms.iter().map(names_of);
    assert_eq!(Vec::from_iter(names), [[&b"arm"[..], b"plan"], [b"leg", b"walk"]]);
}

/// @relation(DET-2, scope=function)
#[test]
fn an_open_range_stalls_once_when_it_has_used_all_that_is_tolerated() {
    for (tolerated, limit) in [(0, 10), (2, 30)] {
        let mut rig = Rig::with(&[rule("plan", tolerating(tolerated, 5, at_most(10)))]);
        rig.push_in(DEFAULT, "plan");
        rig.start_named("plan");
        for (ticks, stalls) in [(limit, 0), (1, 2), (99, 0)] {
            rig.ticks += ticks;
            assert_eq!(alarms(&mut rig), vec![(STALL, limit + 1, limit, 1); stalls]);
        }
        assert_eq!(rig.finish().row_of(Kind::StartEnd, "plan").findings.stalls, 1);
    }
}

#[test]
fn a_range_without_a_maximum_never_stalls_or_overruns() {
    let mut rig = Rig::with(&[rule("plan", Budget { min_ns: 5, ..NO_LIMIT })]);
    rig.push_in(DEFAULT, "plan");
    rig.ranges("plan", 2, 1000);
    assert_eq!(alarms(&mut rig), []);
}

/// @relation(DET-1, scope=function)
#[test]
fn misses_are_tolerated_among_the_last_few_in_the_order_of_their_ends() {
    let mut rig = Rig::with(&[rule("plan", tolerating(1, 3, at_most(10)))]);
    let row = rig.plain(Kind::PushPop, "plan");
    // The lanes are read in turn, which is another order.
    for (turn, ticks) in [11, 1, 1, 12, 1, 13, 14, 1, 1, 15].into_iter().enumerate() {
        rig.time(1 + turn as u32 % 2, row, ticks);
    }
    assert_eq!(alarms(&mut rig), [(OVERRUN, 13, 10, 1), (OVERRUN, 14, 10, 1)]);
    let findings = rig.finish().row("plan").findings;
    assert_eq!((findings.overruns, findings.breaches), (5, 2));
}

#[test]
fn instances_that_end_on_one_tick_keep_the_order_of_their_lane() {
    let mut rig = Rig::with(&[rule("plan", tolerating(1, 2, at_most(10)))]);
    for ticks in [1, 1, 1, 1, 9, 1, 1, 1] {
        rig.push_in(DEFAULT, "plan");
        rig.ticks += ticks;
    }
    (0..8).for_each(|_| _ = rig.pop(MAIN, DEFAULT));
    assert_eq!(alarms(&mut rig), [13, 14, 15, 16].map(|nanos| (OVERRUN, nanos, 10, 1)));
}

/// @relation(DET-3, scope=function)
#[test]
fn a_start_is_missing_once_past_its_tolerance_and_late_when_it_comes() {
    let mut rig = Rig::with(&[rule("cycle", Budget { tolerance_ns: 2, ..every(10) })]);
    let row = rig.plain(Kind::PushPop, "cycle");
    rig.time(7, row, 12);
    let start = Ticks(rig.ticks);
    rig.time(8, row, 12);
    assert_eq!(alarms(&mut rig), []);
    for ticks in [1, 5] {
        rig.ticks += ticks;
        rig.settle();
    }
    rig.push(9, DEFAULT, row, Value::None);
    rig.ticks += 1;
    rig.settle();
    // It has been seen open, and now comes finished.
    rig.pop(9, DEFAULT);
    let log = rig.finish();
    let gap = |kind, observed_ns, thread| Alarm {
        value: Value::None,
        kind,
        row,
        rule: 1,
        count: 1,
        observed_ns,
        limit_ns: 12,
        start,
        thread,
    };
    assert_eq!(rig.alarms, [gap(MISSING, 13, 8), gap(LATE, 18, 9)]);
    let Figures { findings, periods, .. } = log.row("cycle");
    assert_eq!((findings.missing, findings.late, periods.count, periods.total_ns), (1, 1, 2, 30));
}

/// @relation(DET-6, scope=function)
#[test]
fn misses_that_find_the_inbox_full_raise_one_alarm_for_each_side() {
    let cases = [
        (&[7, 11, 12, 4, 3, 4][..], vec![(OVERRUN, 12, 10, 2), (UNDERRUN, 3, 5, 3)]),
        (&[11, 11], vec![(OVERRUN, 11, 10, 2)]),
        (&[4, 4], vec![(UNDERRUN, 4, 5, 2)]),
        (&[4, 11, 11], vec![(OVERRUN, 11, 10, 2), (UNDERRUN, 4, 5, 1)]),
        (&[5, 10], vec![]),
    ];
    for (durations, expected) in cases {
        let mut rig = Rig::with(&[rule("plan", BETWEEN_5_AND_10), hog()]);
        rig.fill_inbox();
        durations.iter().for_each(|ticks| rig.range("plan", *ticks));
        rig.settle();
        let row = rig.plain(Kind::PushPop, "plan");
        assert!(rig.alarms.iter().all(|it| it.row == row && it.start.0 > 0));
        assert_eq!(alarms(&mut rig), expected);
        let (log, misses) = (rig.finish(), expected.iter().map(|it| it.3).sum());
        let findings = log.row("plan").findings;
        assert_eq!((findings.rule, findings.breaches, findings.incomplete), (1, misses, 0));
        assert_eq!(log.incidents.len() as u64 + log.counter(Health::IncidentsNotKept), misses);
    }
}

/// @relation(DET-11, scope=function)
#[test]
fn overflowing_misses_that_may_be_tolerated_are_counted_and_raise_nothing() {
    let mut rig = Rig::with(&[rule("plan", tolerating(1, 9, BETWEEN_5_AND_10)), hog()]);
    rig.range("plan", 11);
    rig.settle();
    rig.fill_inbox();
    [11, 11, 4].iter().for_each(|ticks| rig.range("plan", *ticks));
    assert_eq!(alarms(&mut rig), []);
    // This ends before the next round begins, and may have had lost ones around it.
    rig.range("plan", 12);
    rig.ticks += 1;
    assert_eq!(alarms(&mut rig), []);
    [13, 14].iter().for_each(|ticks| rig.range("plan", *ticks));
    assert_eq!(alarms(&mut rig), [(OVERRUN, 14, 10, 1)]);
    let it = rig.finish().row("plan").findings;
    assert_eq!([it.overruns, it.underruns, it.breaches, it.incomplete], [6, 1, 1, 1]);
}

#[test]
fn gpu_misses_are_in_nanoseconds_and_are_tolerated_in_the_order_of_their_launch() {
    let budget = tolerating(1, 2, at_most(10));
    let mut rig =
        Rig::with(&[for_gpu(rule("gemm", budget)), for_gpu(rule("relu", BETWEEN_5_AND_10))]);
    rig.rate = Rate::new(1000, Nanos::SECOND);
    let [gemm, relu] = ["gemm", "relu"].map(|name| rig.kernel(name));
    let origins = [12, 11].map(|nanos| (rig.ticks += 1, rig.launch(gemm, 0), nanos));
    origins.iter().rev().for_each(|(_, origin, nanos)| rig.thread(MAIN).harvested(origin, *nanos));
    assert_eq!(alarms(&mut rig), [(OVERRUN, 11, 10, 1)]);
    [4, 7].iter().for_each(|nanos| rig.run_on_gpu(relu, *nanos));
    assert_eq!(alarms(&mut rig), [(UNDERRUN, 4, 5, 1)]);
}

#[test]
fn a_mark_has_no_duration_to_miss() {
    let mut rig = Rig::with(&[rule("beat", BETWEEN_5_AND_10)]);
    rig.mark(Kind::Mark, "beat");
    rig.fill_queue();
    rig.mark(Kind::Mark, "beat");
    assert_eq!(alarms(&mut rig), []);
}

#[test]
fn tallied_triggers_come_as_one_alarm_and_no_rule_applies_to_them() {
    let mut rig = Rig::with(&[rule("*", IGNORED)]);
    rig.fill_queue();
    (0..3).for_each(|_| rig.mark(Kind::Trigger, "bump"));
    rig.settle();
    let found = (rig.alarms[0].start, rig.alarms[0].row);
    assert_eq!(found, (Ticks(rig.ticks), rig.plain(Kind::Trigger, "bump")));
    assert_eq!(alarms(&mut rig), [(TRIGGER, 0, 0, 3)]);
}

/// @relation(DET-4, scope=function)
#[test]
fn a_range_that_never_ran_says_how_long_it_has_been_waited_for() {
    let mut rig = Rig::with(&[rule("cycle", every(10)), rule("rare", at_most(1))]);
    let (start, waited) = (Ticks(rig.ticks), 11_000_000_000);
    rig.ticks += waited;
    rig.settle();
    rig.finish();
    assert!(rig.alarms.iter().all(|alarm| alarm.start == start));
    let expected = [(NEVER_RAN, waited, 10_000_000_000, 1), (NEVER_RAN, waited, 0, 1)];
    assert_eq!(alarms(&mut rig), expected);
}
