//! The source files of the core and the strict library, unchanged, with loom's atomics for the
//! processor's and a simulation for the operating system. The models are in `tests/models`.
#![cfg(not(any(test, doctest)))]
#![allow(dead_code, unused_imports, reason = "the models need only a part")]
#![allow(unexpected_cfgs, reason = "the core has a feature for firmware")]
#![allow(clippy::absurd_extreme_comparisons, clippy::modulo_one, reason = "as in the core")]

extern crate rangekeeper_stand_ins as bbqueue;
extern crate rangekeeper_stand_ins as core;
extern crate self as rangekeeper_core;
extern crate self as rangekeeper_ffi;

#[path = "../../../core/src/bound.rs"]
pub mod bound;
#[path = "../../../core/src/collect/mod.rs"]
pub mod collect;
#[path = "../../../core/src/frame/mod.rs"]
pub mod frame;
#[path = "../../../core/src/limits.rs"]
pub mod limits;
#[path = "../../../core/src/memory/mod.rs"]
pub mod memory;
#[path = "../../../core/src/model/mod.rs"]
pub mod model;
#[path = "../../../core/src/names/mod.rs"]
pub mod names;
#[path = "../../../core/src/record/mod.rs"]
pub mod record;
#[path = "../../../core/src/rules/mod.rs"]
pub mod rules;
#[path = "../../../core/src/supervise/mod.rs"]
pub mod supervise;

#[path = "../../../core/src/sync/mod.rs"]
mod shipped_sync;
pub mod sync {
    pub use crate::shipped_sync::*;
    pub use rangekeeper_stand_ins::TrackedCell as UnsafeCell;
}

#[path = "../../../ffi/src/budgets.rs"]
pub mod budgets;
#[path = "../../../ffi/src/exports/calls.rs"]
pub mod calls;
#[path = "../../../ffi/src/clock/mod.rs"]
pub mod clock;
#[path = "../../../ffi/src/collecting.rs"]
pub mod collecting;
#[path = "../../../ffi/src/convention.rs"]
pub mod convention;
#[path = "../../../ffi/src/entry.rs"]
pub mod entry;
#[path = "../../../ffi/src/foreign/mod.rs"]
pub mod foreign;
#[path = "../../../ffi/src/handlers.rs"]
pub mod handlers;
#[path = "../../../ffi/src/holder.rs"]
pub mod holder;
#[path = "../../../ffi/src/labels.rs"]
pub mod labels;
#[path = "../../../ffi/src/lane.rs"]
pub mod lane;
#[path = "../../../ffi/strict/src/life_cycle.rs"]
pub mod life_cycle;
#[path = "../../../ffi/src/process.rs"]
pub mod process;
#[path = "../../../ffi/src/run.rs"]
pub mod run;
#[path = "../../../ffi/src/state.rs"]
pub mod state;
#[path = "../../../ffi/src/status_text.rs"]
pub mod status_text;
#[path = "../../../ffi/src/supervision.rs"]
pub mod supervision;
#[path = "../../../ffi/src/thread_names.rs"]
pub mod thread_names;

pub mod inside;
pub mod platform;
