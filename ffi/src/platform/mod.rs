//! All that depends on the processor or the operating system. docs/installing.md lists what a port has.

core::cfg_select! {
    target_arch = "x86_64" => { #[path = "x86_64.rs"] mod processor; }
    target_arch = "aarch64" => { #[path = "aarch64.rs"] mod processor; }
    target_arch = "arm" => { #[path = "thumb.rs"] mod processor; }
}

core::cfg_select! {
    all(target_os = "linux", target_pointer_width = "64") => {
        #[path = "linux_executable.rs"]
        pub mod executable;
        mod linux;
        mod posix;
        #[path = "linux_signals.rs"]
        pub mod signals;
        pub use {linux::*, posix::*};
    }
    target_os = "nto" => {
        #[path = "qnx_libc.rs"]
        pub(crate) mod libc;
        mod posix;
        mod qnx;
        #[path = "qnx_signals.rs"]
        pub mod signals;
        mod words;
        pub use {posix::*, qnx::*};
    }
    all(target_os = "none", target_arch = "arm") => {
        mod bare_metal;
        mod words;
        pub use bare_metal::*;
    }
    _ => { compile_error!("Rangekeeper has ports for 64-bit Linux, QNX and Cortex-M"); }
}

mod text;

pub use crate::convention::keeping_errno;
pub(crate) use processor::*;
pub(crate) use text::is_same_text;

/// Defines each name as a weak symbol that jumps to a function. Weak, because a program may hold
/// NVIDIA's definition too. A jump rather than the function's own name, because NVIDIA's definition
/// calls the hook table, which must then lead to us and not back to it.
macro_rules! export {
    ($($name:ident => $function:path,)*) => {$(
        // SAFETY: each symbol is one jump, which leaves the arguments and the stack as they are.
        core::arch::global_asm!(
            concat!(".pushsection .text.", stringify!($name), ",\"ax\",%progbits"),
            concat!(".weak ", stringify!($name)),
            concat!(".type ", stringify!($name), ",%function"),
            $crate::platform::jump!($name),
            concat!(".size ", stringify!($name), ",.-", stringify!($name)),
            ".popsection",
            sym $function,
        );
    )*};
}
pub(crate) use export;
