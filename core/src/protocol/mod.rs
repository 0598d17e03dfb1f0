//! The three ways in which threads share memory here. None of them waits or retries, and each has
//! a loom model in tests/loom.
#![allow(unsafe_code)]

pub mod handover;
pub mod lease;
pub mod table;
