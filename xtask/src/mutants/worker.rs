//! cargo-mutants, in a copy of the checkout that keeps its builds from one run to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::results::{Outcome, Outcomes};
use crate::{cargo, checkout_files, files_below, root, run, work_dir};

const TOOL_VERSION: &str = "27.1.0";

/// A test program, and whether it is that of the loom models. Each gets what the ones before have missed.
pub const CORE_STAGES: [(&str, bool); 3] =
    [("--test=behaviour", false), ("--lib", false), ("--test=models", true)];
/// For what the C tests have missed.
pub const FFI_STAGES: [(&str, bool); 2] = [("--lib", false), ("--test=models", true)];
const PACKAGES: [&str; 3] = ["rangekeeper-core", "rangekeeper-ffi", "rangekeeper-strict"];
/// Whole files that are for something outside the scope, or for another target.
const LEFT_OUT: [&str; 3] =
    ["ffi/src/exports/gpu.rs", "ffi/src/rust.rs", "ffi/strict/src/firmware.rs"];
/// What a model says when it has outgrown its limits, and not found anything.
const TOO_LARGE: [&str; 2] = ["the model has outgrown", "maximum number of branches"];

/// These shorten each build, and end the tests at the first that fails.
const ENVIRONMENT: [(&str, &str); 4] = [
    ("CARGO_PROFILE_DEV_DEBUG", "0"),
    ("CARGO_PROFILE_DEV_BUILD_OVERRIDE_OPT_LEVEL", "1"),
    ("RUST_BACKTRACE", "0"),
    ("RUSTC_BOOTSTRAP", "1"),
];
const FAIL_FAST: [&str; 5] = ["--", "--", "-Zunstable-options", "--fail-fast", "--test-threads=1"];

/// Parts of the names of the tests that take most of the time. They run only if all others pass.
const SLOW: &str = "a_storm repeats_keep patterns_match the_largest_row the_stated_number a_long_start \
    are_left_out work:: capacities:: however_late never_folds";

pub struct Worker {
    tool: PathBuf,
    folder: PathBuf,
}

impl Worker {
    /// Files that are the same keep their times. One that a stopped run has left mutated is restored.
    pub fn new(number: usize) -> Result<Self> {
        let folder = work_dir(format!("mutants/checkout-{number}"))?;
        let mut copies = BTreeSet::new();
        for file in checkout_files(".")? {
            let (bytes, copy) = (fs::read(root().join(&file))?, folder.join(file));
            if fs::read(&copy).ok().as_ref() != Some(&bytes) {
                copy.parent().map(fs::create_dir_all).transpose()?;
                fs::write(&copy, bytes)?;
            }
            copies.insert(copy);
        }
        let old = [files_below(&folder.join("core"))?, files_below(&folder.join("ffi"))?].concat();
        old.iter().filter(|file| !copies.contains(*file)).try_for_each(fs::remove_file)?;
        Ok(Self { tool: install()?, folder })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.tool);
        command.current_dir(&self.folder).envs(ENVIRONMENT).env_remove("CARGO_TARGET_DIR");
        command.arg("mutants").args(PACKAGES.map(|name| format!("--package={name}")));
        command.args(LEFT_OUT.map(|file| format!("--exclude={file}")));
        command
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn list(&self) -> Result<BTreeMap<String, Value>> {
        super::programs::by_name(&run(self.command().args(["--list", "--json"]))?)
    }

    /// Each stage first runs its tests without a mutant, and fails unless they pass.
    pub fn test(
        &self,
        names: &[&String],
        listed: &[String],
        stages: &[(&str, bool)],
    ) -> Result<Outcomes> {
        let (mut outcomes, output) = (Outcomes::new(), self.folder.join("mutants.out"));
        for &(program, is_models) in stages {
            let is_due = |name: &&String| {
                outcomes.get(*name).is_none_or(|(outcome, _)| *outcome == Outcome::Missed)
            };
            let due = Vec::from_iter(names.iter().copied().filter(is_due));
            if due.is_empty() {
                continue;
            }
            let mut command = self.command();
            command.args(["--in-place", "--iterate", "--cap-lints=true"]);
            command.args(["--minimum-test-timeout=10", "--build-timeout=120"]);
            // Its filter by name lets some kinds of mutant through, and its list of those to skip does not.
            let others = listed.iter().filter(|name| !due.contains(name));
            let _ = fs::remove_dir_all(&output);
            fs::create_dir(&output)?;
            let skipped = String::from_iter(others.map(|it| format!("{it}\n")));
            fs::write(output.join("caught.txt"), skipped)?;
            command.arg(format!("--cargo-arg={program}"));
            if is_models {
                command.arg("--cargo-arg=--package=rangekeeper-models").args(FAIL_FAST);
                // That test reads the source's text, and could fail for a mutant that no model notices.
                command.arg("--skip=orderings::");
            } else {
                command.arg(format!("--cargo-arg=--config={}", slow_tests_last())).args(FAIL_FAST);
            }
            let said = command.output()?;
            // 2 and 3 say that mutants were missed, or timed out.
            let has_ended_well = matches!(said.status.code(), Some(0 | 2 | 3));
            let text = String::from_utf8_lossy(&[said.stdout, said.stderr].concat()).into_owned();
            ensure!(has_ended_well, "cargo-mutants failed ({}):\n{text}", said.status);
            let too_large = too_large_for_a_model(&output.join("log"))?;
            // Only a model that fails counts. One may also have too many states, or limits with which a
            // viable mutant does not compile.
            let files = Outcome::FILES.into_iter();
            for (file, outcome) in files.filter(|it| !is_models || it.1 == Outcome::Caught) {
                let found = fs::read_to_string(output.join(file))?;
                let found = due.iter().filter(|name| found.lines().any(|line| line == **name));
                let found = found.filter(|name| !too_large.contains(&format!("{name}\n")));
                outcomes.extend(found.map(|name| (name.to_string(), (outcome, is_models))));
            }
        }
        Ok(outcomes)
    }
}

/// The logs of such runs, each of which names its mutant.
fn too_large_for_a_model(folder: &Path) -> Result<String> {
    let logs = files_below(folder)?.into_iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    let logs = logs.iter().map(|log| String::from_utf8_lossy(log));
    Ok(logs.filter(|log| TOO_LARGE.iter().any(|text| log.contains(text))).collect())
}

/// A setting of Cargo's.
fn slow_tests_last() -> String {
    let skips = SLOW.replace(' ', " --skip ");
    format!(
        r#"target.'cfg(unix)'.runner=['sh', '-c', '"$0" "$@" --skip {skips} && "$0" "$@" {SLOW}']"#
    )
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
