//! What the application hands in, behind safe types. Nothing else reads through its pointers.
//!
//! **Safety.** Each type here is made by the application, or from what it has passed. It passes pointers as
//! rangekeeper.h and NVTX document them: null, or valid for the call.

pub mod callbacks;
pub(crate) mod library;
pub mod nvtx;
pub mod text;
