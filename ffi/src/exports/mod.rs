//! Every symbol that an application, NVIDIA's headers or the CUDA archive can call.
//!
//! **Safety.** Callers pass pointers as rangekeeper.h and NVTX document them: null, or valid for the
//! call. Every `unsafe` function in this folder relies on that, and on nothing else unless it says so.

mod calls;
#[cfg(unix)]
pub mod gpu;
#[cfg(unix)]
mod hook;
mod payloads;
mod symbols;
