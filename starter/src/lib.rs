//! `-lrangekeeper`: starts itself when the environment names a sink or a watchdog, and serves them.
//! A collector thread and a writer thread do the work, so that a stuck sink stops no collection. A third reads /proc.
//!
//! Only the three modules that say so below have `unsafe` code.
#![no_std]
#![deny(unsafe_code)]

mod catch;
mod causes;
mod configuration;
mod crash_flush;
mod exit;
#[allow(unsafe_code, reason = "symbols")]
mod exports;
#[allow(unsafe_code, reason = "other modules' symbols and notes")]
mod loader;
mod message;
mod parse;
mod reserve;
mod settings;
mod sink;
mod start;
#[allow(unsafe_code, reason = "system calls")]
mod sys;
mod threads;
mod watchdog;

#[cfg(feature = "archive")]
rangekeeper_ffi::forbid_panics!();
