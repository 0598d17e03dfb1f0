//! The cycle counter, the thread's word, comparing texts, and exported jumps.

use core::arch::x86_64::{__cpuid, _mm_lfence, _rdtsc};
use rangekeeper_core::model::Ticks;

/// @relation(TIME-4, scope=function)
#[inline(always)]
pub fn cycle_counter() -> Ticks {
    // SAFETY: every x86-64 processor has the instruction.
    Ticks(unsafe { _rdtsc() })
}

/// After all earlier instructions have been carried out.
///
/// @relation(DATA-10, scope=function)
#[inline(always)]
pub fn ordered_cycle_counter() -> Ticks {
    // SAFETY: every x86-64 processor has the instruction.
    unsafe { _mm_lfence() };
    cycle_counter()
}

/// Whether the counter keeps one rate through frequency changes and sleep states.
pub fn cycle_counter_is_invariant() -> bool {
    const POWER_MANAGEMENT: u32 = 0x8000_0007;
    __cpuid(0x8000_0000).eax >= POWER_MANAGEMENT && __cpuid(POWER_MANAGEMENT).edx & 1 << 8 != 0
}

/// A word of the calling thread's own, null at first. The reference must stay on this thread.
///
/// It is reached through a TLS descriptor, which the linker turns into a constant in an executable.
/// The initial-exec model would be as quick, but can keep a plugin from loading.
///
/// @relation(TIME-4, scope=function)
#[cfg(target_os = "linux")]
#[inline(always)]
pub fn thread_word() -> &'static core::sync::atomic::AtomicPtr<()> {
    let word: *const _;
    // SAFETY: this is the ABI's sequence. It should keep every other register, but glibc before 2.40
    // loses the vector registers on a thread's first access in a plugin, so they are given up too.
    unsafe {
        core::arch::asm!(
            "leaq rangekeeper_thread_word@TLSDESC(%rip), %rax",
            "call *rangekeeper_thread_word@TLSCALL(%rax)",
            "addq %fs:0, %rax",
            out("rax") word,
            out("xmm0") _, out("xmm1") _, out("xmm2") _, out("xmm3") _,
            out("xmm4") _, out("xmm5") _, out("xmm6") _, out("xmm7") _,
            out("xmm8") _, out("xmm9") _, out("xmm10") _, out("xmm11") _,
            out("xmm12") _, out("xmm13") _, out("xmm14") _, out("xmm15") _,
            options(att_syntax),
        );
        &*word
    }
}

pub type Differences = u32;
pub const BITS_PER_BYTE: u32 = 1;

/// The bytes of a block that differ from those at a distance from it. In assembly, because some lie outside any object.
///
/// # Safety
/// Sixteen bytes can be read at both places, and `block` is aligned to that.
///
/// @relation(MEM-6, scope=function)
#[inline(always)]
pub unsafe fn differences(block: usize, distance: usize) -> Differences {
    let equal: u32;
    // SAFETY: as the caller promises. Every x86-64 processor has SSE2.
    unsafe {
        core::arch::asm!(
            "movdqu {bytes}, [{block} + {distance}]",
            "pcmpeqb {bytes}, [{block}]",
            "pmovmskb {equal:e}, {bytes}",
            block = in(reg) block, distance = in(reg) distance, bytes = out(xmm_reg) _, equal = lateout(reg) equal,
            options(pure, readonly, nostack, preserves_flags),
        );
    }
    equal ^ 0xFFFF
}

/// It begins with a landing pad, which does nothing where none is enforced.
macro_rules! jump {
    ($name:ident) => {
        concat!(stringify!($name), ": endbr64\njmp {}")
    };
}
pub(crate) use jump;
