//! Which of two faults is kept, at the edges of each rule.

use super::*;
use crate::supervise::flight::Head;

fn during(kind: u8, start: u64, end: u64) -> Fault {
    Fault { kind, start: Ticks(start), end: Ticks(end), observed_ns: end - start, ..Fault::NONE }
}

fn outlier(usual_ns: u64, excess_ns: u64) -> Fault {
    Fault { limit_ns: usual_ns, ..during(alarm::OUTLIER, 0, usual_ns + excess_ns) }
}

#[test]
fn between_outliers_the_excess_counts_if_it_differs_by_more_than_a_quarter_and_else_the_factor() {
    let outranks = |(usual, excess)| outlier(usual, excess).outranks(&outlier(10, 100));
    assert_eq!([(50, 125), (50, 126), (1, 75), (1, 74)].map(outranks), [false, true, true, false]);
}

#[test]
fn a_stall_stands_for_the_outliers_of_its_thread_that_began_in_it() {
    let covers = |start| during(alarm::STALL, 100, 200).covers(&during(alarm::OUTLIER, start, 900));
    assert_eq!([99, 100, 200, 201].map(covers), [false, true, true, false]);
}

#[test]
fn an_overrun_stands_for_an_outlier_that_is_all_around_it() {
    let covers =
        |(start, end)| during(alarm::OVERRUN, 100, 200).covers(&during(alarm::OUTLIER, start, end));
    assert_eq!([(99, 201), (101, 201), (99, 199)].map(covers), [true, false, false]);
}

#[test]
fn an_outlier_that_is_not_sent_is_no_alarm_without_an_incident() {
    let head = |kind| Head {
        number: 1,
        kind,
        rule: 0,
        limit_ns: 0,
        spans: 0,
        left_out: 0,
        is_complete: true,
    };
    assert_eq!([alarm::OVERRUN, alarm::OUTLIER].map(|it| head(it).is_of_alarm()), [true, false]);
}
