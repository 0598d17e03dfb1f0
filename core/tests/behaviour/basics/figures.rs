//! Adding up figures, and the buckets of a histogram.

use rangekeeper_core::frame::buckets::{MAX_PRECISION, bounds, count, index};
use rangekeeper_core::model::{Budget, Findings, Launches, Timing, Value, Values};

#[test]
fn timings_merge_into_the_figures_of_all_their_samples() {
    let mut all = Timing::EMPTY;
    let tallied = Timing { tallied: 1, ..Timing::of(4) };
    for other in [Timing::of(5), Timing::EMPTY, Timing::of(3), tallied] {
        all.merge(&other);
    }
    let expected = Timing {
        count: 3,
        total_ns: 12,
        self_ns: 12,
        min_ns: 3,
        max_ns: 5,
        squares_ns2: 50,
        tallied: 1,
    };
    assert_eq!(all, expected);
}

fn merged(samples: &[(u64, Value)]) -> Values {
    let mut all = Values::EMPTY;
    for &(last_ns, it) in samples {
        let (valued, sum) = (u64::from(it != Value::None), it.to_f64().unwrap_or(0.0));
        all.merge(&Values { count: 1, valued, last_ns, last: it, min: it, max: it, sum });
    }
    all
}

/// @relation(DATA-20, scope=function)
#[test]
fn values_of_any_type_merge_into_their_extremes_their_sum_and_the_latest() {
    use Value::*;
    let all =
        merged(&[(5, Unsigned(2)), (9, Float(2.5)), (9, Signed(-3)), (20, None), (1, Signed(7))]);
    let (last, min, max) = (Signed(-3), Signed(-3), Signed(7));
    let expected = Values { count: 5, valued: 4, last_ns: 9, last, min, max, sum: 8.5 };
    assert_eq!(all, expected);
    let extremes = |all: Values| (all.min, all.max);
    // Of equal ones, the first holds.
    assert_eq!(extremes(merged(&[(1, Unsigned(2)), (2, Float(2.0))])), (Unsigned(2), Unsigned(2)));
    let close = [1, 0, 2].map(|above| (1, Signed(i64::MIN + above)));
    assert_eq!(extremes(merged(&close)), (Signed(i64::MIN), Signed(i64::MIN + 2)));
}

#[test]
fn findings_add_up_and_launches_subtract() {
    let findings = |rule, n: u64| Findings {
        value_rule: rule,
        early: 8 * n,
        stale: 9 * n,
        oldest_ns: 5,
        overdue_ns: rule.into(),
        rule,
        overruns: n,
        underruns: 2 * n,
        breaches: 3 * n,
        stalls: 4 * n,
        late: 5 * n,
        missing: 6 * n,
        incomplete: 7 * n,
    };
    let mut all = findings(1, 1);
    all.merge(&findings(2, 10));
    assert_eq!(all, findings(2, 11));
    let launches = |n: u64| Launches { count: n, bytes: 2 * n, timed: 3 * n, timed_ns: 4 * n };
    assert_eq!(launches(11).since(&launches(1)), launches(10));
}

/// @relation(DET-1, scope=function)
#[test]
fn a_duration_at_its_limit_is_no_miss() {
    let budget = Budget { min_ns: 5, max_ns: 10, ..Budget::default() };
    let verdicts = [4, 5, 10, 11].map(|it| (budget.is_underrun(it), budget.is_overrun(it)));
    assert_eq!(verdicts, [(true, false), (false, false), (false, false), (false, true)]);
    assert!(!Budget::default().is_overrun(u64::MAX));
}

#[test]
fn each_precision_has_buckets_up_to_the_greatest_duration_and_no_more() {
    for precision in 0..=MAX_PRECISION {
        let last = count(precision) - 1;
        assert_eq!([0, 1, u64::MAX].map(|duration| index(duration, precision)), [0, 1, last]);
        assert_eq!(bounds(last, precision).unwrap().1, u64::MAX);
        assert_eq!(bounds(last + 1, precision), None);
    }
    assert_eq!(bounds(0, MAX_PRECISION + 1), None);
}

/// @relation(DATA-20, scope=function)
#[test]
fn values_of_any_two_types_are_ordered_as_whole_numbers_are() {
    let near = |middle: i128| (-3..=3).map(move |off| middle + off);
    let all = Vec::from_iter(
        [0, 1 << 32, 1 << 53, -1 << 53, 1 << 63, -1 << 63, 1 << 64].map(near).into_iter().flatten(),
    );
    let forms = |it: i128| {
        let float = Some(it as f64).filter(|float| *float as i128 == it).map(Value::Float);
        [it.try_into().ok().map(Value::Unsigned), it.try_into().ok().map(Value::Signed), float]
            .into_iter()
            .flatten()
    };
    for limit in all.iter().filter(|it| **it as f64 as i128 == **it) {
        let budget = Budget {
            min_value: Some(*limit as f64),
            max_value: Some(*limit as f64),
            ..Budget::default()
        };
        for (number, value) in all.iter().flat_map(|it| forms(*it).map(move |value| (it, value))) {
            assert_eq!(
                (budget.is_below(value), budget.is_above(value)),
                (number < limit, number > limit),
                "{value:?}"
            );
        }
        assert!(!budget.is_below(Value::None) && !budget.is_above(Value::None));
    }
}

#[test]
fn merged_findings_have_the_oldest_age_of_either() {
    use rangekeeper_core::model::Findings;
    let mut findings = Findings { oldest_ns: 9, ..Findings::EMPTY };
    findings.merge(&Findings { oldest_ns: 5, ..Findings::EMPTY });
    assert_eq!(findings.oldest_ns, 9);
}
