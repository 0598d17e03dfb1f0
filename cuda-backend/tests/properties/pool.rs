//! A pair is free, held or in flight, and has one owner at a time.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{ptr, thread};

use proptest::prelude::*;
use proptest::sample::Index;
use rangekeeper_core::limits::EVENT_PAIRS;
use rangekeeper_cuda::pool::{Pair, Pool};

use crate::check;

/// An eighth is kept for work with a budget.
const COMMON_PAIRS: usize = EVENT_PAIRS / 8 * 7;

#[derive(Clone, Debug)]
enum Step {
    /// So many pairs, for work that may or may not take the reserve.
    Take(usize, bool),
    Free(Index),
    SendOff(usize),
    /// Pairs are done if their index is a multiple of the first number. The harvest fails once it
    /// has seen as many as the second.
    Land(usize, usize),
    Abandon,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let count = || prop_oneof![0..5_usize, 0..EVENT_PAIRS];
    let step = prop_oneof![
        6 => (count(), any::<bool>()).prop_map(|(count, may)| Step::Take(count, may)),
        3 => any::<Index>().prop_map(Step::Free),
        5 => count().prop_map(Step::SendOff),
        5 => (1..5_usize, 0..2 * EVENT_PAIRS).prop_map(|(done, limit)| Step::Land(done, limit)),
        1 => Just(Step::Abandon),
    ];
    prop::collection::vec(step, 0..30)
}

fn index_of(pool: &Pool, pair: &Pair) -> usize {
    let address = |pair| ptr::from_ref::<Pair>(pair).addr();
    (address(pair) - address(pool.pair(0).unwrap())) / size_of::<Pair>()
}

#[derive(Default)]
struct Reference {
    held: Vec<usize>,
    in_flight: BTreeSet<usize>,
}

impl Reference {
    fn taken(&self) -> usize {
        self.held.len() + self.in_flight.len()
    }

    fn take(&mut self, pool: &Pool, may_take_reserve: bool) {
        let within_reach = if may_take_reserve { EVENT_PAIRS } else { COMMON_PAIRS };
        let Some(index) = pool.take(|| may_take_reserve) else {
            let all = self.held.iter().chain(&self.in_flight);
            return assert_eq!(all.filter(|index| **index < within_reach).count(), within_reach);
        };
        let is_taken = self.held.contains(&index) || self.in_flight.contains(&index);
        assert!(index < within_reach && !is_taken);
        self.held.push(index);
    }

    fn land(&mut self, pool: &Pool, done_every: usize, limit: usize) {
        let mut unseen = self.in_flight.clone();
        let (fails, mut seen) = (unseen.len() > limit, 0);
        let outcome = pool.land(|pair| {
            let index = index_of(pool, pair);
            assert!(unseen.remove(&index), "pair {index} is not in flight, or is shown twice");
            seen += 1;
            if seen > limit {
                return Err("failed");
            }
            Ok(index.is_multiple_of(done_every) && self.in_flight.remove(&index))
        });
        assert_eq!(outcome.is_err(), fails);
        assert!(fails || unseen.is_empty());
    }

    fn apply(&mut self, pool: &Pool, step: &Step) {
        match *step {
            Step::Take(count, may) => (0..count).for_each(|_| self.take(pool, may)),
            Step::Free(_) if self.held.is_empty() => {}
            Step::Free(which) => pool.free(self.held.swap_remove(which.index(self.held.len()))),
            Step::SendOff(count) => {
                for index in self.held.drain(..count.min(self.held.len())) {
                    pool.send_off(index);
                    self.in_flight.insert(index);
                }
            }
            Step::Land(done_every, limit) => self.land(pool, done_every, limit),
            Step::Abandon => assert_eq!(pool.abandon(), std::mem::take(self).taken() as u64),
        }
        assert_eq!(pool.has_any_in_flight(), !self.in_flight.is_empty());
    }
}

#[test]
fn any_steps_lose_no_pair_and_give_none_twice() {
    let was_emptied = Cell::new(false);
    check(128, steps(), |steps| {
        let (pool, mut reference) = (Box::new(Pool::new()), Reference::default());
        for step in &steps {
            reference.apply(&pool, step);
            was_emptied.set(was_emptied.get() || reference.taken() == EVENT_PAIRS);
        }
        let left = std::iter::from_fn(|| pool.take(|| true)).count();
        assert_eq!(left + reference.taken(), EVENT_PAIRS);
    });
    assert!(was_emptied.get());
}

#[test]
fn work_without_a_budget_leaves_an_eighth_of_the_pairs_to_work_with_one() {
    let pool = Box::new(Pool::new());
    let [common, reserve] =
        [false, true].map(|may| Vec::from_iter(std::iter::from_fn(|| pool.take(|| may))));
    assert_eq!((common.len(), reserve.len()), (COMMON_PAIRS, EVENT_PAIRS / 8));

    // A pair of the reserve returns to the reserve, and that is drawn on last.
    pool.free(reserve[0]);
    assert_eq!(pool.take(|| false), None);
    pool.free(common[0]);
    assert_eq!(pool.take(|| unreachable!("a common pair is free")), Some(common[0]));
    assert_eq!(pool.take(|| true), Some(reserve[0]));
}

#[test]
fn among_threads_each_pair_has_one_owner_and_each_launch_lands_once() {
    check(8, prop::collection::vec(1..20_000_usize, 2..6), |launches| {
        let pool = Box::new(Pool::new());
        let owned: Vec<_> = (0..EVENT_PAIRS).map(|_| AtomicBool::new(false)).collect();
        let (sent, mut landed) = (AtomicUsize::new(0), 0);
        let launch = |count| {
            for index in (0..count).filter_map(|_| pool.take(|| true)) {
                assert!(!owned[index].swap(true, Relaxed));
                sent.fetch_add(1, Relaxed);
                pool.send_off(index);
            }
        };
        thread::scope(|scope| {
            let threads =
                Vec::from_iter(launches.iter().map(|count| scope.spawn(|| launch(*count))));
            while threads.iter().any(|it| !it.is_finished()) || pool.has_any_in_flight() {
                let Ok(()) = pool.land::<Infallible>(|pair| {
                    assert!(owned[index_of(&pool, pair)].swap(false, Relaxed));
                    landed += 1;
                    Ok(true)
                });
            }
        });
        assert_eq!((landed, pool.abandon()), (sent.into_inner(), 0));
    });
}
