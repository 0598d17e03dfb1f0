//! Living among the process's other modules: staying loaded, and taking or passing on their NVTX calls.

pub mod forward;
#[cfg(feature = "archive")]
mod injection;
pub mod modules;
pub mod pin;
pub mod python;
mod routed;
