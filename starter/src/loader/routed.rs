//! Exported symbols whose target is chosen at run time.
#![allow(unused, reason = "beside the strict library there are none")]

use rangekeeper_ffi::foreign::text::{Narrow, Wide};
use rangekeeper_ffi::nvtx::{inert, naming, ranges};

/// Jumps to the address at label 2. From label 3 on, it makes label 2 the fourth argument. Both
/// ways in begin with a landing pad.
#[cfg(target_arch = "x86_64")]
macro_rules! jump_by_route {
    () => {
        "endbr64\njmp qword ptr [rip + 2b]\n3: endbr64\nlea rcx, [rip + 2b]\njmp"
    };
}
/// As on x86-64. A call may change x16, and the pad `bti c` takes a jump through it.
#[cfg(target_arch = "aarch64")]
macro_rules! jump_by_route {
    () => {
        "hint #34\nadrp x16, 2b\nldr x16, [x16, :lo12:2b]\nbr x16\n\
         3: hint #34\nadrp x3, 2b\nadd x3, x3, :lo12:2b\nb"
    };
}

/// Defines each name as a weak symbol, for calls with three arguments at most. It also lays down `rangekeeper_routes`, a
/// table of `forward::Route`, which ends with a null word.
macro_rules! export_routed {
    ($($name:ident => $function:path,)*) => {
        // SAFETY: each symbol jumps, and leaves the stack and three arguments as they are.
        core::arch::global_asm!(
            ".pushsection .data.rangekeeper_routes,\"aw\",%progbits",
            ".balign 8",
            ".globl rangekeeper_routes",
            ".hidden rangekeeper_routes",
            "rangekeeper_routes:",
            $(
                "2: .quad 3f, 3f, {}, 4f",
                ".pushsection .rodata.rangekeeper_routes,\"a\",%progbits",
                concat!("4: .asciz \"", stringify!($name), "\""),
                ".popsection",
                concat!(".pushsection .text.", stringify!($name), ",\"ax\",%progbits"),
                concat!(".weak ", stringify!($name)),
                concat!(".type ", stringify!($name), ",%function"),
                concat!(".balign 4\n", stringify!($name), ":"),
                concat!(jump_by_route!(), " {undecided}"),
                concat!(".size ", stringify!($name), ",.-", stringify!($name)),
                ".popsection",
            )*
            ".quad 0",
            ".popsection",
            $(sym $function,)*
            undecided = sym rangekeeper_library_undecided_call,
        );
    };
}

// SAFETY: `forward.rs` defines it, and only the jumps above refer to it.
unsafe extern "C" {
    fn rangekeeper_library_undecided_call();
}

rangekeeper_ffi::calls_to_route!(export_routed);
