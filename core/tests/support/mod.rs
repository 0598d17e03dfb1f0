//! What the model and the collector's tests share.
#![allow(dead_code, reason = "each test program uses a part")]

pub mod log;
pub mod rig;
mod zeroed;
