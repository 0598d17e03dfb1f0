//! `-lrangekeeper_cuda`: the calls of rangekeeper_cuda.h, and those that the wrappers in `wrap/` make.
//!
//! It cannot depend on `rangekeeper-ffi`, which would give it a recorder of its own. The one file
//! that they share is compiled into both.
#![no_std]

#[path = "../../../ffi/src/convention.rs"]
#[macro_use]
mod convention;
mod api;
mod runtime;
mod wrapped;

use rangekeeper_cuda::backend::Backend;
use runtime::Runtime;

forbid_panics!();

static BACKEND: Backend<Runtime> = Backend::new(Runtime);
