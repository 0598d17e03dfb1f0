//! A module for each subcommand. `read`, `output`, `replace` and `signals` serve several.

mod check;
mod compile;
mod diff;
mod documents;
mod dump;
mod export;
mod flags;
mod gate;
mod gpu_probe;
mod incidents;
mod output;
mod read;
mod record;
mod replace;
mod report;
mod run;
mod signals;
mod watch;

use clap::Parser;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

/// The exit status for a check that has failed.
const FAILED: u8 = 1;
/// The exit status for bad usage or unreadable input. Clap uses the same.
const UNUSABLE: u8 = 2;

/// Timing statistics of NVTX ranges, from programs linked with -lrangekeeper
#[derive(Parser)]
#[command(name = "rangekeeper", version, max_term_width = 100)]
enum Command {
    /// Print the statistics in logs
    Report(report::Arguments),
    /// Run a program, then print its statistics
    Run(run::Arguments),
    /// Show what ran around each missed budget, stall or trigger in logs
    Incidents(incidents::Arguments),
    /// Show the statistics of a growing log or a UDP port as they come, or serve them to Prometheus
    Watch(watch::Arguments),
    /// Hold logs against budgets and percentile limits, for CI
    Gate(gate::Arguments),
    /// Show which ranges have become slower or faster between two logs
    Diff(diff::Arguments),
    /// Write logs as a Perfetto trace, MCAP or Parquet
    Export(export::Arguments),
    /// Append the frames that come by UDP to a log
    Record(record::Arguments),
    /// Check a configuration, and compile it for the target
    Compile(compile::Arguments),
    /// Print the flags that compile and link a program with Rangekeeper
    Flags(flags::Arguments),
    /// Tell whether the NVTX calls of programs and their libraries reach Rangekeeper
    Check(check::Arguments),
    /// Print each frame of logs as a line of JSON
    Dump(dump::Arguments),
    /// Measure this machine's GPU, and name the likely bottleneck
    GpuProbe(gpu_probe::Arguments),
    /// Write the manual pages and shell completions of a package
    #[command(hide = true)]
    Documents(documents::Arguments),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let status = match Command::parse() {
        Command::Report(arguments) => report::main(arguments),
        Command::Run(arguments) => run::main(arguments),
        Command::Incidents(arguments) => incidents::main(&arguments),
        Command::Watch(arguments) => watch::main(arguments).map(|()| 0),
        Command::Gate(arguments) => gate::main(&arguments),
        Command::Diff(arguments) => diff::main(&arguments),
        Command::Export(arguments) => export::main(&arguments),
        Command::Record(arguments) => record::main(&arguments).map(|()| 0),
        Command::Compile(arguments) => compile::main(arguments).map(|()| 0),
        Command::Flags(arguments) => flags::main(&arguments).map(|()| 0),
        Command::Dump(arguments) => dump::main(&arguments),
        Command::Documents(arguments) => documents::main(&arguments).map(|()| 0),
        Command::Check(arguments) => check::main(arguments),
        Command::GpuProbe(arguments) => gpu_probe::main(&arguments).map(|()| 0),
    };
    ExitCode::from(status.unwrap_or_else(|error| explain(&error)))
}

/// Says what went wrong, and returns the exit status. A reader that has left is no error.
fn explain(error: &anyhow::Error) -> u8 {
    if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) {
        return 0;
    }
    warn(format_args!("{error:#}"));
    UNUSABLE
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "rangekeeper: {message}");
}
