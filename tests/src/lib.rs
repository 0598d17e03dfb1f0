//! The harness of the whole-product tests: compile a program, link it as a user would, run it,
//! and read its log with the `rangekeeper` command. Every function panics if its step fails.

mod build;
pub mod check;
pub mod fleet;
pub mod gpu;
mod launch;
pub mod linking;
pub mod prebuilt;
mod report;
pub mod steady;
pub mod tap;
mod target;
pub mod wheel;

use std::ffi::OsStr;

pub use build::{Build, Library, Route, command_path, dist, headers};
pub use launch::{LOG, Launch, Outcome, Running, wait_until};
pub use report::{GpuWork, Range, Report, Run, Series, Worst};
pub use target::{starting, target};

/// Prepares one scenario of a program in `programs/`, linked with `-lrangekeeper`.
pub fn scenario(source: &str, name: &str) -> Launch {
    Build::new(source).launch().arg(name)
}

/// Prepares one scenario of a program that links the strict library through real symbols.
pub fn strict_scenario(source: &str, name: &str) -> Launch {
    Build::new(source).library(Library::Strict).route(Route::RealSymbols).launch().arg(name)
}

/// Prepares a run of the command.
pub fn rangekeeper(args: &[&str]) -> Launch {
    Launch::new(command_path()).args(args)
}

/// What a subcommand says of a log in JSON, whatever its exit status.
pub fn parsed(command: &str, log: impl AsRef<OsStr>) -> serde_json::Value {
    serde_json::from_str(&rangekeeper(&[command, "--format=json"]).arg(log).run().stdout).unwrap()
}

/// Runs one scenario through the static hook and through real symbols, and checks each report. Both lead
/// to the same functions, so a slow emulator takes only the first, and leaves the routes to their own tests.
pub fn on_both_routes(source: &str, name: &str, check: impl Fn(&Report)) {
    for route in Route::BOTH.into_iter().take(if target().triple.is_some() { 1 } else { 2 }) {
        println!("route: {route:?}");
        check(&Build::new(source).route(route).launch().arg(name).succeed().report());
    }
}

/// Prepares one scenario for each library. The strict one collects its whole run when the program exits.
pub fn for_both_libraries(source: &str, name: &str) -> [Launch; 2] {
    let strict = Build::new(source).library(Library::Strict).route(Route::RealSymbols);
    let strict = strict.args([xtask::root().join("tests/programs/strict_at_exit.c")]);
    [strict.launch().arg(name), scenario(source, name)]
}

/// Like [`on_both_routes`], with the strict library behind the real symbols. A safety requirement needs that.
pub fn on_both_libraries(source: &str, name: &str, check: impl Fn(&Report)) {
    for launch in for_both_libraries(source, name) {
        check(&launch.succeed().report());
    }
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// Unwraps with the whole chain of causes, which holds a compiler's messages.
#[track_caller]
pub fn must<T>(result: anyhow::Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error:#}"),
    }
}
