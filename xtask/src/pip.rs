//! Python packages, which are fetched into the target folder.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{run, work_dir};

/// The first call installs them into a folder of this name, which appears whole or not at all.
pub fn install(name: &str, arguments: &[&str]) -> Result<PathBuf> {
    let toolkits = work_dir("toolkits")?;
    let tree = toolkits.join(name);
    let lock = File::create(toolkits.join(format!("{name}.lock")))?;
    lock.lock()?;
    if !tree.exists() {
        let scratch = tempfile::tempdir_in(&toolkits)?;
        let contents = scratch.path().join("contents");
        run(Command::new("python3")
            .args(["-m", "pip", "install", "--only-binary=:all:", "--no-compile", "--target"])
            .arg(&contents)
            .args(arguments))
        .with_context(|| format!("cannot fetch {name}"))?;
        fs::rename(contents, &tree)?;
    }
    Ok(tree)
}

/// A Python that can import these packages.
pub fn python(requirements: &[&str]) -> Result<Command> {
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", install(&requirements.join("+"), requirements)?);
    Ok(python)
}
