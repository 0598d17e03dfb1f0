//! A simulation of a port, and of the library around the shared code. Time passes only in a sleep.

use crate::model::{Nanos, Rate, Ticks};
use core::ffi::c_void;
use core::sync::atomic::AtomicPtr;
use rangekeeper_stand_ins::{Plain, thread_number, yield_now};
use std::cell::Cell;

pub use crate::convention::keeping_errno;

pub(crate) const CAN_WAIT: bool = true;
pub(crate) const CAN_FORK: bool = false;
pub const TICKS_PER_NANOSECOND: u64 = 2;

/// How often the library has been started.
pub static STARTS: Plain<u32> = Plain::new();

thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });
static WORDS: [AtomicPtr<()>; 8] = [const { AtomicPtr::new(core::ptr::null_mut()) }; _];

#[unsafe(no_mangle)]
fn rangekeeper_library_start(_forked: bool) -> bool {
    STARTS.set(STARTS.get() + 1);
    true
}

#[unsafe(no_mangle)]
fn rangekeeper_library_executable() -> crate::model::Name {
    executable::path()
}

#[unsafe(no_mangle)]
fn rangekeeper_library_calls_application() {}

#[unsafe(no_mangle)]
fn rangekeeper_library_attached() {}

pub(crate) fn monotonic() -> Nanos {
    Nanos(NOW.get())
}

pub(crate) use {monotonic as since_boot, monotonic as unadjusted, monotonic as wall};

pub(crate) fn sleep(time: Nanos) {
    NOW.set(NOW.get() + time.0);
    yield_now();
}

pub(crate) fn cycle_counter() -> Ticks {
    Ticks(NOW.get() * TICKS_PER_NANOSECOND)
}

pub(crate) use cycle_counter as ordered_cycle_counter;

pub(crate) fn thread_name() -> Option<crate::model::Name> {
    None
}

pub(crate) fn cycle_counter_is_invariant() -> bool {
    true
}

pub(crate) fn stated_rate() -> Option<Rate> {
    None
}

pub(crate) fn thread_id() -> u32 {
    thread_number() as u32 + 1
}

pub(crate) use thread_id as pthread_id;

pub(crate) fn process_id() -> u32 {
    1
}

pub(crate) fn thread_word() -> &'static AtomicPtr<()> {
    &WORDS[thread_number()]
}

pub(crate) fn has_own_word() -> bool {
    true
}

pub(crate) fn forget_words() {
    unreachable!("no model forks")
}

pub(crate) fn on_fork(_: extern "C" fn()) -> bool {
    true
}

pub(crate) fn unnoticed<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// A model calls the destructor itself.
pub(crate) struct ExitKey(pub u32);

impl ExitKey {
    pub fn new(_: extern "C" fn(*mut c_void)) -> Option<Self> {
        Some(Self(0))
    }

    pub fn arm(self) {}

    pub fn delete(self) {}
}

pub(crate) use libc::strnlen as text_length;

pub(crate) unsafe fn is_same_text(text: *const u8, name: &[u8]) -> bool {
    // SAFETY: the caller gives a C string.
    unsafe { core::ffi::CStr::from_ptr(text.cast()) }.to_bytes() == name
}

pub(crate) mod executable {
    use crate::model::Name;

    pub fn path() -> Name {
        Name::EMPTY
    }

    pub use path as build_id;

    pub fn random() -> u64 {
        0
    }
}
