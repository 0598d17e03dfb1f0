//! That the cost is bounded, on the libraries that users link. It needs valgrind and the cross toolchains.
//!
//! `cargo test --package rangekeeper-tests --features bounds --test bounds`
//!
//! Each check is a function that returns what it found wrong. One test expects nothing, and others
//! plant a fault and expect it found.

mod analyser;
mod callgrind;
mod configurations;
mod derived;
mod flat;
mod gpu;
mod instructions;
mod pairs;
mod planted;
mod symbols;
mod system_calls;
mod wait_free;

use rangekeeper_tests::{Build, Library};

/// A program of `programs/cost`. Symbols are bound at load, as the manual asks.
fn program(name: &str, library: Library) -> Build {
    let build = Build::new(format!("cost/{name}.c")).library(library).args(["-O2", "-Wl,-z,now"]);
    if library == Library::SelfStarting { build.args(["-DSELF_STARTING"]) } else { build }
}

/// The strict library, with one of the faults in `faults.c` inside it.
fn faulty(name: &str, fault: &str) -> Build {
    let source = xtask::root().join("tests/programs/cost/faults.c");
    let flags = [format!("-DFAULT={fault}"), "-Wl,--wrap=strnlen".into()];
    program(name, Library::Strict).args([source]).args(flags)
}
