//! Holds the CUDA backend against a GPU. The program and its cases are in `tests/board/gpu-check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::{Context, Result};
use clap::Args;
pub use rangekeeper_board::{Kit, Outcome, run_cases};
use rangekeeper_board::{exit_status, require_driver};

use crate::target::Target;
use crate::{dist, target_dir};

const PROGRAM: &str = "check";
const COMMAND: &str = "rangekeeper";

#[derive(Args)]
pub struct Options {
    /// Run only this case. May be repeated.
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Only build, into this folder, for a machine without Rust or a compiler.
    ///
    /// There, run `FOLDER/xtask gpu-check --packed FOLDER`.
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["packed", "cases"])]
    pack: Option<PathBuf>,
    /// Run what --pack built.
    #[arg(long, value_name = "FOLDER")]
    packed: Option<PathBuf>,
}

/// The status is 0 if all cases pass, 1 if one fails, and 2 if they could not be run.
pub fn gpu_check(options: &Options) -> ExitCode {
    exit_status("gpu-check", run(options))
}

/// Builds the program into a folder, beside a copy of the command.
pub fn build_kit(folder: &Path, command: &Path) -> Result<Kit> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let program = std::path::absolute(folder.join(PROGRAM))?;
    dist::programs::gpu_check(&Target::default(), &dist::libraries()?, &program)?;
    fs::copy(command, folder.join(COMMAND))?;
    kit_at(folder)
}

fn kit_at(folder: &Path) -> Result<Kit> {
    Kit::new(&folder.join(PROGRAM), &folder.join(COMMAND), folder)
        .with_context(|| format!("{} is not a folder that --pack made", folder.display()))
}

fn run(options: &Options) -> Result<Outcome> {
    let build = |folder: &PathBuf| {
        eprintln!("Building the libraries, the command and the check");
        build_kit(folder, &dist::all()?.join("bin/rangekeeper"))
    };
    if let Some(folder) = &options.pack {
        build(folder)?;
        fs::copy(env::current_exe()?, folder.join("xtask"))?;
        println!("With this folder on the GPU's machine, run in it: ./xtask gpu-check --packed .");
        return Ok(Outcome::Passed);
    }
    require_driver()?;
    let kit = match &options.packed {
        Some(folder) => kit_at(folder)?,
        None => build(&target_dir().join("gpu-check"))?,
    };
    run_cases(&kit, &options.cases, &mut io::stdout())
}
