//! Code that was not relinked, and the variable that reaches it.

use std::path::{Path, PathBuf};

use crate::check::library;
use crate::{Build, LOG, Launch, Library, Route, dist, rangekeeper};

pub const VARIABLE: &str = "NVTX_INJECTION64_PATH";

pub fn shared_runtime() -> PathBuf {
    dist().join("lib/librangekeeper_shared_runtime.so.1")
}

/// As the manual starts a program in a vehicle.
pub fn injected(launch: Launch) -> Launch {
    launch.recording().env(VARIABLE, shared_runtime())
}

/// `rangekeeper run --out LOG`, which the program is still to follow.
pub fn run() -> Launch {
    dist();
    rangekeeper(&["run", "--out", LOG])
}

/// A library with NVIDIA's headers, which has a range in its constructor too.
pub fn version_3(name: &str) -> Build {
    library(name).library(Library::None).args(["-DWITH_CONSTRUCTOR", "-s"])
}

/// The same, calling the functions of `forwarder`.
pub fn version_2(name: &str, forwarder: &Path) -> Build {
    let folder = format!("-Wl,-rpath,{}", forwarder.parent().unwrap().display());
    version_3(name).route(Route::RealSymbols).args([forwarder]).args([folder])
}

/// A source file as a shared library without Rangekeeper.
pub fn shared_library(source: &str) -> PathBuf {
    Build::new(source).library(Library::None).args(["-shared", "-fPIC"]).output()
}

/// Our own build of libnvToolsExt.
pub fn forwarder() -> PathBuf {
    shared_library("prebuilt/libnvToolsExt.c")
}

/// Runs the program, not recording, under a profiler that prints each push. Returns those lines.
#[track_caller]
pub fn profiled(launch: Launch) -> Vec<String> {
    let launch = launch.without_env("RANGEKEEPER_OUT");
    let outcome = launch.env(VARIABLE, shared_library("prebuilt/profiler.c")).succeed();
    assert_eq!(outcome.files(), [""; 0]);
    outcome.stdout.lines().map(String::from).collect()
}
