//! GPU timing by CUDA events. It never allocates and never synchronises.
//!
//! With the feature `std`, [`GpuSpan`] times work on a cudarc stream. All else is internal: it is
//! what `-lrangekeeper_cuda` is built from.
#![no_std]
#![deny(unsafe_code)]

#[doc(hidden)]
pub mod backend;
mod contexts;
#[doc(hidden)]
pub mod driver;
mod handles;
mod held;
mod launch;
#[doc(hidden)]
pub mod pool;
#[doc(hidden)]
pub mod recording;
mod rows;
#[doc(hidden)]
pub mod selection;
#[cfg(feature = "std")]
mod span;

#[cfg(feature = "std")]
pub use span::GpuSpan;
