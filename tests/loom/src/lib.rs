//! The source files of the core and the strict library, unchanged, with loom's atomics for the
//! processor's and a simulation for the operating system. The models are in `tests/models`.
#![cfg(not(any(test, doctest)))]
#![allow(dead_code, unused_imports, reason = "the models need only a part")]
#![allow(unexpected_cfgs, reason = "the core has a feature for firmware")]
#![allow(clippy::absurd_extreme_comparisons, clippy::modulo_one, reason = "as in the core")]

extern crate rangekeeper_stand_ins as bbqueue;
extern crate rangekeeper_stand_ins as core;
extern crate rangekeeper_stand_ins as heapless;
extern crate self as rangekeeper_core;
extern crate self as rangekeeper_ffi;

#[path = "../../../core/src/collect/mod.rs"]
pub mod collect;
#[path = "../../../core/src/configure/mod.rs"]
pub mod configure;
#[path = "../../../core/src/frame/mod.rs"]
pub mod frame;
#[path = "../../../core/src/health.rs"]
pub mod health;
#[path = "../../../core/src/limits.rs"]
pub mod limits;
#[path = "../../../core/src/memory/mod.rs"]
pub mod memory;
#[path = "../../../core/src/names/mod.rs"]
pub mod names;
#[path = "../../../core/src/protocol/mod.rs"]
pub mod protocol;
#[path = "../../../core/src/record/mod.rs"]
pub mod record;
#[path = "../../../core/src/status.rs"]
pub mod status;
#[path = "../../../core/src/time.rs"]
pub mod time;

#[path = "../../../core/src/sync/mod.rs"]
mod shipped_sync;
pub mod sync {
    pub use crate::shipped_sync::*;
    pub use rangekeeper_stand_ins::TrackedCell as UnsafeCell;
}

#[path = "../../../ffi/src/api.rs"]
pub mod api;
#[path = "../../../ffi/src/clock/mod.rs"]
pub mod clock;
#[path = "../../../ffi/src/convention.rs"]
pub mod convention;
#[path = "../../../ffi/src/entry.rs"]
pub mod entry;
#[path = "../../../ffi/src/handlers.rs"]
pub mod handlers;
#[path = "../../../ffi/src/process.rs"]
pub mod process;
#[path = "../../../ffi/src/run.rs"]
pub mod run;
#[path = "../../../ffi/src/supervision.rs"]
pub mod supervision;
#[path = "../../../ffi/src/thread_names.rs"]
pub mod thread_names;
#[path = "../../../ffi/src/nvtx"]
mod nvtx {
    pub mod text;
}
#[path = "../../../ffi/strict/src/life_cycle.rs"]
pub mod life_cycle;

pub mod inside;
pub mod platform;
