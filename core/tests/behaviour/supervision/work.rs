//! A poll's budget pays for each kind of work at its own price.

use crate::support::*;

/// The polls that so many pieces of work take at this price. The first of a row costs more, and a poll
/// may overspend by one piece.
fn assert_price(rig: &mut Rig, pieces: usize, price: usize) {
    let (polls, expected) = (rig.polls(), pieces * price / SAMPLES_PER_POLL + 1);
    assert!(polls.abs_diff(expected) <= 1, "{polls} polls, and not {expected}");
}

fn fill_four_queues(rig: &mut Rig, name: &str, ticks: u64) -> usize {
    let row = rig.plain(Kind::PushPop, name);
    (1..=4).for_each(|thread| (0..QUEUED / 2).for_each(|_| rig.time(thread, row, ticks)));
    4 * (QUEUED / 2)
}

/// @relation(TIME-5, scope=function)
#[test]
fn a_sample_costs_more_while_an_incident_may_want_it_and_most_if_it_does() {
    for (name, ticks, price) in [("plain", 5, 3), ("quiet", 5, 3), ("plain", 0, 7)] {
        let mut rig = Rig::with(&[rule("plan", at_most(1)), rule("quiet", at_most(10))]);
        rig.range("plan", 2);
        rig.settle();
        let samples = fill_four_queues(&mut rig, name, ticks);
        assert_price(&mut rig, samples, price);
        // An incident takes late spans for one more window.
        (0..2).for_each(|_| _ = rig.close_window());
        let samples = fill_four_queues(&mut rig, name, ticks);
        assert_price(&mut rig, samples, 1);
    }
}

/// @relation(TIME-5, scope=function)
#[test]
fn looking_back_pays_for_each_open_range_and_each_span_that_it_keeps() {
    let mut rig = Rig::new();
    for _ in 0..4 {
        rig.ranges("stage", FLIGHT_RING / 4, 1);
        rig.settle();
    }
    (0..OPEN_STARTS).for_each(|_| _ = rig.start_named("job"));
    rig.mark(Kind::Trigger, "bump");
    assert_price(&mut rig, 1, 12 * OPEN_STARTS + 4 * FLIGHT_RING + FLIGHT_RING / 4);
    assert_eq!(rig.finish().incidents[&1].instance.thread, MAIN);
}

/// @relation(TIME-5, scope=function)
#[test]
fn a_sample_that_keeps_its_budget_costs_what_any_other_does() {
    for name in ["plain", "quiet", "noise"] {
        let mut rig = Rig::with(&[rule("quiet", at_most(10)), rule("noise", IGNORED)]);
        let samples = fill_four_queues(&mut rig, name, 5);
        assert_price(&mut rig, samples, 1);
    }
}

/// @relation(TIME-5, DET-20, scope=function)
#[test]
fn an_open_range_costs_something_only_with_a_budget_of_its_own() {
    let [other, own] = ["other", "job"].map(|name| rule(name, at_most(1)));
    for (rules, price) in [(&[][..], 0), (&[other], 0), (&[own], 8)] {
        let mut rig = Rig::with(rules);
        (0..OPEN_STARTS).for_each(|_| _ = rig.start_named("job"));
        assert_price(&mut rig, OPEN_STARTS, price);
    }
}

/// @relation(TIME-5, scope=function)
#[test]
fn a_tally_a_miss_and_a_start_that_is_put_in_order_have_their_prices() {
    let mut rig = Rig::new();
    rig.fill_queue();
    (1..RANGES).for_each(|number| rig.range(&word(number), 1));
    assert_price(&mut rig, 1, QUEUED + (RANGES - 1) * 8);
    // The lanes are swept meanwhile.
    for (budget, price) in [(at_most(1), 8), (every(10), 8 + 8)] {
        let mut rig = Rig::with(&[rule("cycle", budget)]);
        rig.ranges("cycle", 2000, 10);
        assert_price(&mut rig, 2000, price);
    }
}

#[test]
fn a_period_that_is_looked_at_costs_two_samples() {
    let mut rig = Rig::with(&[rule("*", every(MS))]);
    rig.distinct_ranges(1000);
    rig.settle();
    assert_eq!(rig.polls(), 1);
}

#[test]
fn a_row_that_has_found_the_inbox_full_costs_sixteen_samples() {
    let polls = |rows| {
        let mut rig = Rig::with(&[hog(), rule("*", at_most(1))]);
        rig.fill_inbox();
        (0..rows).for_each(|it| rig.range(&word(it), 2));
        (1..).find(|_| (rig.poll(), rig.alarms.len()).1 == rows).unwrap()
    };
    assert_eq!(polls(1 + 7 * SAMPLES_PER_POLL / 16) - polls(1), 7);
}
