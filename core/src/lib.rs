//! The core of Rangekeeper. It knows no operating system and no NVTX type, and never allocates.
//!
//! Imports run one way. Each of these modules uses only those before it:
//! `limits`, `bound`, `sync`, `model`, `memory`, `rules`, `names`, `record`, `frame`, `supervise`, `collect`.
//!
//! **Internal.** This crate serves the Rangekeeper libraries and decoder, which pin its version.
//! Its items may change in any release; the C header and the log format are the stable surface.
#![cfg_attr(not(test), no_std)]
#![cfg_attr(
    not(test),
    deny(
        unsafe_code,
        clippy::undocumented_unsafe_blocks,
        clippy::indexing_slicing,
        clippy::arithmetic_side_effects,
        clippy::unwrap_used,
        clippy::panic
    )
)]
#![allow(
    clippy::absurd_extreme_comparisons,
    clippy::modulo_one,
    reason = "a build may set a limit to 0 or 1"
)]

#[allow(unsafe_code, reason = "its marks are assembly")]
pub mod bound;
pub mod collect;
pub mod frame;
pub mod limits;
pub mod memory;
pub mod model;
pub mod names;
pub mod record;
pub mod rules;
mod supervise;
pub mod sync;

// The unit tests lie in `tests/unit`, and share the rig of the others.
#[cfg(test)]
extern crate self as rangekeeper_core;
#[cfg(test)]
#[path = "../tests/support/mod.rs"]
mod support;
