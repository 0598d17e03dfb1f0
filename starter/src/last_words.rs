//! `rangekeeper_flush`: the calling thread collects and writes, with calls that a signal handler may make.

use crate::memory;
use crate::sink::Fault;
use crate::workers::{self, SINK};
use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr;
use rangekeeper_core::limits::QUEUED_FRAMES;
use rangekeeper_core::time::Nanos;
use rangekeeper_ffi::clock::TimeLine;
use rangekeeper_ffi::convention::{ERROR_BUSY, ERROR_STATE, MORE, OK};
use rangekeeper_ffi::process::{self, frames};
use rangekeeper_ffi::{platform, run};

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_flush() -> c_int {
    if !process::is_ready() {
        return ERROR_STATE;
    }
    platform::unnoticed(|| run::flush(TimeLine::System, write_frames))
}

/// It comes between two polls.
fn write_frames() -> c_int {
    memory::refill();
    let written = SINK.try_with(|sink| {
        (0..=QUEUED_FRAMES)
            .all(|_| frames().offer(|frame| without_signals(|| sink.write_quietly(frame))));
    });
    // The writer syncs, and takes what the sink refused.
    workers::wake_writer();
    match written {
        None => ERROR_BUSY,
        Some(()) if frames().is_empty() => OK,
        Some(()) => MORE,
    }
}

/// Whether the write succeeded. One that fails may raise a signal, which is not the host's to get.
fn without_signals(write: impl FnOnce() -> Result<(), Fault>) -> bool {
    let only = |signals: &[c_int]| {
        let mut set = MaybeUninit::uninit();
        // SAFETY: the set is emptied before it is used.
        unsafe {
            libc::sigemptyset(set.as_mut_ptr());
            signals.iter().for_each(|signal| _ = libc::sigaddset(set.as_mut_ptr(), *signal));
            set.assume_init()
        }
    };
    let mut before = only(&[]);
    // SAFETY: it reads the first set, and writes the second.
    unsafe {
        libc::pthread_sigmask(
            libc::SIG_BLOCK,
            &only(&[libc::SIGPIPE, libc::SIGXFSZ]),
            &raw mut before,
        )
    };
    let result = write();
    // SAFETY: they only read the sets and the time, which is zero.
    unsafe {
        if let Err(Fault::System(error @ (libc::EPIPE | libc::EFBIG))) = result {
            let raised = only(&[if error == libc::EPIPE { libc::SIGPIPE } else { libc::SIGXFSZ }]);
            libc::sigtimedwait(&raw const raised, ptr::null_mut(), &platform::timespec(Nanos(0)));
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before, ptr::null_mut());
    }
    result.is_ok()
}
