//! What it takes to end a run in a signal handler, on QNX. It compiles, and has never run.

use super::libc;
use core::ffi::c_int;
use rangekeeper_core::model::Nanos;

pub(crate) fn number_on_linux(signal: c_int) -> Option<u8> {
    match signal {
        // SIGBUS, SIGSYS, SIGUSR1 and SIGUSR2.
        10 => Some(7),
        12 => Some(31),
        16 => Some(10),
        17 => Some(12),
        1..=6 | 8 | 11 | 13..=15 => Some(signal as u8),
        _ => None,
    }
}

/// `None` is the default action.
///
/// @relation(FLOW-4, DATA-32, scope=function)
pub fn handle(signal: c_int, handler: Option<extern "C" fn(c_int)>) {
    // SAFETY: it only stores the handler.
    unsafe { libc::signal(signal, handler) };
}

pub(crate) fn raise(signal: c_int) {
    // SAFETY: it touches no memory.
    unsafe { libc::raise(signal) };
}

/// This port has no timer.
pub(crate) fn send_after(_: c_int, _: Nanos) -> bool {
    false
}
