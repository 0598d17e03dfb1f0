//! The core by example. It is one quick program, because each mutant has to build and run it.

mod basics;
mod collector;

mod supervision;
#[path = "../support/mod.rs"]
mod support;

// What the source files that `basics` compiles import from their crate.
use rangekeeper_core::model;
