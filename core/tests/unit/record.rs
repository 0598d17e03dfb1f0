//! A lane's tallies, and what the collector does while a thread is inside one.

use super::tally::Tally;
use crate::support::*;

/// The run is asked to end while a thread is inside its tally. Returns what the polls say, the tallied samples that
/// are in the log, and the tallies that it counts as unread.
fn finish_beside_a_tally(is_patient: bool) -> (Progress, u64, u64) {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::PushPop, "busy");
    rig.ranges("busy", QUEUED + 1, 1);
    // SAFETY: the recorder outlives the thread.
    let mut thread = unsafe { &*std::ptr::from_ref(&*rig.recorder) }.attach(OTHER).unwrap();
    let during = thread.lane.tally(|bank| {
        bank.add_range(&Sample { tag: Tag::new(row, Value::None).0, ..Sample::EMPTY });
        rig.collector.wait_for_tallies(is_patient);
        assert!(!rig.collector.is_waiting_for_tallies(&rig.recorder));
        rig.collector.finish();
        let [.., progress] = [(); 4].map(|()| rig.settle());
        assert_eq!(rig.collector.is_waiting_for_tallies(&rig.recorder), is_patient);
        progress
    });
    let log = rig.finish();
    (during, log.row("busy").lifetime.count - QUEUED as u64, log.counter(Health::TalliesUnread))
}

#[test]
fn only_a_patient_end_waits_for_a_thread_that_is_inside_a_tally() {
    assert_eq!(
        [true, false].map(finish_beside_a_tally),
        [(Progress::Blocked, 2, 0), (Progress::Stopped, 1, 1)]
    );
}

#[test]
fn a_bank_that_has_been_emptied_is_read_from_its_first_row_again() {
    let mut rig = Rig::new();
    rig.thread(MAIN).lane.tally(|bank| {
        for rows in [[5, 40], [1, 2]] {
            rows.iter().for_each(|it| bank.add_instant(&Sample::instant(RangeId(*it), Ticks(1))));
            assert_eq!(
                [(); 2].map(|()| bank.take(&mut Tally::Empty)),
                rows.map(|it| Some(RangeId(it)))
            );
        }
    });
}

#[test]
fn a_look_at_the_open_ranges_passes_over_the_lanes_that_were_never_used() {
    let mut rig = Rig::new();
    rig.range("plan", 1);
    assert_eq!(rig.recorder.taken_words().count(), 1 + OPEN_STARTS / 64);
}

#[test]
fn a_new_thread_does_not_inherit_the_name_of_one_that_has_exited_twice() {
    let mut rig = Rig::new();
    rig.name_thread(MAIN, "old");
    (0..2).for_each(|_| rig.recorder.names.mark_exited(MAIN));
    rig.attach(MAIN);
    assert_eq!(rig.recorder.names.threads.get(MAIN), StringId::NONE);
}
