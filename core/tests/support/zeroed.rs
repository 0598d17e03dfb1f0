//! A home for values that are too large for a stack.

use rangekeeper_core::collect::Collector;
use rangekeeper_core::frame::queue::FrameQueue;
use rangekeeper_core::record::Recorder;
use std::ops::{Deref, DerefMut};

/// # Safety
/// All zeros is a valid value of the type.
pub unsafe trait Zeroable {}

// SAFETY: each of the three says that a new one is all zeros.
unsafe impl Zeroable for Recorder {}
unsafe impl Zeroable for Collector {}
unsafe impl Zeroable for FrameQueue {}

/// Aligned by hand, because the allocator writes to every page of an over-aligned zeroed block.
pub struct Zeroed<T> {
    value: *mut T,
    _bytes: Vec<u8>,
}

impl<T: Zeroable> Zeroed<T> {
    pub fn new() -> Self {
        let mut bytes = vec![0_u8; size_of::<T>() + align_of::<T>()];
        let start = bytes.as_mut_ptr();
        let value = start.wrapping_add(start.align_offset(align_of::<T>())).cast();
        Self { value, _bytes: bytes }
    }
}

impl<T> Deref for Zeroed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: `value` is aligned, lies within the bytes that `self` owns, and began as zeros.
        unsafe { &*self.value }
    }
}

impl<T> DerefMut for Zeroed<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { &mut *self.value }
    }
}
