//! Programs of `programs/gpu`, on the simulated driver and runtime.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use xtask::simulation::{self, Simulation};

use crate::{Build, Launch, Library, Report, dist};

pub fn simulation() -> &'static Simulation {
    static BUILT: LazyLock<Result<Simulation>> =
        LazyLock::new(|| simulation::build_for(crate::target()));
    BUILT.as_ref().unwrap_or_else(|error| panic!("{error:#}"))
}

/// The documented flags that come before `-lrangekeeper`.
pub fn wrap_flags() -> [OsString; 2] {
    let mut file = OsString::from("@");
    file.push(dist().join("lib/rangekeeper_cuda.wrap"));
    [file, "-lrangekeeper_cuda".into()]
}

/// A program that calls only the runtime does not link the driver, which is then loaded late.
pub fn with_simulation(build: Build) -> Build {
    let folders =
        ["-I".into(), simulation::sources(), PathBuf::from("-L"), simulation().lib.clone()];
    build.args(folders).args(["-Wl,--as-needed", "-lcudart", "-lcuda", "-lsimulation"])
}

/// A program that is linked as the manual says.
pub fn program(source: &str) -> Build {
    with_simulation(Build::new(format!("gpu/{source}")).args(wrap_flags()))
}

pub fn program_without_rangekeeper(source: &str) -> Build {
    with_simulation(Build::new(format!("gpu/{source}"))).library(Library::None)
}

/// Prepares one scenario of a program, linked with `-lrangekeeper`.
pub fn scenario(source: &str, name: &str) -> Launch {
    program(source).launch().on_simulation().arg(name)
}

/// The same, with the strict library.
pub fn strict_scenario(source: &str, name: &str) -> Launch {
    program(source).library(Library::Strict).launch().on_simulation().arg(name)
}

/// The report of a scenario that must succeed.
#[track_caller]
pub fn report(source: &str, name: &str) -> Report {
    scenario(source, name).succeed().report()
}

impl Launch {
    /// The simulation is found first, also where a real driver is installed.
    pub fn on_simulation(self) -> Self {
        self.env("LD_LIBRARY_PATH", &simulation().lib)
    }

    pub fn on_simulated_old_driver(self) -> Self {
        self.env("LD_LIBRARY_PATH", simulation().with_old_driver())
    }
}
