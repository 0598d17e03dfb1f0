//! The primitives that `protocol` is built from. The loom tests put their own in this place.

pub use core::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering, fence};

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
