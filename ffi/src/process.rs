//! Getting the process ready: at the first call, and again after a fork.
//!
//! **States.** Fresh; preparing; and then ready, or off for good. A fork takes a child that is not off back
//! to forked, which is like fresh, but has its parent's lanes and leases to forget.
//!
//! **Invariant.** One thread prepares, and no other records or collects until it has finished.
//!
//! **Callers.** Any thread, with its signal handlers kept out.

use crate::collecting::COLLECTING;
use crate::foreign::library::rangekeeper_library_start;
use crate::handlers::{self, HANDLERS};
use crate::lane;
use crate::platform::{self, ExitKey};
use crate::state::{FORKED, OFF, PREPARING, READY, RECORDER, Refusal, STATE};
use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicU32, Ordering};
use rangekeeper_core::bound::{at_most, only_for, way};
use rangekeeper_core::frame::queue::FrameQueue;
use rangekeeper_core::model::Nanos;

struct Frames(UnsafeCell<FrameQueue>);
// SAFETY: the queue is `Sync`. The cell is written only by `forget_parent`, when nobody uses it.
unsafe impl Sync for Frames {}
static FRAMES: Frames = Frames(UnsafeCell::new(FrameQueue::new()));

/// For use only while [`is_ready`].
///
/// @relation(TIME-7, scope=function)
pub fn frames() -> &'static FrameQueue {
    // SAFETY: see `Frames`.
    unsafe { &*FRAMES.0.get() }
}

/// One more than the key that reports a thread's exit, or 0.
static EXIT_KEY: AtomicU32 = AtomicU32::new(0);

/// A thread whose first call meets another's waits this long, this often, and then goes without.
const PAUSE: Nanos = Nanos(100_000);
const PAUSES: usize = if platform::CAN_WAIT { 2000 } else { 2 };

/// Gets the process ready to record, for a call that needs no lane.
///
/// @relation(FLOW-9, scope=function)
#[inline]
pub fn prepare() -> Result<(), Refusal> {
    // Sync "prepared": pairs with the Release in `prepare_now`.
    match STATE.load(Ordering::Acquire) {
        READY => Ok(()),
        OFF => Err(Refusal::Off),
        _ => lane::while_unattached(prepare_or_wait),
    }
}

/// The caller has made sure that no signal handler on its thread gets here too.
///
/// @relation(FLOW-7, FLOW-9, scope=function)
#[cold]
pub(crate) fn prepare_or_wait() -> Result<(), Refusal> {
    only_for::<{ way::FIRST_CALL }>();

    for _ in at_most!(PAUSES, 0..PAUSES) {
        // Sync "prepared": pairs with the Release in `prepare_now`.
        match STATE.load(Ordering::Acquire) {
            READY => return Ok(()),
            OFF => return Err(Refusal::Off),
            PREPARING => platform::sleep(PAUSE),
            state => {
                if STATE
                    .compare_exchange(state, PREPARING, Ordering::Acquire, Ordering::Relaxed)
                    .is_ok()
                {
                    return prepare_now(platform::CAN_FORK && state == FORKED);
                }
            }
        }
    }
    Err(Refusal::NoLane)
}

fn prepare_now(forked: bool) -> Result<(), Refusal> {
    if forked {
        // SAFETY: the parent's threads are gone, and the child's stay out until the state is READY.
        unsafe { forget_parent() };
    } else if platform::stated_rate().is_none() {
        COLLECTING.try_with(|collecting| collecting.calibration.begin());
    }
    // The fork handler comes first, so that no child is born in the middle of this unnoticed.
    let on = (forked || platform::on_fork(after_fork)) && rangekeeper_library_start(forked);
    if on && exit_key().is_none() {
        // Without a key, the lanes of threads that exit are not reused, and the log says so.
        let key = ExitKey::new(lane::on_thread_exit);
        EXIT_KEY.store(key.map_or(0, |key| key.0.wrapping_add(1)), Ordering::Relaxed);
    }
    // Sync "prepared": pairs with the Acquire loads above.
    STATE.store(if on { READY } else { OFF }, Ordering::Release);
    on.then_some(()).ok_or(Refusal::Off)
}

/// Most children only exec, so all real work is left to the child's first call.
///
/// @relation(FLOW-7, scope=function)
extern "C" fn after_fork() {
    if STATE.load(Ordering::Relaxed) != OFF {
        STATE.store(FORKED, Ordering::Relaxed);
        platform::forget_words();
    }
}

/// # Safety
/// No thread is using the recorder's lanes, the collector or the frames.
///
/// @relation(FLOW-7, scope=function)
unsafe fn forget_parent() {
    // SAFETY: the holders were the parent's threads. A frame queue of zeros is an empty one.
    unsafe {
        RECORDER.restart();
        COLLECTING.give_back();
        HANDLERS.give_back();
        handlers::forget_parents();
        FRAMES.0.get().write_bytes(0, 1);
    }
}

/// @relation(FLOW-8, scope=function)
pub(crate) fn exit_key() -> Option<ExitKey> {
    EXIT_KEY.load(Ordering::Relaxed).checked_sub(1).map(ExitKey)
}

/// Before the library's code is unmapped: threads that exit later must not call into it.
///
/// @relation(FLOW-8, scope=function)
pub fn unload() {
    if let Some(key) = EXIT_KEY.swap(0, Ordering::Relaxed).checked_sub(1) {
        ExitKey(key).delete();
    }
}
