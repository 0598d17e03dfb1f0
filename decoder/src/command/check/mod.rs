//! Tells whether the NVTX calls of ELF files reach Rangekeeper, without running anything.
//!
//! `elf` reads what one file holds, `search` and `process` find the libraries that would be loaded
//! with it, `verdict` follows each file's calls through these, and `table` writes the result.
//! `injection` is about the way to files that were not relinked, and serves `run` too.

mod elf;
pub mod injection;
mod process;
mod root;
mod search;
pub mod table;
mod verdict;

pub use root::Root;
pub use search::Search;

use crate::text;
use anyhow::{Context, Result};
use elf::{Depth, Runtime};
use process::Process;
use rangekeeper_core::rules::pattern;
use serde::Serialize;
use std::path::Path;
use verdict::{Annotations, Coverage, Finding};

/// How the program will be run.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Strict,
    /// With the shared runtime in `NVTX_INJECTION64_PATH`.
    Injected,
}

pub struct Checker {
    pub search: Search,
    pub mode: Mode,
    pub allowed: Vec<String>,
}

/// A file that was named, and all that is loaded with it.
#[derive(Serialize)]
pub struct Checked {
    pub file: String,
    pub passed: bool,
    /// In the order of loading, from the file itself on.
    pub modules: Vec<CheckedModule>,
}

#[derive(Serialize)]
pub struct CheckedModule {
    /// As it was asked for.
    name: String,
    path: Option<String>,
    annotations: Annotations,
    verdict: Coverage,
    /// The library that the calls reach, and the file that holds it.
    library: Option<Runtime>,
    library_in: Option<String>,
    /// Its calls arrive only if `NVTX_INJECTION64_PATH` names the shared runtime.
    needs_injection: bool,
    allowed: bool,
    reason: Option<String>,
    fix: Option<String>,
}

impl Checker {
    /// Whether the program is relinked, has a `malloc` of its own, and links no file that needs the variable.
    /// NVIDIA's header loads what that names in the first NVTX call, which hangs if the allocator makes it.
    pub fn is_safer_without_injection(&self, path: &Path) -> bool {
        let process = Process::load(path, &self.search, Depth::Linkage).ok();
        let is_at_risk = |elf: &elf::Elf| elf.hook.is_some() && elf.dynamic.has_allocator;
        process.is_some_and(|it| it.modules.iter().filter_map(|it| it.elf()).any(is_at_risk))
            && self.check(path).is_ok_and(|checked| checked.awaiting_injection().is_empty())
    }

    pub fn check(&self, path: &Path) -> Result<Checked> {
        let process = Process::load(path, &self.search, Depth::Annotations)
            .with_context(|| text::path(path))?;
        let rows = process.modules.iter().enumerate().map(|(index, module)| {
            let Finding { annotations, verdict, reaches, needs_injection, reason, fix } =
                verdict::judge(&process, index, self.mode);
            let mut row = CheckedModule {
                name: module.shown(),
                path: module.path.as_deref().map(text::path),
                annotations,
                verdict,
                library: reaches.map(|(runtime, _)| runtime),
                library_in: reaches.map(|(_, holder)| process.modules[holder].shown()),
                needs_injection,
                allowed: false,
                reason,
                fix,
            };
            if needs_injection && verdict.passes() && reaches.is_none() {
                row.library = Some(Runtime::SelfStarting);
                row.library_in = Some(injection::SHARED_RUNTIME.into());
            }
            row.allowed = !verdict.passes() && self.allowed.iter().any(|it| row.is_called(it));
            row
        });
        let modules: Vec<_> = rows.collect();
        let passed = modules.iter().all(CheckedModule::passes);
        Ok(Checked { file: text::path(path), passed, modules })
    }
}

impl Checked {
    /// The files that the variable would add to what is recorded.
    pub fn awaiting_injection(&self) -> Vec<&str> {
        let rows = self.modules.iter().filter(|it| it.needs_injection && !it.verdict.passes());
        rows.map(|it| it.name.as_str()).collect()
    }
}

impl CheckedModule {
    fn passes(&self) -> bool {
        self.verdict.passes() || self.allowed
    }

    /// By its name or its path, whole or after the last slash.
    pub fn is_called(&self, pattern: &str) -> bool {
        let matches = |text: &str| pattern::matches(pattern.as_bytes(), text.as_bytes());
        let mut names = self.path.iter().chain([&self.name]);
        names.any(|it| matches(it) || it.rsplit('/').take(1).any(matches))
    }
}
