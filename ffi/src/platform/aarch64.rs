//! The generic timer, the thread's word, comparing texts, and exported jumps.

use core::arch::asm;
use rangekeeper_core::model::Ticks;

/// @relation(TIME-4, DATA-10, scope=function)
#[inline(always)]
pub fn cycle_counter() -> Ticks {
    let ticks;
    // SAFETY: Linux and QNX let programs read the virtual counter. Without the barrier the processor
    // may read it early, and a range's end before its start.
    unsafe { asm!("isb", "mrs {}, cntvct_el0", out(reg) ticks, options(nostack, preserves_flags)) };
    Ticks(ticks)
}

pub use cycle_counter as ordered_cycle_counter;

/// The architecture demands it.
pub fn cycle_counter_is_invariant() -> bool {
    true
}

/// A word of the calling thread's own, null at first. The reference must stay on this thread.
///
/// It is reached through a TLS descriptor, as on x86-64.
#[cfg(target_os = "linux")]
#[inline(always)]
pub fn thread_word() -> &'static core::sync::atomic::AtomicPtr<()> {
    let word: *const _;
    // SAFETY: this is the ABI's sequence, which keeps every other register.
    unsafe {
        asm!(
            "adrp x0, :tlsdesc:rangekeeper_thread_word",
            "ldr x1, [x0, :tlsdesc_lo12:rangekeeper_thread_word]",
            "add x0, x0, :tlsdesc_lo12:rangekeeper_thread_word",
            ".tlsdesccall rangekeeper_thread_word",
            "blr x1",
            "mrs x1, tpidr_el0",
            "add x0, x0, x1",
            out("x0") word,
            out("x1") _,
            out("x30") _,
        );
        &*word
    }
}

pub type Differences = u64;
pub const BITS_PER_BYTE: u32 = 4;

/// As on x86-64.
///
/// # Safety
/// Sixteen bytes can be read at both places.
///
/// @relation(MEM-6, scope=function)
#[inline(always)]
pub unsafe fn differences(block: usize, distance: usize) -> Differences {
    let equal: u64;
    // SAFETY: as the caller promises. Both systems' ABIs demand NEON.
    unsafe {
        asm!(
            "ldr {own:q}, [{block}]",
            "ldr {other:q}, [{block}, {distance}]",
            "cmeq {own:v}.16b, {own:v}.16b, {other:v}.16b",
            "shrn {own:v}.8b, {own:v}.8h, #4",
            "fmov {equal}, {own:d}",
            block = in(reg) block, distance = in(reg) distance,
            own = out(vreg) _, other = out(vreg) _, equal = lateout(reg) equal,
            options(pure, readonly, nostack, preserves_flags),
        );
    }
    !equal
}

/// It begins with the landing pad `bti c`, which does nothing where none is enforced.
macro_rules! jump {
    ($name:ident) => {
        concat!(".balign 4\n", stringify!($name), ": hint #34\nb {}")
    };
}
pub(crate) use jump;
