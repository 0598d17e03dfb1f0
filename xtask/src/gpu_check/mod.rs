//! Holds the CUDA backend against a GPU. The program and its cases are in `xtask/gpu-check`.

mod cases;
mod judge;
mod kit;

pub use cases::{Outcome, run_cases};
pub use kit::Kit;

use std::ffi::CStr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::{Result, bail};
use clap::Args;

use crate::{dist, target_dir};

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
    match run(options) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("gpu-check: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(options: &Options) -> Result<Outcome> {
    let build = |folder: &PathBuf| {
        eprintln!("Building the libraries, the command and the check");
        Kit::build(folder, &dist::all()?.join("bin/rangekeeper"))
    };
    if let Some(folder) = &options.pack {
        build(folder)?;
        fs::copy(env::current_exe()?, folder.join("xtask"))?;
        println!("With this folder on the GPU's machine, run in it: ./xtask gpu-check --packed .");
        return Ok(Outcome::Passed);
    }
    require_driver()?;
    let kit = match &options.packed {
        Some(folder) => Kit::at(folder)?,
        None => build(&target_dir().join("gpu-check"))?,
    };
    run_cases(&kit, &options.cases, &mut io::stdout())
}

/// Asks the loader, so that nothing is built in vain.
fn require_driver() -> Result<()> {
    // SAFETY: the name is a C string. After a failure, `dlerror` gives this thread's message.
    unsafe {
        if libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_LAZY).is_null() {
            bail!("no CUDA driver: {}", CStr::from_ptr(libc::dlerror()).to_string_lossy());
        }
    }
    Ok(())
}
