//! The commands behind `cargo xtask`, and the pieces of them that the tests share.

pub mod bench;
pub mod bounds;
pub mod cert;
pub mod demo;
pub mod dist;
pub mod emulation;
pub mod gpu_check;
pub mod headers;
pub mod holoscan;
pub mod memory;
pub mod mutants;
pub mod nsys_check;
pub mod nvcc_check;
pub mod old_glibc;
pub mod pip;
pub mod protection;
pub mod simulation;
pub mod target;
pub mod thrust;
pub mod toolkit;
pub mod wrappers;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The checkout.
pub fn root() -> PathBuf {
    let mut folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    folder.pop();
    folder
}

/// Cargo's target folder. A relative `CARGO_TARGET_DIR` is taken from the checkout, because cargo
/// starts each test in its package's folder.
pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Runs a command to its end, and returns its standard output.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}):\n{errors}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The C compiler: `CC`, or `cc`.
pub fn cc() -> Command {
    tool("CC", "cc")
}

/// The C++ compiler: `CXX`, or `c++`.
pub fn cxx() -> Command {
    tool("CXX", "c++")
}

/// The cargo that started us, set to work in the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// The warnings under which all of this project's C and C++ compiles.
pub const WARNINGS: [&str; 3] = ["-Wall", "-Wextra", "-Werror"];

/// Makes a folder under the target folder, and returns it.
pub fn work_dir(name: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = target_dir().join(name);
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// The files below a folder of the checkout that git has, or would add.
pub fn checkout_files(folder: &str) -> Result<Vec<String>> {
    let list = ["ls-files", "--cached", "--others", "--exclude-standard", folder];
    let files = run(Command::new("git").current_dir(root()).args(list))?;
    let files = files.lines().filter(|file| root().join(file).is_file());
    let mut files = Vec::from_iter(files.map(String::from));
    files.sort_unstable();
    Ok(files)
}

/// Where the Rust toolchain is.
fn rust_sysroot() -> Result<PathBuf> {
    Ok(run(Command::new("rustc").arg("--print=sysroot"))?.trim().into())
}

/// Every file below a folder, sorted.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    found.sort();
    Ok(found)
}

/// As in make, the variable may hold arguments too: `CC="ccache gcc"`.
fn tool(variable: &str, default: &str) -> Command {
    let value = env::var(variable).unwrap_or_default();
    let mut words = value.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or(default));
    command.args(words);
    command
}
