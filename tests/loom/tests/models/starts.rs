//! Start/end ranges, in a table of two slots.

use crate::shorthand::{attach, end, range, start};
use rangekeeper_models::inside::{open_ranges, take_queued};
use rangekeeper_models::model::Health;
use rangekeeper_models::record::UNRECORDED_START;
use rangekeeper_models::state::RECORDER;
use rangekeeper_models::sync::{AtomicU64, Ordering};
use rangekeeper_stand_ins::{model, race};

/// @relation(DATA-15, FM-13, scope=function)
#[test]
fn of_two_ends_of_one_range_one_counts_and_the_other_is_unmatched() {
    model(None, || {
        let (mut one, mut two) = (attach(1), attach(2));
        let id = start(&mut one, 1);
        race(|| end(&mut one, id), || end(&mut two, id));
        assert!([[range(1, 1)], [range(1, 2)]].map(Vec::from).contains(&take_queued()));
        assert_eq!(RECORDER.health.get(Health::UnmatchedEnds), 1);
    });
}

/// @relation(DATA-16, scope=function)
#[test]
fn two_starts_get_a_slot_each() {
    model(None, || {
        let (mut one, mut two) = (attach(1), attach(2));
        let (first, second) = race(|| start(&mut one, 1), || start(&mut two, 2));
        end(&mut two, first);
        end(&mut two, second);
        assert_eq!(take_queued(), [range(1, 2), range(2, 2)]);
    });
}

/// @relation(DATA-16, scope=function)
#[test]
fn an_id_that_is_passed_on_without_any_ordering_ends_the_whole_range_or_none() {
    model(None, || {
        let (mut one, mut two, passed) = (attach(1), attach(2), AtomicU64::new(0));
        race(
            || passed.store(start(&mut one, 1), Ordering::Relaxed),
            || end(&mut two, passed.load(Ordering::Relaxed)),
        );
        let expected = [(vec![range(1, 2)], vec![]), (vec![], vec![range(1, 1)])];
        assert!(expected.contains(&(take_queued(), open_ranges())));
    });
}

/// @relation(DATA-15, scope=function)
#[test]
fn a_slot_that_is_reused_at_once_has_another_id() {
    model(Some(3), || {
        let (mut one, mut two) = (attach(1), attach(2));
        let start_and_end = || {
            let id = start(&mut one, 1);
            end(&mut one, id);
            id
        };
        let (stale, open) = race(start_and_end, || start(&mut two, 2));
        assert_ne!(stale, open);
        end(&mut one, stale);
        assert_eq!((take_queued(), open_ranges()), (vec![range(1, 1)], vec![range(2, 2)]));
    });
}

/// @relation(DATA-17, scope=function)
#[test]
fn a_range_is_ended_or_evicted_and_never_both() {
    model(Some(3), || {
        let (mut one, mut two) = (attach(1), attach(2));
        let [oldest, _] = [1, 2].map(|number| start(&mut one, number));
        let ((), newest) = race(|| end(&mut one, oldest), || start(&mut two, 3));
        let is_evicted = RECORDER.health.get(Health::UnmatchedEnds) == 1;
        assert_eq!(take_queued(), Vec::from_iter((!is_evicted).then_some(range(1, 1))));
        end(&mut two, newest);
        assert_eq!(take_queued(), [range(3, 2)]);
    });
}

/// @relation(DATA-17, scope=function)
#[test]
fn an_eviction_takes_the_oldest_range_and_not_one_that_has_just_begun() {
    model(Some(3), || {
        let (mut one, mut two) = (attach(1), attach(2));
        start(&mut one, 1);
        let ids = race(|| start(&mut one, 2), || start(&mut two, 3));
        assert!(ids.0 != UNRECORDED_START && ids.1 != UNRECORDED_START);
        end(&mut one, ids.0);
        end(&mut one, ids.1);
        assert_eq!(take_queued(), [range(2, 1), range(3, 1)]);
    });
}

/// @relation(DET-2, scope=function)
#[test]
fn a_look_finds_whole_ranges_and_one_that_has_gone_is_in_a_queue() {
    for is_reused in [false, true] {
        model(Some(2), move || {
            let mut thread = attach(1);
            let id = start(&mut thread, 1);
            let record = || {
                end(&mut thread, id);
                is_reused.then(|| start(&mut thread, 2));
            };
            let ((), (open, ended)) = race(record, || (open_ranges(), take_queued()));
            assert!(open.iter().all(|it| [range(1, 1), range(2, 1)].contains(it)), "{open:?}");
            assert!(open == [range(1, 1)] || ended == [range(1, 1)], "the range is nowhere");
        });
    }
}

/// @relation(DET-2, scope=function)
#[test]
fn a_look_never_mixes_an_evicted_range_with_the_next() {
    model(Some(3), || {
        let mut thread = attach(1);
        let all = [1, 2, 3].map(|number| range(number, 1));
        start(&mut thread, 1);
        start(&mut thread, 2);
        let (_, open) = race(|| start(&mut thread, 3), open_ranges);
        assert!(open.iter().all(|it| all.contains(it)) && open.contains(&all[1]), "{open:?}");
    });
}
