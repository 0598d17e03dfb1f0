//! Time, threads, errno and C strings.

#[cfg(target_os = "nto")]
use super::libc;
pub use crate::convention::errno;
use crate::convention::keeping_errno;
use core::ffi::{c_char, c_int, c_void};
use core::ptr;
use rangekeeper_core::model::{Nanos, Rate};

pub(crate) const CAN_WAIT: bool = true;
pub(crate) const CAN_FORK: bool = true;

/// None is believed: the cycle counter is measured against the system's clock.
///
/// @relation(DATA-7, scope=function)
pub(crate) fn stated_rate() -> Option<Rate> {
    None
}

/// @relation(DATA-7, scope=function)
pub fn monotonic() -> Nanos {
    read(libc::CLOCK_MONOTONIC)
}

/// Monotonic time that no time server slews.
///
/// @relation(DATA-7, scope=function)
pub(crate) fn unadjusted() -> Nanos {
    read(super::UNADJUSTED_CLOCK)
}

/// @relation(DATA-11, scope=function)
pub fn wall() -> Nanos {
    read(libc::CLOCK_REALTIME)
}

/// Monotonic time, and that for which the system has been suspended.
pub(crate) fn since_boot() -> Nanos {
    read(super::BOOT_CLOCK)
}

fn read(clock: libc::clockid_t) -> Nanos {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`. These clocks exist, so it does not fail or touch errno.
    unsafe { libc::clock_gettime(clock, &raw mut time) };
    let seconds = u64::try_from(time.tv_sec).unwrap_or(0);
    Nanos(seconds.saturating_mul(Nanos::SECOND.0).saturating_add(time.tv_nsec.cast_unsigned()))
}

/// @relation(DATA-7, scope=function)
pub fn timespec(time: Nanos) -> libc::timespec {
    const SECOND: u64 = Nanos::SECOND.0;
    libc::timespec {
        tv_sec: (time.0 / SECOND).cast_signed(),
        tv_nsec: (time.0 % SECOND).cast_signed(),
    }
}

/// A signal may cut it short.
///
/// @relation(DATA-7, scope=function)
#[inline(never)]
pub fn sleep(time: Nanos) {
    // SAFETY: it reads only the given time.
    unsafe { libc::nanosleep(&timespec(time), ptr::null_mut()) };
}

/// The low half of the pthread handle, which older NVTX examples pass as a thread's id.
///
/// @relation(DET-7, scope=function)
pub(crate) fn pthread_id() -> u32 {
    // SAFETY: it has no preconditions.
    (unsafe { libc::pthread_self() }) as u32
}

/// @relation(FLOW-7, scope=function)
pub fn process_id() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::getpid() }.cast_unsigned()
}

/// Runs system calls on one of the host's threads, without changing errno or being cancelled there.
///
/// @relation(FLOW-3, scope=function)
pub fn unnoticed<R>(work: impl FnOnce() -> R) -> R {
    const PTHREAD_CANCEL_DISABLE: c_int = 1;
    // SAFETY: this is its signature in POSIX, and it writes only through the reference.
    unsafe extern "C" {
        safe fn pthread_setcancelstate(state: c_int, before: &mut c_int) -> c_int;
    }
    let mut before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut before);
    let result = keeping_errno(work);
    pthread_setcancelstate(before, &mut 0);
    result
}

/// Has `handler` run in each forked child. The C library drops it if our module is unloaded.
///
/// @relation(FLOW-7, scope=function)
pub(crate) fn on_fork(handler: extern "C" fn()) -> bool {
    // SAFETY: it only stores the handler.
    unsafe { libc::pthread_atfork(None, None, Some(handler)) == 0 }
}

/// Calls a function when a thread that has armed it exits.
#[derive(Clone, Copy)]
pub struct ExitKey(pub u32);

impl ExitKey {
    /// @relation(DATA-18, scope=function)
    pub fn new(on_exit: extern "C" fn(*mut c_void)) -> Option<Self> {
        let mut key = 0;
        // SAFETY: it writes only `key`.
        (unsafe { libc::pthread_key_create(&raw mut key, Some(on_exit)) } == 0)
            .then_some(Self(key as _))
    }

    /// @relation(DATA-18, scope=function)
    pub fn arm(self) {
        // SAFETY: the value is never read through. A key that has been deleted is refused.
        unsafe { libc::pthread_setspecific(self.0 as _, ptr::dangling()) };
    }

    /// @relation(FLOW-8, scope=function)
    pub(crate) fn delete(self) {
        // SAFETY: it only stops the calls.
        unsafe { libc::pthread_key_delete(self.0 as _) };
    }
}

/// # Safety
/// `text` is readable up to its first zero, or for `limit` bytes.
///
/// @relation(MEM-6, scope=function)
#[inline(always)]
pub(crate) unsafe fn text_length(text: *const c_char, limit: usize) -> usize {
    // SAFETY: as the caller promises.
    unsafe { libc::strnlen(text, limit) }
}
