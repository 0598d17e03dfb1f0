//! What each NVTX call does. `exports` gives these functions their symbols, and their slots in NVIDIA's tables.
#![allow(
    improper_ctypes_definitions,
    reason = "a generic `Option<T>` is only ever of `Narrow` or `Wide`, and so a nullable pointer"
)]

pub(crate) mod event;
pub(crate) mod extension;
pub(crate) mod handle;
pub mod inert;
pub mod naming;
pub mod ranges;
mod rows;
