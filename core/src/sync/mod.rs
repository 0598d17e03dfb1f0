//! How threads share memory: a lease, a queue, a pair of banks, a set of places, and the primitives under them. Nothing here waits
//! or retries. The loom models have primitives of their own instead.

#[allow(unsafe_code)]
pub mod handover;
#[allow(unsafe_code)]
pub mod lease;
pub mod places;
#[allow(unsafe_code)]
pub mod ring;
#[cfg(not(target_has_atomic = "64"))]
mod wide;

#[cfg(target_has_atomic = "64")]
pub use core::sync::atomic::AtomicU64;
pub use core::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering, fence};
#[cfg(not(target_has_atomic = "64"))]
pub use wide::AtomicU64;

/// Keeps what one side writes off the other side's cache lines, where there is a cache.
#[cfg_attr(not(target_os = "none"), repr(align(64)))]
pub struct Apart<T>(pub T);

/// `core`'s cell with loom's interface, which shows a checker where each access is.
#[repr(transparent)]
pub struct UnsafeCell<T>(core::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub const fn new(value: T) -> Self {
        Self(core::cell::UnsafeCell::new(value))
    }

    #[inline(always)]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline(always)]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
