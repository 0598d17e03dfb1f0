//! Code that was not relinked.

mod checking;
mod forwarding;
mod injection;
mod running;

use rangekeeper_tests::{Build, Library};

fn host(library: Library) -> Build {
    Build::new("prebuilt/host.c").library(library)
}
