//! Runs `rangekeeper check`, and holds its verdicts against what programs really do.

use std::ffi::OsStr;
use std::path::Path;

use serde::Deserialize;

use crate::{Build, LOG, Launch, Library, dist, rangekeeper};

pub const RECORDED: &str = "recorded";
pub const NOT_RECORDED: &str = "not_recorded";
pub const NO_ANNOTATIONS: &str = "no_annotations";
pub const NOT_STRICT: &str = "not_strict";
pub const CANNOT_TELL: &str = "cannot_tell";

#[derive(Debug, Deserialize)]
pub struct Checked {
    pub passed: bool,
    pub modules: Vec<Module>,
}

#[derive(Debug, Deserialize)]
pub struct Module {
    pub name: String,
    pub path: Option<String>,
    pub annotations: String,
    pub verdict: String,
    pub library: Option<String>,
    pub library_in: Option<String>,
    pub needs_injection: bool,
    pub allowed: bool,
    pub reason: Option<String>,
    pub fix: Option<String>,
}

/// `rangekeeper check FILE`, without the library path that Cargo sets.
pub fn command(file: impl AsRef<OsStr>) -> Launch {
    rangekeeper(&["check"]).without_env("LD_LIBRARY_PATH").arg(file)
}

pub fn check(file: impl AsRef<OsStr>, options: &[&str]) -> Checked {
    Checked::of(command(file).args(options))
}

impl Checked {
    /// Runs a [`command`], whose exit status must agree with its output.
    pub fn of(command: Launch) -> Self {
        let outcome = command.arg("--format=json").run();
        assert_eq!(outcome.stderr, "");
        let mut all: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        let checked: Self = serde_json::from_value(all["files"][0].take()).unwrap();
        assert_eq!(outcome.status.code(), Some((!checked.passed).into()), "{outcome:#?}");
        checked
    }

    /// The file that was named.
    pub fn first(&self) -> &Module {
        &self.modules[0]
    }

    /// The one whose name ends so.
    #[track_caller]
    pub fn module(&self, name: impl AsRef<Path>) -> &Module {
        let found = self.modules.iter().find(|it| Path::new(&it.name).ends_with(&name));
        found.unwrap_or_else(|| panic!("no {} in {self:#?}", name.as_ref().display()))
    }
}

impl Module {
    #[track_caller]
    pub fn assert(&self, verdict: &str, fix: &str) {
        assert_eq!(self.verdict, verdict, "{self:#?}");
        assert_eq!(self.fix.is_none(), fix.is_empty(), "{self:#?}");
        assert!(self.fix.as_deref().unwrap_or_default().contains(fix), "{self:#?}");
    }
}

/// The ranges in the log of a run that asks for one.
pub fn recorded_ranges(launch: Launch) -> Vec<String> {
    let outcome = launch.recording().run();
    assert!(outcome.status.code().is_some() && outcome.stderr.is_empty(), "{outcome:#?}");
    if !outcome.path(LOG).exists() {
        return Vec::new();
    }
    outcome.report().ranges.iter().map(|range| range.name.clone()).collect()
}

/// The program, stripped or not, gets this verdict and fix, and records exactly if that says so.
#[track_caller]
pub fn assert_program(build: &Build, verdict: &str, fix: &str) {
    for build in [build.clone(), build.clone().args(["-s"])] {
        let checked = check(build.output(), &[]);
        checked.first().assert(verdict, fix);
        assert_eq!(checked.passed, fix.is_empty(), "{checked:#?}");
        let ranges = recorded_ranges(Launch::new(build.output()));
        assert_eq!(!ranges.is_empty(), verdict == RECORDED, "{build:?} recorded {ranges:?}");
    }
}

/// `linking/library.c` as a shared library, whose function and range have this name.
pub fn library(name: &str) -> Build {
    Build::new("linking/library.c").args(["-shared", "-fPIC", &format!("-DNAME={name}")])
}

/// Links the archive behind a library's linker script, as a user should not.
pub fn with_bare_runtime(build: Build, library: &str) -> Build {
    build.library(Library::None).args([dist().join(format!("lib/lib{library}_runtime.a"))])
}
