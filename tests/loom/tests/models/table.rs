//! Each value gets one id, and whoever learns an id can read its value.

use rangekeeper_models::memory::Table;
use rangekeeper_models::sync::{AtomicU16, Ordering};
use rangekeeper_stand_ins::{model, race, race3};

/// Every hash here starts at slot 0, so all values compete for it.
const PLAN: (u64, &str) = (0x100, "plan");
const SCAN: (u64, &str) = (0x200, "scan");

type Names<const N: usize> = Table<&'static str, N, 4>;

/// The value's id and whether it is new, once the id is seen to lead back to the value.
fn add<const N: usize>(names: &Names<N>, (hash, text): (u64, &'static str)) -> Option<(u16, bool)> {
    let added = names.add(hash, &text)?;
    assert_eq!(names.get(added.id.get().into()), Some(&text));
    Some((added.id.get(), added.is_new))
}

fn find(names: &Names<3>, (hash, text): (u64, &'static str)) -> Option<u16> {
    names.find(hash, &text).map(u16::from)
}

/// @relation(DATA-12, scope=function)
#[test]
fn two_threads_that_add_one_value_get_one_id_and_one_of_them_is_first() {
    model(None, || {
        let names = Names::<3>::new();
        let add = || add(&names, PLAN).unwrap();
        let (ours, theirs) = race(add, add);
        assert_eq!(ours.0, theirs.0);
        assert_ne!(ours.1, theirs.1);
        assert_eq!(find(&names, PLAN), Some(ours.0));
    });
}

/// @relation(DATA-12, scope=function)
#[test]
fn two_threads_that_add_different_values_to_one_slot_get_an_id_each() {
    model(None, || {
        let names = Names::<3>::new();
        let (plan, scan) = race(|| add(&names, PLAN).unwrap(), || add(&names, SCAN).unwrap());
        assert_ne!(plan.0, scan.0);
        assert!(plan.1 && scan.1);
        assert_eq!((find(&names, PLAN), find(&names, SCAN)), (Some(plan.0), Some(scan.0)));
    });
}

#[test]
fn of_two_threads_that_want_the_last_entry_one_gets_it() {
    model(None, || {
        let names = Names::<1>::new();
        let (plan, scan) = race(|| add(&names, PLAN), || add(&names, SCAN));
        assert_eq!(Vec::from_iter(plan.into_iter().chain(scan)), [(1, true)]);
    });
}

#[test]
fn a_lost_race_wastes_no_entry() {
    model(None, || {
        let names = Names::<2>::new();
        let ((plan, _), _) = race(|| add(&names, PLAN).unwrap(), || add(&names, PLAN));
        assert_eq!(add(&names, SCAN), Some((3 - plan, true)));
    });
}

#[test]
fn the_entry_that_a_loser_leaves_can_be_refilled_by_another_thread_at_once() {
    model(Some(3), || {
        let names = Names::<3>::new();
        let id = |value| add(&names, value).unwrap().0;
        let ((plan, scan), theirs) = race(|| (id(PLAN), id(SCAN)), || id(PLAN));
        assert_eq!(theirs, plan);
        assert_ne!(plan, scan);
    });
}

/// @relation(DATA-12, scope=function)
#[test]
fn a_search_during_an_add_finds_nothing_or_the_whole_value() {
    model(None, || {
        let names = Names::<3>::new();
        let search = || find(&names, PLAN).map(|id| (id, names.get(id.into()).copied()));
        let ((id, _), found) = race(|| add(&names, PLAN).unwrap(), search);
        assert!([None, Some((id, Some("plan")))].contains(&found));
    });
}

#[test]
fn a_guessed_id_gives_nothing_or_the_whole_value() {
    model(None, || {
        let names = Names::<3>::new();
        let (_, guessed) = race(|| add(&names, PLAN), || names.get(1).copied());
        assert!([None, Some("plan")].contains(&guessed));
    });
}

/// The way of a row's id from the thread that adopted it, through a queue, to the collector.
///
/// @relation(DATA-12, scope=function)
#[test]
fn an_adopted_id_is_readable_on_a_third_thread_while_its_owner_is_stopped() {
    model(Some(3), || {
        let (names, queue) = (Names::<3>::new(), AtomicU16::new(0));
        let adopt = || queue.store(find(&names, PLAN).unwrap_or(0), Ordering::Release);
        let collect = || {
            let id = queue.load(Ordering::Acquire);
            assert_eq!(names.get(id.into()), (id != 0).then_some(&"plan"));
        };
        race3(|| add(&names, PLAN).unwrap(), adopt, collect);
    });
}
