//! Any sequence of calls gives the log that a plain reference model predicts.

mod calls;
mod compare;
mod driver;
mod nesting;
mod reference;
mod supervision;
#[path = "../support/mod.rs"]
mod support;

use calls::Call;
use driver::Driver;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rangekeeper_core::model::Health;
use std::cell::RefCell;
use std::collections::BTreeSet;

/// Runs the same cases each time, and returns all that any of them says it has met.
fn explore<S: Strategy, T: Ord>(
    cases: u32,
    seed: u8,
    inputs: S,
    run: impl Fn(S::Value) -> BTreeSet<T>,
) -> BTreeSet<T> {
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 500, ..Config::default() };
    let seeded = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let met = RefCell::new(BTreeSet::new());
    let outcome = TestRunner::new_with_rng(config, seeded).run(&inputs, |input| {
        met.borrow_mut().extend(run(input));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    met.into_inner()
}

/// `to_reach` keeps the generator honest: some case must make each of these counters count.
fn check(cases: u32, sequences: impl Strategy<Value = Vec<Call>>, to_reach: &[Health]) {
    let reached = explore(cases, 7, sequences, |calls| {
        let mut driver = Driver::new();
        calls.iter().for_each(|call| driver.apply(call));
        driver.finish().health.into_keys().collect()
    });
    for counter in to_reach {
        assert!(reached.contains(&(*counter as u16)), "no case counted {counter:?}");
    }
}

/// @relation(DATA-1, DATA-20, DATA-31, scope=function)
#[test]
fn any_calls_give_what_the_reference_gives() {
    let misuse = [
        Health::UnmatchedPops,
        Health::UnmatchedEnds,
        Health::PushesEvicted,
        Health::RangesAbandoned,
        Health::OpenAtEnd,
        Health::ClockBackwards,
        Health::ValuesSkipped,
    ];
    check(256, calls::ordinary(), &misuse);
}

/// @relation(DATA-2, scope=function)
#[test]
fn any_calls_among_full_queues_give_what_the_reference_gives() {
    check(48, calls::among_bursts(), &[Health::SamplesTallied]);
}

/// @relation(DATA-17, scope=function)
#[test]
fn any_calls_among_leaked_starts_give_what_the_reference_gives() {
    check(32, calls::among_leaked_starts(), &[Health::StartsEvicted]);
}
