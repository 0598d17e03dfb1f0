//! The host side of Rangekeeper: it reads logs and reports the timing statistics in them.
//!
//! ```no_run
//! let mut decoder = rangekeeper::Decoder::new();
//! decoder.read_path("drive.rkf")?;
//! for range in decoder.report().ranges() {
//!     println!("{:?} ran {} times", range.name, range.count);
//! }
//! # Ok::<(), rangekeeper::Error>(())
//! ```
//!
//! A program that only reads logs can leave the command out, with `default-features = false`.
#![deny(unsafe_code)]
#![warn(missing_docs)]
// Parts of a run and of a report are there for the command alone.
#![cfg_attr(not(feature = "command"), allow(dead_code, unused_imports))]

// Imports run one way. `input` finds frames in bytes, `decode` folds them into runs and windows,
// `report` merges their rows, with `demangle` for the names of kernels, and `library` is the documented
// API. `command` builds on them all, and none of them knows of it.
#[cfg(feature = "command")]
#[doc(hidden)]
pub mod command;
mod decode;
mod demangle;
mod input;
mod library;
mod limits;
mod report;
mod signal;
mod text;

pub use library::{Decoder, Error, Range, Report};
