//! What Linux has beyond POSIX.

use core::arch::global_asm;
use rangekeeper_core::bound::up_to;
use rangekeeper_core::model::Name;

/// No time server slews it.
pub(super) const UNADJUSTED_CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC_RAW;
pub(super) const BOOT_CLOCK: libc::clockid_t = libc::CLOCK_BOOTTIME;

// Stable Rust has no thread-local storage without `std`. Each processor has its own way to this word.
// SAFETY: it only reserves a hidden word for each thread, and has no instruction.
global_asm!(
    ".pushsection .tbss.rangekeeper,\"awT\",%nobits",
    ".balign 8",
    ".globl rangekeeper_thread_word",
    ".hidden rangekeeper_thread_word",
    ".type rangekeeper_thread_word,%tls_object",
    "rangekeeper_thread_word: .zero 8",
    ".size rangekeeper_thread_word,8",
    ".popsection",
);

pub fn thread_id() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::gettid() }.cast_unsigned()
}

/// The calling thread's.
///
/// @relation(DATA-5, scope=function)
pub(crate) fn thread_name() -> Option<Name> {
    let mut bytes = [0_u8; 16];
    // SAFETY: it writes 16 bytes.
    let is_read = unsafe { libc::prctl(libc::PR_GET_NAME, bytes.as_mut_ptr()) } == 0;
    let length = up_to!(16).find(|at| bytes.get(*at) == Some(&0))?;
    bytes.get(..length).filter(|_| is_read).map(Name::whole)
}

pub(crate) fn has_own_word() -> bool {
    true
}

/// In a forked child. The other threads' words went with them.
///
/// @relation(FLOW-7, scope=function)
pub(crate) fn forget_words() {
    super::thread_word().store(core::ptr::null_mut(), core::sync::atomic::Ordering::SeqCst);
}
