//! What it takes to end a run in a signal handler, on Linux.

use core::ffi::c_int;
use core::sync::atomic::{AtomicI32, Ordering};
use core::{mem, ptr};
use rangekeeper_core::model::Nanos;

pub(crate) fn number_on_linux(signal: c_int) -> Option<u8> {
    (1..=64).contains(&signal).then_some(signal as u8)
}

/// `None` is the default action.
///
/// @relation(FLOW-4, DATA-32, scope=function)
#[inline(never)]
pub fn handle(signal: c_int, handler: Option<extern "C" fn(c_int)>) {
    // SAFETY: zeros are a valid action, and the call only reads it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler.map_or(libc::SIG_DFL, |handler| handler as usize);
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaction(signal, &raw const action, ptr::null_mut());
    }
}

pub(crate) fn raise(signal: c_int) {
    // SAFETY: it touches no memory.
    unsafe { libc::raise(signal) };
}

/// To the process, because this thread may be gone by then. Says whether it will be sent.
///
/// @relation(DATA-32, scope=function)
pub(crate) fn send_after(signal: c_int, delay: Nanos) -> bool {
    /// One more than the kernel's id of the last timer.
    static LAST: AtomicI32 = AtomicI32::new(0);
    let (once, mut timer) = ([Nanos(0), delay].map(super::timespec), 0_i32);
    // SAFETY: zeros are a valid event. The calls read it and the two times, and write `timer`. They are made
    // directly, because the C library's own may allocate.
    unsafe {
        let mut event: libc::sigevent = mem::zeroed();
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, signal);
        let clock = libc::CLOCK_MONOTONIC;
        if libc::syscall(libc::SYS_timer_create, clock, &raw const event, &raw mut timer) != 0 {
            return false;
        }
        // Before this one is set: its signal makes the next timer, which must not be taken for the last.
        if let last @ 1.. = LAST.swap(timer.wrapping_add(1), Ordering::Relaxed) {
            libc::syscall(libc::SYS_timer_delete, last.wrapping_sub(1));
        }
        libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const once, 0_usize) == 0
    }
}
