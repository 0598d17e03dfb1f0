//! No operating system. The firmware supplies the functions of rangekeeper_port.h.

use super::words::Words;
use core::ffi::{c_char, c_void};
use core::sync::atomic::AtomicPtr;
use rangekeeper_core::limits::LANES;
use rangekeeper_core::model::{Extended, Nanos, Rate, Ticks};

// SAFETY: these are the signatures of rangekeeper_port.h.
unsafe extern "C" {
    safe fn rangekeeper_port_ticks() -> u32;
    safe fn rangekeeper_port_ticks_per_second() -> u32;
    safe fn rangekeeper_port_context() -> u32;
    safe fn rangekeeper_port_boot_id() -> u64;
}

/// Whoever has been interrupted cannot finish while we wait.
pub(crate) const CAN_WAIT: bool = false;
pub(crate) const CAN_FORK: bool = false;

static COUNTER: Extended = Extended::new();
static WORDS: Words<LANES> = Words::new();

/// @relation(DATA-9, scope=function)
pub(crate) fn cycle_counter() -> Ticks {
    COUNTER.read(|| rangekeeper_port_ticks())
}

pub(crate) fn cycle_counter_is_invariant() -> bool {
    true
}

/// There is no other clock to measure it by. A counter that is too slow for a rate is taken to count
/// nanoseconds, which the log then says.
pub(crate) fn stated_rate() -> Option<Rate> {
    Some(Rate::new(rangekeeper_port_ticks_per_second().into(), Nanos::SECOND).unwrap_or(Rate::ONE))
}

pub fn monotonic() -> Nanos {
    Nanos(stated_rate().map_or(0, |rate| rate.nanos(cycle_counter().0)))
}

pub(crate) use {monotonic as since_boot, monotonic as unadjusted};

pub(crate) fn wall() -> Nanos {
    Nanos(0)
}

pub fn sleep(_: Nanos) {}

/// 0 stands for no thread in a log.
pub fn thread_id() -> u32 {
    rangekeeper_port_context().wrapping_add(1)
}

pub(crate) use thread_id as pthread_id;

pub fn process_id() -> u32 {
    0
}

pub(crate) fn thread_word() -> &'static AtomicPtr<()> {
    WORDS.of(rangekeeper_port_context())
}

pub(crate) fn has_own_word() -> bool {
    WORDS.is_own(rangekeeper_port_context())
}

pub(crate) fn forget_words() {
    WORDS.clear();
}

pub fn unnoticed<R>(work: impl FnOnce() -> R) -> R {
    work()
}

pub(crate) fn on_fork(_: extern "C" fn()) -> bool {
    true
}

/// A context never exits, so there is never one of these.
pub struct ExitKey(pub u32);

impl ExitKey {
    pub fn new(_: extern "C" fn(*mut c_void)) -> Option<Self> {
        None
    }

    pub fn arm(self) {}

    pub(crate) fn delete(self) {}
}

/// `strnlen`.
///
/// # Safety
/// `text` is readable up to its first zero, or for `limit` bytes.
///
/// @relation(MEM-6, scope=function)
pub(crate) unsafe fn text_length(text: *const c_char, limit: usize) -> usize {
    // SAFETY: this could pass the end; reading stops at the zero and at the limit.
    (0..limit).take_while(|index| unsafe { *text.add(*index) } != 0).count()
}

pub(crate) use cycle_counter as ordered_cycle_counter;

pub(crate) fn thread_name() -> Option<rangekeeper_core::model::Name> {
    None
}

pub mod executable {
    use rangekeeper_core::model::Name;

    pub fn path() -> Name {
        Name::EMPTY
    }

    pub(crate) use path as build_id;

    pub(crate) fn random() -> u64 {
        super::rangekeeper_port_boot_id()
    }
}
