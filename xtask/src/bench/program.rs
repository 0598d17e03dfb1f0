//! Builds a benchmark program against the shipped libraries, runs it, and reads its log.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result};
use rangekeeper_board::output::Output;
use serde_json::Value;

use crate::{WARNINGS, cc, cxx, dist, headers, root, run, work_dir};

/// What a program is made of. Sources are relative to bench/.
#[derive(Default)]
pub struct Parts {
    pub sources: Vec<&'static str>,
    pub compile: Vec<OsString>,
    pub link: Vec<OsString>,
}

impl Parts {
    pub fn new(sources: &[&'static str], compile: &[&str], link: &[&str]) -> Self {
        let owned = |words: &[&str]| words.iter().map(OsString::from).collect();
        Self { sources: sources.to_vec(), compile: owned(compile), link: owned(link) }
    }

    pub fn add(&mut self, more: Self) {
        self.sources.extend(more.sources);
        self.compile.extend(more.compile);
        self.link.extend(more.link);
    }
}

pub struct Workshop {
    dist: PathBuf,
    nvtx: PathBuf,
    pub folder: PathBuf,
}

impl Workshop {
    pub fn new(is_quick: bool) -> Result<Self> {
        Ok(Self {
            dist: dist::with_command(&work_dir("bench/dist")?, is_quick)?,
            nvtx: headers::current()?,
            folder: work_dir("bench")?,
        })
    }

    pub fn build(&self, name: &str, parts: &Parts) -> Result<PathBuf> {
        let is_cxx = |source: &str| source.ends_with(".cpp");
        let mut link = if parts.sources.iter().copied().any(is_cxx) { cxx() } else { cc() };
        for (number, source) in iter::zip(0.., &parts.sources) {
            let object = self.folder.join(format!("{name}-{number}.o"));
            let (mut compile, standard) =
                if is_cxx(source) { (cxx(), "-std=c++17") } else { (cc(), "-std=gnu11") };
            // From that folder, because Tracy copies the source's path with every dynamic name.
            compile.current_dir(root().join("bench")).args(WARNINGS);
            compile.args([standard, "-O2", "-pthread", "-I.", "-isystem"]).arg(&self.nvtx);
            compile.arg("-I").arg(self.dist.join("include")).args(&parts.compile);
            run(compile.args(["-c", source, "-o"]).arg(&object))?;
            link.arg(object);
        }
        let program = self.folder.join(name);
        link.arg("-L").arg(self.dist.join("lib")).args(&parts.link);
        run(link.args(["-pthread", "-ldl", "-o"]).arg(&program))?;
        Ok(program)
    }

    /// Runs a program that records, and checks its log for all that it says it did.
    pub fn record(&self, command: &mut Command) -> Result<Output> {
        self.record_in(&self.folder, command)
    }

    pub fn record_in(&self, folder: &Path, command: &mut Command) -> Result<Output> {
        let log = fresh_log(folder)?;
        let output = Output::parse(&run(command.env("RANGEKEEPER_OUT", &log))?)?;
        output
            .check_recorded(&self.report(&log)?)
            .with_context(|| format!("{command:?} did not record what it timed"))?;
        Ok(output)
    }

    pub fn command(&self) -> Command {
        Command::new(self.dist.join("bin/rangekeeper"))
    }

    pub fn report(&self, log: &Path) -> Result<Value> {
        Ok(serde_json::from_str(&run(self.command().args(["report", "--format=json"]).arg(log))?)?)
    }
}

/// A path with no file at it, because the library appends.
pub fn fresh_log(folder: &Path) -> Result<PathBuf> {
    let log = folder.join("bench.rkf");
    if log.exists() {
        fs::remove_file(&log)?;
    }
    Ok(log)
}

/// A command without the variables that would steer one of the tools.
pub fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    for (name, _) in env::vars_os() {
        let prefixes = ["RANGEKEEPER_", "NVTX_", "TRACY_", "LTTNG_"];
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}
