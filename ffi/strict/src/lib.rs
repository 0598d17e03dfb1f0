//! `-lrangekeeper_strict`: no thread, environment, file or socket. The application initialises it,
//! polls it and drains it. rangekeeper.h documents the calls.
//!
//! **Internal.** Rust programs use `rangekeeper-rt`.
#![no_std]
#![deny(unsafe_code)]

#[allow(unsafe_code, reason = "symbols, and the arguments that come through them")]
mod exports;
#[cfg(all(feature = "archive", target_os = "none"))]
#[allow(unsafe_code, reason = "it calls the port")]
mod firmware;
#[doc(hidden)]
pub mod life_cycle;

#[cfg(all(feature = "archive", not(all(feature = "proven", target_os = "none"))))]
rangekeeper_ffi::forbid_panics!();
