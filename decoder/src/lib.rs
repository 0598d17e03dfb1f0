//! The host side of Rangekeeper: it reads logs and reports the timing statistics in them.
//!
//! The stable surface is the `rangekeeper` command and its output formats.
//!
//! Imports run one way. `input` finds frames in bytes, `decode` folds them into runs, `report`
//! merges and selects rows, `render` writes them out, and `command` ties these together.
//! `demangle` serves `report`, and `probe` measures a GPU and reads no log.
#![deny(unsafe_code)]

mod command;
mod decode;
mod demangle;
mod input;
mod probe;
mod render;
mod report;
mod text;

#[doc(hidden)]
pub use command::main;
