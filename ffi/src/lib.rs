//! What both libraries share: the NVTX entry points, the common C calls, and the platform.
//!
//! **Internal.** The libraries in `strict/` and `starter/` are its only users.
#![no_std]

pub mod api;
pub mod clock;
mod entry;
mod nvtx;
pub mod platform;
pub mod process;
pub mod run;

/// Ends a library's crate. A shipped library has no panic machinery: the handler calls a function
/// that nobody defines, so the link fails if any path could panic. Other builds borrow `std`'s.
#[macro_export]
macro_rules! forbid_panics {
    () => {
        #[cfg(panic = "unwind")]
        extern crate std;

        #[cfg(not(panic = "unwind"))]
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
            unsafe extern "C" {
                safe fn rangekeeper_can_panic() -> !;
            }
            rangekeeper_can_panic()
        }
    };
}
