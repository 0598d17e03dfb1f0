//! Whether `NVTX_INJECTION64_PATH` can bring the shared runtime into a process.

use super::elf::{Depth, Elf, Runtime, Target};
use super::process::Process;
use super::search::Search;
use crate::command::installation::{self, HOW_TO_GET};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

pub const VARIABLE: &str = "NVTX_INJECTION64_PATH";
pub const SHARED_RUNTIME: &str = "librangekeeper_shared_runtime.so.1";

#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Strict,
    WithoutGlibc,
    Privileged,
    OtherTarget,
    NoRuntime,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Strict => "the program has the strict library",
            Self::WithoutGlibc => "the program is static, or has another C library than glibc",
            Self::Privileged => "the program is set-user-id or set-group-id",
            Self::OtherTarget => "the program is for another processor than the shared runtime",
            Self::NoRuntime => {
                return write!(
                    out,
                    "there is no shared runtime, as this command has no libraries. {HOW_TO_GET}"
                );
            }
        })
    }
}

/// What the variable should be for this program. One that names a file which cannot be loaded
/// would silence even relinked code.
pub fn runtime_for(program: Option<&Path>, search: &Search) -> Result<PathBuf, Obstacle> {
    // Of a script, nothing is known.
    let process = program.and_then(|path| Process::load(path, search, Depth::Linkage).ok());
    if let Some(obstacle) = process.as_ref().and_then(obstacle) {
        return Err(obstacle);
    }
    let path = installation::library(SHARED_RUNTIME).ok_or(Obstacle::NoRuntime)?;
    let runtime = Elf::read(&path, Depth::Linkage).map_err(|_| Obstacle::NoRuntime)?;
    let target = process.map_or_else(own_target, |it| Some(it.modules[0].elf()?.target));
    target.is_none_or(|it| it == runtime.target).then_some(path).ok_or(Obstacle::OtherTarget)
}

fn own_target() -> Option<Target> {
    Some(Elf::read(&env::current_exe().ok()?, Depth::Linkage).ok()?.target)
}

/// What lies in the program itself. A library that was named takes its C library from a host.
pub(super) fn obstacle(process: &Process) -> Option<Obstacle> {
    const SET_ID: u32 = 0o6000;
    let first = &process.modules[0];
    let elf = first.elf()?;
    let mode = fs::metadata(first.path.as_ref()?).map_or(0, |file| file.mode());
    if matches!(process.main_runtime(), Some((Runtime::Strict, _))) {
        Some(Obstacle::Strict)
    } else if elf.is_executable && !process.modules.iter().any(|it| it.name == "libc.so.6") {
        Some(Obstacle::WithoutGlibc)
    } else if !elf.target.is_64 {
        Some(Obstacle::OtherTarget)
    } else {
        (elf.is_executable && mode & SET_ID != 0).then_some(Obstacle::Privileged)
    }
}
