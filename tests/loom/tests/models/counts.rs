//! Counts that any thread changes: of launches, of health events, and of the switch for recording.

use crate::shorthand::{attach, push};
use rangekeeper_models::inside::{launches, switches};
use rangekeeper_models::model::{Health, RangeId, Ticks};
use rangekeeper_models::record::Origin;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race, race3};

#[test]
fn no_launch_is_lost_and_a_window_never_reads_more_than_the_next() {
    model(Some(2), || {
        let counted = || launches(RangeId(1)).map_or([0; 2], |it| [it.count, it.bytes]);
        let launch = |bytes| move || RECORDER.launches.count(RangeId(1), bytes);
        let ((), (), [first, next]) = race3(launch(10), launch(20), || [counted(), counted()]);
        assert!(first[0] <= next[0] && first[1] <= next[1]);
        assert_eq!(counted(), [2, 30]);
    });
}

#[test]
fn a_thread_that_is_stopped_in_a_rows_first_launch_hides_no_other() {
    model(None, || {
        let launch = || {
            RECORDER.launches.count(RangeId(1), 0);
            assert!(launches(RangeId(1)).is_some_and(|it| it.count != 0));
        };
        race(launch, launch);
    });
}

#[test]
fn two_harvests_credit_one_range_with_both_times() {
    model(Some(3), || {
        let (mut one, mut two, mut origin) = (attach(1), attach(2), Origin::EMPTY);
        push(&mut one, 1);
        one.launched(RangeId(2), 0, Ticks(5), &mut origin);
        race(|| one.harvested(&origin, 10), || two.harvested(&origin, 20));
        assert_eq!(launches(RangeId(1)).map(|it| [it.timed, it.timed_ns]), Some([2, 30]));
    });
}

/// @relation(DET-16, scope=function)
#[test]
fn two_threads_that_switch_recording_off_do_so_once() {
    model(None, || {
        race(|| RECORDER.set_recording(false), || RECORDER.set_recording(false));
        assert_eq!((switches() > 0, RECORDER.health.get(Health::SwitchedOff)), (true, 1));
    });
}
