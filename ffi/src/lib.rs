//! What both libraries share: the NVTX entry points, the common C calls, and the platform.
//!
//! A call comes in through `exports`, finds its thread's lane in `entry`, and is recorded by `nvtx`.
//! `run` polls the collector. Only the modules that say so below have `unsafe` code.
//!
//! **Internal.** The strict library, the self-starter and the Rust API are its only users.
#![cfg_attr(not(test), no_std)]
#![deny(unsafe_code)]

pub mod budgets;
pub mod clock;
mod collecting;
#[allow(unsafe_code, reason = "errno, and structs that begin with their size")]
pub mod convention;
#[cfg(unix)]
pub mod ending;
pub mod entry;
#[allow(unsafe_code, reason = "symbols, and the arguments that come through them")]
pub mod exports;
#[allow(unsafe_code, reason = "the application's pointers and functions")]
pub mod foreign;
pub mod handlers;
pub mod holder;
pub mod labels;
#[allow(unsafe_code, reason = "a thread's word holds its lane as a pointer")]
pub mod lane;
pub mod nvtx;
#[allow(unsafe_code, reason = "system calls and instructions")]
pub mod platform;
#[allow(unsafe_code, reason = "a forked child takes over what its parent's threads held")]
pub mod process;
pub mod run;
pub mod rust;
pub mod state;
pub mod status_text;
pub mod supervision;
pub mod thread_names;
