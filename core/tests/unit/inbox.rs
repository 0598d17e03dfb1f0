//! A thread that is stopped while it keeps a miss which has found the inbox full.

use super::*;
use crate::model::{alarm, status};
use crate::support::*;

/// One miss has overflowed. The lease is that of its row's worst.
fn after_an_overflow() -> (Rig, &'static Lease<Worst>) {
    let mut rig = Rig::with(&[rule("plan", at_most(10)), rule("flood", at_most(10))]);
    let row = rig.plain(Kind::PushPop, "plan");
    rig.ranges("flood", INBOX_SLOTS, 11);
    rig.range("plan", 12);
    let [over, _] = rig.recorder.inbox.misses.get(row.index()).unwrap();
    // SAFETY: each test keeps the rig, whose recorder does not move.
    let worst = unsafe { &*std::ptr::from_ref(&over.worst) };
    (rig, worst)
}

#[test]
fn its_rows_misses_wait_for_the_next_round_and_the_status_says_so() {
    let (mut rig, worst) = after_an_overflow();
    let mut round = || {
        rig.settle();
        let own = rig.alarms.drain(..).filter(|it| it.observed_ns == 12).map(|it| it.kind);
        (Vec::from_iter(own), rig.status())
    };
    assert_eq!(worst.try_with(|_| round()), Some((vec![], status::INCOMPLETE)));
    assert_eq!(round().0, [alarm::OVERRUN]);
}

#[test]
fn a_forked_child_takes_back_what_it_held() {
    let (rig, worst) = after_an_overflow();
    assert!(worst.take());
    // SAFETY: the holder never goes on.
    unsafe { rig.recorder.inbox.clear() };
    assert_eq!(worst.try_with(|it| it.is_new), Some(false));
}
