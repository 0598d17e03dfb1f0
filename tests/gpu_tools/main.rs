//! The commands that are meant for a machine with a GPU, and the Rust scope guard, on the simulation.

mod check;
mod probe;
mod span;

use std::ffi::OsString;

use rangekeeper_tests::{Launch, must};

/// These programs wait for the GPU themselves, so here the simulation lets them.
fn simulation() -> [(&'static str, OsString); 2] {
    let lib = must(xtask::simulation::build()).lib;
    [("LD_LIBRARY_PATH", lib.into()), ("SIMULATION_ALLOW_WAITS", "1".into())]
}

fn simulated(launch: Launch) -> Launch {
    simulation().into_iter().fold(launch, |launch, (name, value)| launch.env(name, value))
}
