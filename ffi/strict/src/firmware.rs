//! What the archive for C firmware has, and a Rust firmware brings itself.

// SAFETY: these are the signatures of rangekeeper_port.h.
unsafe extern "C" {
    fn rangekeeper_port_enter_critical() -> u32;
    fn rangekeeper_port_leave_critical(state: u32);
}

struct Port;
critical_section::set_impl!(Port);

// SAFETY: rangekeeper_port.h asks of the two functions what this trait does.
unsafe impl critical_section::Impl for Port {
    /// @relation(TIME-10, scope=function)
    unsafe fn acquire() -> u32 {
        // SAFETY: the crate pairs each call with a release.
        unsafe { rangekeeper_port_enter_critical() }
    }

    // SAFETY: the caller gives the state of the matching `acquire`.
    /// @relation(TIME-10, scope=function)
    unsafe fn release(state: u32) {
        // SAFETY: the state is that of the matching call above.
        unsafe { rangekeeper_port_leave_critical(state) }
    }
}

/// Optimised for size, the code keeps checks that can never fail. The same source, optimised for
/// speed, has been shown to reach no panic before this is built.
///
/// @relation(FLOW-1, scope=function)
#[cfg(feature = "proven")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: it only faults.
    unsafe { core::arch::asm!("udf #0", options(noreturn)) }
}
