//! What QNX has beyond POSIX. It compiles, and has never run.

use super::libc;
use super::words::Words;
use core::sync::atomic::AtomicPtr;

/// QNX slews only the wall clock.
pub(super) const UNADJUSTED_CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;
pub(super) const BOOT_CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;

/// A thread's id is a small number within its process, and is used again after the thread.
static WORDS: Words<4096> = Words::new();

pub fn thread_id() -> u32 {
    super::pthread_id()
}

#[inline(always)]
pub(crate) fn thread_word() -> &'static AtomicPtr<()> {
    WORDS.of(thread_id())
}

pub(crate) fn has_own_word() -> bool {
    WORDS.is_own(thread_id())
}

pub(crate) fn thread_name() -> Option<rangekeeper_core::model::Name> {
    None
}

/// In a forked child.
pub(crate) fn forget_words() {
    WORDS.clear();
}

/// Give the run a label instead. Its id is made of the process id and two clocks.
pub mod executable {
    use rangekeeper_core::model::Name;

    pub fn path() -> Name {
        Name::EMPTY
    }

    pub(crate) fn build_id() -> Name {
        Name::EMPTY
    }

    pub(crate) fn random() -> u64 {
        0
    }
}
