//! Types of which all zeros is a value, so that a large static costs no file size.

use crate::sync::AtomicU64;
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32};

/// # Safety
/// All zeros is a valid value of the type.
pub unsafe trait Zeroed {}

/// Declares that for a type whose definition says so.
macro_rules! zeroed {
    ($($type:ty),*) => {$(
        // SAFETY: each field is a number, or an enum whose variant 0 has no reference in it.
        #[allow(unsafe_code)]
        unsafe impl $crate::memory::Zeroed for $type {}
    )*};
}
pub(crate) use zeroed;

zeroed!(u16, u32, u64, AtomicBool, AtomicU16, AtomicU32, AtomicU64);

// SAFETY: it is its elements.
unsafe impl<T: Zeroed, const N: usize> Zeroed for [T; N] {}
