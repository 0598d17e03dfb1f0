//! Where the large arrays and the texts of names are. Their capacities are fixed in any build.
//!
//! The strict library has all of them in its statics. The library that starts itself has room for far
//! more than most programs use, so it backs each part of an array only when that is first claimed.
//!
//! @relation(MEM-2, scope=file)
#![allow(unsafe_code)]

use crate::sync::AtomicU64;
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32};

core::cfg_select! {
    all(feature = "starter", not(feature = "strict")) => {
        mod on_demand;
        pub use on_demand::{Array, Kept};
    }
    _ => {
        mod fixed;
        pub use fixed::{Array, Kept};
    }
}

/// Bytes that one claim takes at most, where memory comes on demand.
pub const LARGEST_CLAIM: usize = 40 * 1024;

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
