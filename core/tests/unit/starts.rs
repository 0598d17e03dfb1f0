//! The ids and the slots of start/end ranges.

use super::*;
use crate::model::{Named, Value};
use crate::support::Rig;

fn open(starts: &Starts, id: Id) -> u64 {
    let slot = starts.claim(0).unwrap();
    let (own, range) =
        (starts.next_id(slot), Described::new(Named { row: RangeId(1), id }, Value::None));
    starts.open((slot, own), &range, 1, || Ticks(1));
    own
}

#[test]
fn a_slots_generations_count_up_and_wrap_to_the_first() {
    let rig = Rig::new();
    let starts = &rig.recorder.starts;
    let after = |last: u64| {
        starts.slots[5].state.store(last | CLOSED, Ordering::Relaxed);
        starts.next_id(5)
    };
    assert_eq!([0, 4096 + 5, (1 << 62) - 4096 + 5].map(after), [4096 + 5, 8192 + 5, 4096 + 5]);
}

#[test]
fn a_range_does_not_get_the_id_that_the_last_in_its_slot_had_in_its_name() {
    let rig = Rig::new();
    let starts = &rig.recorder.starts;
    for id in [Id::new(b"17"), Id::NONE] {
        assert!(starts.close(open(starts, id), |range, _, _| assert_eq!(range.id, id)));
    }
}

#[test]
fn a_range_whose_sample_is_being_submitted_is_still_seen_and_cannot_end_again() {
    let rig = Rig::new();
    let (starts, id) = (&rig.recorder.starts, open(&rig.recorder.starts, Id::NONE));
    let inside = |_, _, _| assert!(starts.look(0).is_some() && !starts.close(id, |_, _, _| ()));
    assert!(starts.close(id, inside) && starts.look(0).is_none());
}

#[test]
fn a_row_that_occurs_once_has_no_majority() {
    let of = |rows: &[u16]| majority(rows.iter().copied().map(RangeId));
    assert_eq!([of(&[1, 2, 3]), of(&[1, 2, 3, 3])], [None, Some(RangeId(3))]);
}

#[test]
fn of_ranges_that_began_on_one_tick_the_first_candidate_is_evicted() {
    let rig = Rig::new();
    (0..OPEN_STARTS).for_each(|_| _ = open(&rig.recorder.starts, Id::NONE));
    assert_eq!(rig.recorder.starts.evict(false, |_, _| false), Some((0, false)));
}
