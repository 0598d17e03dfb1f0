//! Builds what users link and run: a relocatable prefix, and a tarball and a wheel of it.

mod extract;
mod finders;
mod libraries;
mod notices;
mod prefix;
pub mod programs;
mod tarball;
mod wheel;

pub use extract::extract_runtime;
pub use libraries::strict_objects;

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use clap::Args;

use crate::target::Target;
use crate::{files_below, run, target_dir, work_dir};
use prefix::Prefix;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Args, Default)]
pub struct Options {
    #[command(flatten)]
    pub target: Target,
    /// The prefix to fill [default: target/dist]
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// Where the tarball and the wheel go [default: target]
    #[arg(long, value_name = "FOLDER")]
    pub archives: Option<PathBuf>,
    /// Link with this machine's compiler and for its glibc, and not for glibc 2.31
    #[arg(long, conflicts_with = "triple")]
    pub native: bool,
    /// Only the libraries, the headers, and the files for CMake and pkg-config
    #[arg(long)]
    pub libraries_only: bool,
    /// Do not optimise the commands, which saves minutes. The libraries stay the same
    #[arg(long)]
    pub debug_commands: bool,
}

pub struct Package {
    pub prefix: PathBuf,
    pub tarball: Option<PathBuf>,
    /// Only a build for Linux has one.
    pub wheel: Option<PathBuf>,
}

/// Builds this machine's libraries and headers, and returns the prefix. Any number of processes may
/// call it.
pub fn libraries() -> Result<PathBuf> {
    libraries_for(&Target::default(), &work_dir("dist")?)
}

pub fn libraries_for(target: &Target, prefix: &Path) -> Result<PathBuf> {
    Ok(with_libraries(target, prefix)?.folder)
}

/// This machine's libraries and the command.
pub fn all() -> Result<PathBuf> {
    with_command(&work_dir("dist")?, false)
}

/// An unoptimised command saves minutes. The libraries stay the same.
pub fn with_command(folder: &Path, is_debug: bool) -> Result<PathBuf> {
    let host = Target::default();
    // Side by side, because a library's last steps use one processor only.
    let (prefix, command) = thread::scope(|scope| {
        let command = scope.spawn(|| host.build_command("rangekeeper", is_debug));
        (with_libraries(&host, folder), command.join().expect("it does not panic"))
    });
    let prefix = prefix?;
    prefix.copy_stripped(&host, &command?, "bin/rangekeeper")?;
    Ok(prefix.folder)
}

pub fn package(options: &Options) -> Result<Package> {
    let Options { debug_commands, native, libraries_only, .. } = options;
    let is_portable = options.target.is_linux() && !native && !libraries_only;
    let target = &Target { is_portable, ..options.target.clone() };
    let folder = options.out.clone().map_or_else(|| work_dir("dist"), Ok)?;
    let mut prefix = with_libraries(target, &folder)?;
    if *libraries_only {
        return Ok(Package { prefix: prefix.folder, tarball: None, wheel: None });
    }
    // The command compiles configurations, and has the default limits for that.
    let machine = Target {
        triple: target.triple.clone().filter(|_| target.is_linux()),
        is_portable,
        ..Target::default()
    };
    let command = machine.build_command("rangekeeper", *debug_commands)?;
    prefix.copy_stripped(&machine, &command, "bin/rangekeeper")?;
    if target.is_linux() {
        let board = machine.build_command("rangekeeper-board", *debug_commands)?;
        prefix.copy_stripped(&machine, &board, "bin/rangekeeper-board")?;
        programs::install(target, &prefix)?;
    }
    let runs_here = match machine.triple {
        None => command,
        Some(_) => Target::default().build_command("rangekeeper", true)?,
    };
    documents(&runs_here, &prefix)?;
    notices::install(target, &machine, &prefix)?;
    prefix.remove_unwritten()?;
    let archives = options.archives.clone().unwrap_or_else(target_dir);
    std::fs::create_dir_all(&archives)?;
    let wheel = target.is_linux().then(|| wheel::make(target, &prefix, &archives)).transpose()?;
    Ok(Package {
        tarball: Some(tarball::make(options, &prefix, &archives)?),
        wheel,
        prefix: prefix.folder,
    })
}

/// A wheel of this machine's libraries and of a command that has been built, which saves a test minutes.
pub fn wheel_with(command: &Path, folder: &Path) -> Result<PathBuf> {
    let host = Target { is_portable: true, ..Target::default() };
    let prefix = with_libraries(&host, &folder.join("prefix"))?;
    prefix.copy_stripped(&host, command, "bin/rangekeeper")?;
    wheel::make(&host, &prefix, folder)
}

fn with_libraries(target: &Target, folder: &Path) -> Result<Prefix> {
    let prefix = Prefix::open(folder, target)?;
    libraries::install(target, &prefix)?;
    finders::install(target, &prefix)?;
    Ok(prefix)
}

/// The manual pages and the shell completions.
fn documents(command: &Path, prefix: &Prefix) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    run(std::process::Command::new(command).arg("documents").arg(scratch.path().join("share")))?;
    for file in files_below(scratch.path())? {
        prefix.copy(&file, file.strip_prefix(&scratch)?)?;
    }
    Ok(())
}
