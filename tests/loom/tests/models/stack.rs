//! The collector's look at a thread's push/pop ranges, while the thread changes them.

use crate::shorthand::{attach, pop, push, range};
use rangekeeper_models::inside::{open_ranges, take_queued};
use rangekeeper_models::record::Thread;
use rangekeeper_stand_ins::{model, race};

/// Range 1 is open at first, and `record` ends it. It may begin range 2.
fn a_round_finds_the_first_range_during(record: fn(Thread)) {
    model(Some(3), move || {
        let mut thread = attach(1);
        push(&mut thread, 1);
        let ((), (open, ended)) = race(|| record(thread), || (open_ranges(), take_queued()));
        assert!(open.iter().all(|it| [range(1, 1), range(2, 1)].contains(it)), "{open:?}");
        assert!(open == [range(1, 1)] || ended == [range(1, 1)], "the range is nowhere");
    });
}

/// @relation(DET-2, scope=function)
#[test]
fn a_range_that_ends_is_seen_open_or_found_in_the_queue() {
    a_round_finds_the_first_range_during(|mut thread| pop(&mut thread));
}

/// @relation(DET-2, scope=function)
#[test]
fn a_range_whose_slot_is_reused_is_found_and_never_mixed_with_the_next() {
    a_round_finds_the_first_range_during(|mut thread| {
        pop(&mut thread);
        push(&mut thread, 2);
    });
}

/// @relation(DET-2, scope=function)
#[test]
fn the_last_range_of_a_thread_that_exits_is_found() {
    a_round_finds_the_first_range_during(|mut thread| {
        pop(&mut thread);
        thread.detach();
    });
}

/// @relation(DET-2, scope=function)
#[test]
fn a_range_that_begins_is_seen_whole_or_not_yet() {
    model(None, || {
        let mut thread = attach(1);
        let ((), open) = race(|| push(&mut thread, 1), open_ranges);
        assert!(open.is_empty() || open == [range(1, 1)], "{open:?}");
    });
}

/// @relation(DATA-18, scope=function)
#[test]
fn an_abandoned_range_is_never_blamed_on_the_next_thread_in_its_lane() {
    model(None, || {
        let mut thread = attach(1);
        push(&mut thread, 1);
        let change_hands = || {
            thread.detach();
            attach(2);
        };
        let ((), open) = race(change_hands, open_ranges);
        assert!(open.is_empty() || open == [range(1, 1)], "{open:?}");
    });
}
