//! The three general ways in which threads share plain memory here. None of them waits or retries.
#![allow(unsafe_code)]

pub mod handover;
pub mod lease;
pub mod table;
