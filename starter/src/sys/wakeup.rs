//! Lets a thread sleep until another has news. Notifying never blocks, and a fork leaves no lock held.

use core::ptr;
use core::sync::atomic::{AtomicU32, Ordering};
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::platform;

pub struct Wakeup(AtomicU32);

impl Wakeup {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    pub fn notify(&self) {
        // Sync "wakeup": pairs with the Acquire in `wait`.
        if self.0.swap(1, Ordering::Release) == 0 {
            self.futex(libc::FUTEX_WAKE, i32::MAX.cast_unsigned(), ptr::null());
        }
    }

    /// Returns at once if it has been notified since the last wait. Says whether it has been.
    pub fn wait(&self, at_most: Nanos) -> bool {
        self.futex(libc::FUTEX_WAIT, 0, &platform::timespec(at_most));
        // Sync "wakeup": pairs with the Release in `notify`.
        self.0.swap(0, Ordering::Acquire) != 0
    }

    fn futex(&self, operation: i32, value: u32, timeout: *const libc::timespec) {
        let operation = operation | libc::FUTEX_PRIVATE_FLAG;
        // SAFETY: the kernel only reads our word and the timeout.
        unsafe { libc::syscall(libc::SYS_futex, self.0.as_ptr(), operation, value, timeout) };
    }
}
