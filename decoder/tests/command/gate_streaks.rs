//! `tolerate`, held against a log after the fact.

use crate::gate::{checks, gate};
use crate::logs::{Writer, in_windows, reversed, without};
use crate::properties::check;
use crate::supervised::{MS, found, max, rule};
use proptest::collection::vec;
use proptest::prelude::*;
use rangekeeper_core::model::{Budget, Findings};
use std::cell::RefCell;
use std::collections::BTreeMap;

const TOML: &str = "range = {name = 'plan', max = '10 ms', tolerate = '2 of 5'}";

/// An `x` is a miss, and a space ends a window.
fn log(instances: &str) -> Vec<u8> {
    let window =
        |text: &str| text.chars().map(|it| if it == 'x' { 15 * MS } else { 5 * MS }).collect();
    in_windows(1, "plan", &Vec::from_iter(instances.split(' ').map(window)))
}

fn outcome(log: &[u8]) -> String {
    checks(log, TOML, &[])[0].strip_prefix("plan tolerate ").unwrap().into()
}

#[test]
fn the_order_of_windows_decides_what_it_can() {
    for (instances, expected) in [
        ("xx........", "passed"),
        ("xx .... xx .... x", "passed"),
        ("xx ... xx", "undecided"),
        ("x . x . x", "failed"),
        ("x . x . . x", "passed"),
        ("xxxx......", "undecided"),
        ("xxxxx.....", "failed"),
        ("x  x  x", "failed"),
    ] {
        assert_eq!(outcome(&log(instances)), expected, "{instances}");
    }
}

#[test]
fn a_lost_window_neither_hides_a_streak_nor_makes_one_up() {
    assert_eq!(outcome(&without(&log("x x x .... ...."), &[1])), "undecided");
    assert_eq!(outcome(&without(&log("x x ..... x"), &[2])), "undecided");
}

#[test]
fn windows_out_of_order_are_named_as_the_cause() {
    let reversed = reversed(&log("xx .... xx"));
    assert!(crate::unwrapped(&gate(&reversed, TOML, &[]).out).contains("the oldest first"));
}

#[test]
fn one_instance_that_is_long_enough_to_stall_fails() {
    let stalls = |nanos| outcome(&in_windows(1, "plan", &[vec![nanos, MS]]));
    assert_eq!([stalls(30 * MS), stalls(30 * MS + 1)], ["passed", "failed"]);
}

#[test]
fn the_target_decides_where_it_had_the_same_budget() {
    let recorded = |of_last, findings| {
        let mut log = Writer::new(1);
        log.range(1, "plan").samples(1, &[&[15 * MS; 3][..], &[5 * MS; 20]].concat());
        log.rule(rule(1, Budget { tolerated: 2, of_last, ..max(10) }), "plan");
        outcome(&log.findings(1, Findings { overruns: 3, ..findings }).finish())
    };
    assert_eq!(recorded(5, found(1)), "passed");
    assert_eq!(recorded(5, Findings { breaches: 1, ..found(1) }), "failed");
    assert_eq!(recorded(5, Findings { stalls: 1, ..found(1) }), "failed");
    assert_eq!(recorded(5, Findings { incomplete: 1, ..found(1) }), "undecided");
    assert_eq!(recorded(3, found(1)), "undecided");
}

#[test]
fn no_verdict_contradicts_the_order_that_the_log_has_forgotten() {
    let seen = RefCell::new(BTreeMap::<_, u32>::new());
    let instance = prop_oneof![1 => Just('x'), 3 => Just('.')];
    check(120, vec(vec(instance, 1..4), 1..14), |windows| {
        let all = windows.concat();
        let is_breach = |last: usize| {
            all[last.saturating_sub(4)..=last].iter().filter(|it| **it == 'x').count() > 2
        };
        let wrong = if (0..all.len()).any(is_breach) { "passed" } else { "failed" };
        let outcome =
            outcome(&log(&Vec::from_iter(windows.iter().map(String::from_iter)).join(" ")));
        assert_ne!(outcome, wrong);
        *seen.borrow_mut().entry(outcome).or_default() += 1;
    });
    assert_eq!(seen.borrow().values().filter(|times| **times > 5).count(), 3, "{seen:?}");
}
