//! Getting one of three lanes, and a lane's queue of two samples.

use crate::shorthand::{attach, end, pop, push, range, start};
use rangekeeper_models::inside::{has_lane, take_queued, take_tallied};
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{Plain, model, race};

/// @relation(DATA-19, scope=function)
#[test]
fn two_threads_that_attach_get_a_lane_each() {
    model(None, || {
        let (one, two) = race(|| attach(1), || attach(2));
        assert_eq!((one.id(), two.id()), (1, 2));
    });
}

/// @relation(DATA-19, FM-19, scope=function)
#[test]
fn of_two_threads_that_want_the_last_lane_one_gets_it() {
    model(None, || {
        let _others = [attach(1), attach(2)];
        let (three, four) = race(|| RECORDER.attach(3), || RECORDER.attach(4));
        assert_ne!(three.is_some(), four.is_some());
    });
}

#[test]
fn whoever_finds_a_new_lane_sees_what_was_written_before_it_was_ready() {
    model(None, || {
        let built = Plain::new();
        let build = || {
            built.set(true);
            attach(1)
        };
        race(build, || assert!(!has_lane(0) || built.get()));
    });
}

/// @relation(DATA-2, FM-12, scope=function)
#[test]
fn a_full_queue_is_refilled_only_behind_the_collector_and_what_finds_no_space_is_tallied() {
    model(None, || {
        let mut thread = attach(1);
        let ids = [3, 4].map(|number| start(&mut thread, number));
        for number in [1, 2] {
            push(&mut thread, number);
            pop(&mut thread);
        }
        let ((), mut queued) = race(|| ids.map(|id| end(&mut thread, id))[0], take_queued);
        queued.extend(take_queued());
        assert_eq!(queued.len() as u64 + take_tallied(), 4);
        assert!(queued.is_sorted_by(|a, b| a.start.0 < b.start.0), "{queued:?}");
        assert!(queued.iter().all(|it| *it == range(it.row.0, 1)), "{queued:?}");
    });
}

#[test]
fn the_collector_finds_each_sample_whole_also_where_the_queue_wraps() {
    model(None, || {
        let mut thread = attach(1);
        let ids = [3, 4].map(|number| start(&mut thread, number));
        for number in [1, 2] {
            push(&mut thread, number);
            pop(&mut thread);
        }
        assert_eq!(take_queued().len(), 2);
        let ((), mut queued) = race(|| ids.map(|id| end(&mut thread, id))[0], take_queued);
        queued.extend(take_queued());
        assert_eq!(queued, [range(3, 1), range(4, 1)]);
    });
}
