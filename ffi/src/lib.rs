//! What both libraries share: the NVTX entry points, the common C calls, and the platform.
//!
//! **Internal.** The libraries in `strict/` and `starter/`, and the Rust API, are its only users.
//!
//! @relation(MEM-1, scope=file)
#![no_std]

pub mod api;
pub mod clock;
pub mod convention;
mod entry;
#[cfg(unix)]
pub mod gpu;
pub mod handlers;
mod nvtx;
pub mod platform;
pub mod process;
pub mod run;
pub mod rust;
pub mod supervision;
pub mod thread_names;
