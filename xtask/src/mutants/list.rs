//! The mutants, as cargo-mutants lists them.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::checkout::Checkout;
use crate::{cargo, root, run, work_dir};

const TOOL_VERSION: &str = "27.1.0";
const PACKAGES: [&str; 3] = ["rangekeeper-core", "rangekeeper-ffi", "rangekeeper-strict"];
/// Whole files that are for something outside the scope, or for another target.
const LEFT_OUT: [&str; 3] =
    ["ffi/src/exports/gpu.rs", "ffi/src/rust.rs", "ffi/strict/src/firmware.rs"];
/// This machine's port. A macro selects its modules, so cargo-mutants does not see them by itself.
const PORT: [&str; 5] =
    ["linux", "linux_executable", "linux_signals", "posix", std::env::consts::ARCH];

pub struct Mutant {
    pub name: String,
    pub file: String,
    /// The bytes that it replaces, and those of the function around them.
    pub span: Range<usize>,
    pub function: Option<Range<usize>>,
    pub replacement: String,
}

impl Mutant {
    /// A part of its file, with the change made.
    pub fn apply(&self, source: &str, part: Range<usize>) -> String {
        let (before, after) = (part.start..self.span.start, self.span.end..part.end);
        format!("{} {} {}", &source[before], self.replacement, &source[after])
    }
}

pub struct List {
    pub mutants: Vec<Mutant>,
    pub sources: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    file: String,
    span: Span,
    function: Option<Function>,
    replacement: String,
}

#[derive(Deserialize)]
struct Function {
    span: Span,
}

#[derive(Deserialize)]
struct Span {
    start: Place,
    end: Place,
}

/// From 1, in characters.
#[derive(Deserialize)]
struct Place {
    line: usize,
    column: usize,
}

impl Span {
    fn bytes(&self, source: &str) -> Range<usize> {
        let offset = |Place { line, column }: &Place| -> usize {
            let start: usize = source.split_inclusive('\n').take(line - 1).map(str::len).sum();
            start + source[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
        };
        offset(&self.start)..offset(&self.end)
    }
}

pub fn list(checkout: &Checkout) -> Result<List> {
    const PLATFORM: &str = "ffi/src/platform/mod.rs";
    let platform = fs::read_to_string(root().join(PLATFORM))?;
    let port = PORT.map(|module| format!("mod {module};\n")).concat();
    checkout.write(PLATFORM, &(platform.clone() + &port))?;
    let mut command = Command::new(install()?);
    command.current_dir(&checkout.folder).args(["mutants", "--list", "--json"]);
    command.args(PACKAGES.map(|name| format!("--package={name}")));
    let listed = run(command.args(LEFT_OUT.map(|file| format!("--exclude={file}"))));
    checkout.write(PLATFORM, &platform)?;

    let mut list = List { mutants: Vec::new(), sources: BTreeMap::new() };
    for Listed { name, file, span, function, replacement } in
        serde_json::from_str::<Vec<_>>(&listed?)?
    {
        if !list.sources.contains_key(&file) {
            let source = fs::read_to_string(root().join(&file)).with_context(|| file.clone())?;
            list.sources.insert(file.clone(), source);
        }
        let source = &list.sources[&file];
        let (span, function) = (span.bytes(source), function.map(|it| it.span.bytes(source)));
        list.mutants.push(Mutant { name, file, span, function, replacement });
    }
    Ok(list)
}

fn install() -> Result<PathBuf> {
    let folder = work_dir(format!("tools/cargo-mutants-{TOOL_VERSION}"))?;
    let tool = folder.join("bin/cargo-mutants");
    if !tool.exists() {
        let install =
            ["install", "cargo-mutants", "--locked", "--debug", "--version", TOOL_VERSION];
        run(cargo().args(install).arg("--root").arg(folder))?;
    }
    Ok(tool)
}
