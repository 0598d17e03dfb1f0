//! The queue of frames, which is bbqueue's, and the count of its space. It holds two frames.

use rangekeeper_models::inside::{free_frames, push_frame};
use rangekeeper_models::process::frames;
use rangekeeper_stand_ins::{Plain, model, race};

/// @relation(TIME-7, DATA-24, scope=function)
#[test]
fn a_frame_fits_whenever_there_is_space_and_each_reaches_the_sink_once_in_order() {
    model(None, || {
        // Loom cannot see the queue's bytes, so these stand for each frame's.
        let written = [const { Plain::new() }; 4];
        let (mut pushed, mut taken) = (0, vec![]);
        let mut push = || {
            if free_frames() != 0 {
                written[usize::from(pushed)].set(true);
                assert!(push_frame(&[pushed; _]));
                pushed += 1;
            }
        };
        let mut offer = || {
            frames().offer(|frame| {
                assert!(written[usize::from(frame[0])].get());
                taken.push(frame[0]);
                true
            })
        };
        push();
        push();
        race(|| [push(), push()], || [offer(), offer()]);
        while offer() {}
        assert_eq!(taken, Vec::from_iter(0..pushed));
        assert!(frames().is_empty());
    });
}
