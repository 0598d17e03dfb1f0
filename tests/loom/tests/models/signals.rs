//! A thread and its signal handler. The simulated signal comes before each atomic operation in turn.

use crate::shorthand::{pop, push, range};
use rangekeeper_models::entry::with_thread;
use rangekeeper_models::inside::{has_lane, open_ranges, take_queued};
use rangekeeper_models::lane::on_thread_exit;
use rangekeeper_models::model::Health;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{at_each_step, interrupted};

fn time(number: u16) -> bool {
    with_thread(|thread| {
        push(thread, number);
        pop(thread);
    })
    .is_ok()
}

/// @relation(FLOW-6, FM-9, scope=function)
#[test]
fn a_handlers_call_is_recorded_whole_or_counted_at_every_step_of_a_threads_life() {
    at_each_step(|step| {
        let life = || {
            assert!(time(1));
            on_thread_exit(std::ptr::null_mut());
        };
        let has_come = interrupted(step, || _ = time(2), life);
        let is_refused = RECORDER.health.get(Health::ReentrantCalls) == 1;
        let mut ranges = take_queued();
        ranges.sort_by_key(|it| it.row.0);
        let count = if has_come && !is_refused { 2 } else { 1 };
        assert_eq!(ranges, [range(1, 1), range(2, 1)][..count], "step {step}");
        assert!(open_ranges().is_empty() && !has_lane(1), "step {step}");
    });
}
