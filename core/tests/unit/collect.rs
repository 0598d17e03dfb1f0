//! The work that a poll declares, and the edges of an outlier.

use super::calls::AllCalls;
use super::*;
use crate::frame::records::Pair;
use crate::support::*;

const PAIR: Pair = Pair { row: 1, parent: 0 };

fn outbox(rig: &Rig, work: impl FnOnce(&mut Outbox<'_>)) {
    let mut draft = Draft::EMPTY;
    work(&mut Outbox::new(&mut draft, &rig.queue, &rig.recorder.health, window::allowance()));
}

fn with_usual(nanos: u64) -> Box<AllCalls> {
    let mut calls = Box::new(AllCalls::EMPTY);
    (0..8).for_each(|_| assert_eq!(calls.add(PAIR, nanos), None));
    calls
}

#[test]
#[cfg(debug_assertions)]
fn the_turns_that_a_poll_and_a_flush_declare_are_those_of_the_manual() {
    let (manual, window) = (manual("docs/bounds.md"), window::allowance());
    for row in [
        format!("Samples or their worth of supervision | {} |", Share::of_poll().turns.left()),
        format!("Slots of queues | {} |", sweep::SLOTS_PER_POLL),
        format!(
            "Work on a closing window besides the bytes that it writes | {} |",
            window.work.left()
        ),
        format!("Records; frames | {}; {} |", window.records.left(), window.frames.left()),
        format!("Polls of a flush or a finish | {FINAL_POLLS} and"),
    ] {
        assert!(manual.contains(&row), "{row}");
    }
}

#[test]
fn work_that_writes_nothing_uses_up_a_polls_share_of_a_window_too() {
    outbox(&Rig::new(), |out| {
        out.spend::<{ WINDOW_WORK_PER_POLL - 1 }>();
        assert!(!out.is_spent());
        out.spend::<1>();
        assert!(out.is_spent());
    });
}

/// Times are kept in units of 256 ns.
#[test]
fn an_outlier_is_at_least_five_milliseconds_longer_than_usual() {
    let outlier = |units: u64| with_usual(256).add(PAIR, 256 * (1 + units));
    assert_eq!([19_530, 19_531].map(outlier), [None, Some((256, 0))]);
}

#[test]
fn a_usual_time_of_any_size_rises_with_each_instance_above_it() {
    let mut calls = with_usual(256 * 8);
    assert_eq!([(); 2].map(|()| calls.add(PAIR, 90 * MS).unwrap().0 / 256), [8, 9]);
}

#[test]
fn a_habit_of_outliers_is_halved_with_each_sending_of_the_totals() {
    let mut calls = with_usual(256);
    assert_eq!([(); 4].map(|()| calls.add(PAIR, 90 * MS).unwrap().1), [0, 1, 2, 3]);
    outbox(&Rig::new(), |out| calls.send(0, true, out));
    assert_eq!(calls.add(PAIR, 90 * MS).unwrap().1, 2);
    assert_eq!([0, 1].map(|from| calls.next(from, true)), [Some((0, PAIR)), None]);
}
