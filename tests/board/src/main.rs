use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use rangekeeper_board::{Kit, Outcome, exit_status, pairs, require_driver, run_cases};

/// Checks and measures Rangekeeper on this machine. Needs no compiler.
///
/// The status is 0 if all passes, 1 if a check fails, and 2 if it cannot be run.
#[derive(Parser)]
#[command(name = "rangekeeper-board", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    /// Where the logs and the programs' output are kept
    #[arg(long, global = true, value_name = "FOLDER", default_value = "rangekeeper-board-logs")]
    out: PathBuf,
    /// Start each program through this one, as in "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    #[arg(long, global = true, value_name = "COMMAND")]
    emulator: Option<String>,
}

#[derive(Subcommand)]
enum Task {
    /// Check counts, the clock and budgets, from the NVTX call to the report
    SelfTest,
    /// Measure what one begin/end pair costs
    Bench {
        /// Bursts of 1,000 pairs for each case
        #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(5..=500))]
        rounds: u32,
    },
    /// Hold GPU times against the GPU's own timer. Needs the driver, but no CUDA toolkit
    GpuCheck {
        /// Run only this case. May be repeated
        #[arg(long = "case", value_name = "NAME")]
        cases: Vec<String>,
    },
}

fn main() -> ExitCode {
    exit_status("rangekeeper-board", run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Result<Outcome> {
    let out = &mut io::stdout();
    match &arguments.task {
        Task::SelfTest => run_cases(&kit(arguments, "self-test")?, &[], out),
        Task::Bench { rounds } => {
            pairs::measure(&kit(arguments, "pairs")?, *rounds, out).map(|()| Outcome::Passed)
        }
        Task::GpuCheck { cases } => {
            require_driver()?;
            run_cases(&kit(arguments, "gpu-check")?, cases, out)
        }
    }
}

/// The programs are found from our own place in the package.
fn kit(arguments: &Arguments, program: &str) -> Result<Kit> {
    let own_path = env::current_exe()?;
    let prefix = own_path.ancestors().nth(2).context("this program is not in a package")?;
    let file = prefix.join("libexec/rangekeeper").join(program);
    let mut kit = Kit::new(&file, &prefix.join("bin/rangekeeper"), &arguments.out.join(program))?;
    let emulator = arguments.emulator.as_deref().unwrap_or_default();
    kit.emulator.extend(emulator.split_whitespace().map(String::from));
    Ok(kit)
}
