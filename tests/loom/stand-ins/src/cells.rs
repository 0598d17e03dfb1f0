//! Memory that is not atomic. Loom fails a model in which two accesses race, unless both are reads.

use crate::execution::{plain_value, tracker};
use core::cell::UnsafeCell;
use core::marker::PhantomData;

/// For the core's `sync::UnsafeCell`.
#[repr(transparent)]
pub struct TrackedCell<T>(UnsafeCell<T>);

impl<T> TrackedCell<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        tracker(self).with(|_| read(self.0.get()))
    }

    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        tracker(self).with_mut(|_| write(self.0.get()))
    }
}

/// A number that begins each execution at 0. It stands for whatever a protocol is to hand over.
/// Its byte gives it an address of its own.
pub struct Plain<T>(#[expect(dead_code)] u8, PhantomData<T>);

impl<T: crate::atomic::Bits> Plain<T> {
    #[allow(clippy::new_without_default, reason = "it is built in constants")]
    pub const fn new() -> Self {
        Self(0, PhantomData)
    }

    pub fn get(&self) -> T {
        tracker(self).with(|_| T::from_bits(plain_value(self, |value| *value)))
    }

    pub fn set(&self, new: T) {
        tracker(self).with_mut(|_| plain_value(self, |value| *value = new.to_bits()));
    }
}
