//! Budgets for the values of counters and the payloads of marks.

use crate::support::*;
use rangekeeper_core::model::alarm::*;
use rangekeeper_core::model::status::{CALL_LOST, SUPERVISING};

fn sample(rig: &mut Rig, kind: Kind, values: &[Value]) -> Vec<(u8, Value, u64)> {
    let row = rig.plain(kind, "depth");
    values.iter().for_each(|value| rig.instant(MAIN, row, *value));
    rig.ticks += 1;
    rig.settle();
    rig.alarms.drain(..).map(|it| (it.kind, it.value, it.count)).collect()
}

/// @relation(DET-24, scope=function)
#[test]
fn a_value_beyond_a_limit_raises_an_alarm_and_keeps_an_incident() {
    use Value::{Float, Signed, Unsigned};
    for kind in [Kind::Counter, Kind::Mark] {
        let mut rig = Rig::with(&[rule("d*", between(-1.0, 0.0))]);
        rig.range("depth", 5);
        let values =
            [Unsigned(0), Signed(-1), Value::None, Float(0.5), Signed(-2), Unsigned(u64::MAX)];
        let expected = [(ABOVE, values[3], 1), (BELOW, values[4], 1), (ABOVE, values[5], 1)];
        assert_eq!(sample(&mut rig, kind, &values), expected);
        let log = rig.finish();
        let it = log.row_of(kind, "depth").findings;
        assert_eq!(
            (it.rule, it.value_rule, it.overruns, it.underruns, it.breaches),
            (0, 1, 2, 1, 3)
        );
        assert_eq!(log.row_of(Kind::PushPop, "depth").findings, Findings::EMPTY);
        assert_eq!(
            (log.incidents[&1].kind, log.incidents[&1].instance.payload),
            (ABOVE, values[3])
        );
        assert!(log.spans.iter().any(|span| span.instance.duration_ns == 5));
    }
}

/// @relation(DET-24, scope=function)
#[test]
fn a_counter_may_have_a_period_and_tolerated_values_from_two_entries() {
    let mut rig =
        Rig::with(&[rule("depth", every(10)), rule("d*", tolerating(1, 2, between(0.0, 5.0)))]);
    let values = [6, 1, 7, 8].map(Value::Signed);
    assert_eq!(sample(&mut rig, Kind::Counter, &values), [(ABOVE, values[3], 1)]);
    rig.ticks += 10;
    assert_eq!(rig.alarm_kinds(), [MISSING]);
}

/// @relation(DET-6, DET-24, scope=function)
#[test]
fn values_that_find_the_inbox_full_are_counted_with_the_worst() {
    let mut rig = Rig::with(&[rule("depth", between(0.0, 5.0)), hog()]);
    rig.fill_inbox();
    let values = [6, 9, 7, -1, -3, 2].map(Value::Signed);
    assert_eq!(
        sample(&mut rig, Kind::Counter, &values),
        [(ABOVE, values[1], 3), (BELOW, values[4], 2)]
    );
}

/// @relation(DET-11, DET-24, scope=function)
#[test]
fn a_value_that_is_no_number_degrades() {
    let mut rig = Rig::with(&[rule("depth", between(0.0, 5.0))]);
    for (value, expected) in [(1.0, SUPERVISING), (f64::NAN, CALL_LOST)] {
        assert_eq!(
            (sample(&mut rig, Kind::Counter, &[Value::Float(value)]), rig.status()),
            (vec![], expected)
        );
    }
}

/// @relation(DET-14, DET-24, scope=function)
#[test]
fn a_pattern_that_leaves_names_out_switches_no_budget_for_values_off() {
    let mut rig = Rig::with(&[rule("d*", between(0.0, 5.0)), rule("*", IGNORED)]);
    assert_eq!(sample(&mut rig, Kind::Counter, &[Value::Signed(6)]).len(), 1);
}

/// @relation(DET-5, DET-24, scope=function)
#[test]
fn a_mark_without_a_usable_value_is_a_start_and_neither_a_miss_nor_the_end_of_a_streak() {
    let mut rig = Rig::with(&[rule("depth", every(10))]);
    assert_eq!(sample(&mut rig, Kind::Mark, &[Value::Float(f64::NAN)]), []);
    assert_eq!(rig.status(), SUPERVISING);

    let limits = tolerating(1, 2, between(0.0, 5.0));
    let mut rig = Rig::with(&[rule("depth", every(10)), rule("depth", limits)]);
    let values = [Value::Unsigned(6), Value::None, Value::Unsigned(7)];
    assert_eq!(sample(&mut rig, Kind::Mark, &values), [(ABOVE, values[2], 1)]);
}
