//! A lane has one holder at a time, who sees all that the last one left.

use crate::handover::Banks;
use rangekeeper_models::sync::handover::Reader;
use rangekeeper_models::sync::lease::Lease;
use rangekeeper_stand_ins::{model, race, race3};

/// @relation(DATA-18, scope=function)
#[test]
fn of_two_threads_that_want_a_free_lane_one_gets_it() {
    model(None, || {
        let lane = Lease::new(());
        let (ours, theirs) = race(|| lane.take(), || lane.take());
        assert_ne!(ours, theirs);
    });
}

/// @relation(DATA-18, scope=function)
#[test]
fn each_holder_carries_on_where_the_last_one_stopped() {
    model(Some(3), || {
        let lane = Lease::new(0);
        let record = || lane.try_with(|next| std::mem::replace(next, *next + 1));
        let turns = <[_; 3]>::from(race3(record, record, record));
        let mut turns = Vec::from_iter(turns.into_iter().flatten());
        turns.sort_unstable();
        assert!(!turns.is_empty());
        assert_eq!(turns, Vec::from_iter(0..turns.len()));
        assert_eq!(record(), Some(turns.len()), "the lane is free again");
    });
}

/// The writer of a lane's tallies is whichever thread holds the lane.
///
/// @relation(DATA-18, scope=function)
#[test]
fn tallies_are_read_once_while_their_lane_changes_hands() {
    model(Some(2), || {
        let (lease, banks, mut reader) = (Lease::new(()), Banks::new(), Reader::NEW);
        let tally = || lease.try_with(|()| banks.write(0)).into_iter().count();
        let mut collect = || banks.read(&mut reader, usize::MAX).len();
        let (first, second, read) = race3(tally, tally, &mut collect);
        assert_eq!(read + collect() + collect(), first + second);
    });
}
