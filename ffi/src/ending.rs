//! Ends the run from inside a signal handler.
//!
//! The signal may have interrupted the very work that this needs: a poll, a drain, or a recording call, whose
//! tally cannot be read until it returns. So the handler returns, and a timer sends the signal again.
//!
//! **States.** Running; ending, from the first signal on; and ended, when that is to be passed on.
//!
//! **Invariant.** One thread at a time ends the run, and the tries of all threads together are bounded.
//!
//! **Callers.** Signal handlers, on any thread.

use crate::platform::{self, signals};
use crate::{holder, lane, state};
use core::ffi::c_int;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use rangekeeper_core::bound::turns;
use rangekeeper_core::model::Nanos;
use rangekeeper_core::sync::lease::Lease;

/// Between two tries.
const PAUSE: Nanos = Nanos(100_000);
const MOST_TRIES: u32 = 10_000;
/// The thread must not run on needlessly. So it waits this many tries for whoever has the collector, before it
/// takes that to be itself.
const TRIES_IN_PLACE: u32 = 2_000;

/// The thread that the first signal met.
static THREAD: AtomicU32 = AtomicU32::new(0);
static TRIES: AtomicU32 = AtomicU32::new(0);
static ENDING: Lease<()> = Lease::new(());

/// Takes a signal's number on Linux and its thread, and says whether the last window has been written.
pub trait Attempt: Fn(u8, u32) -> bool {}
impl<T: Fn(u8, u32) -> bool> Attempt for T {}

/// By its number on Linux: `SIGILL`, `SIGTRAP`, `SIGABRT`, `SIGBUS`, `SIGFPE`, `SIGSEGV` or `SIGSYS`.
///
/// @relation(DATA-32, scope=function)
pub fn is_crash(signal: u8) -> bool {
    matches!(signal, 4..=8 | 11 | 31)
}

/// Says whether the signal is to be passed on now. If not, it will come again in a moment. One that `was_sent`
/// is known to be no fault of this thread's, whatever its number.
///
/// @relation(DATA-32, FLOW-3, scope=function)
pub fn end_run(signal: c_int, was_sent: bool, attempt: impl Attempt) -> bool {
    let Some(number) = signals::number_on_linux(signal).filter(|_| state::is_ready()) else {
        return true;
    };
    let _ = THREAD.compare_exchange(0, platform::thread_id(), Relaxed, Relaxed);
    let is_crash = is_crash(number) && !was_sent;
    platform::unnoticed(|| {
        let turns = turns!((MOST_TRIES as usize).saturating_add(1));
        loop {
            turns.take();
            let tries = TRIES.fetch_add(1, Relaxed);
            let is_last = tries >= MOST_TRIES;
            let waits_for_call = lane::is_busy() && !is_crash && !is_last;
            let is_ended = || ENDING.try_with(|()| attempt(number, THREAD.load(Relaxed)));
            if (!waits_for_call && is_ended() == Some(true)) || is_last {
                // No other signal is passed on before this one.
                ENDING.take();
                return true;
            }
            let may_return = waits_for_call
                || (!is_crash && holder::is_this_thread())
                || tries.wrapping_add(1).is_multiple_of(TRIES_IN_PLACE);
            if may_return && signals::send_after(signal, PAUSE) {
                return false;
            }
            platform::sleep(PAUSE);
        }
    })
}

/// `rangekeeper_end_by_signal`, which is `itself`.
///
/// @relation(FLOW-4, DATA-32, scope=function)
pub fn end_and_pass_on(signal: c_int, itself: extern "C" fn(c_int), attempt: impl Attempt) {
    // If the signal comes again, the application's handler has already had it.
    platform::keeping_errno(|| {
        signals::handle(signal, Some(itself));
        if end_run(signal, false, attempt) {
            signals::handle(signal, None);
            signals::raise(signal);
        }
    });
}
