//! Runs the core's tests and the C tests on instrumented code, and reads LLVM's counts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cert::measure::instrument::{Instrumented, LIBRARIES};
use crate::cert::measure::logged;
use crate::cert::stamp::Stamp;
use crate::cert::trace::results::{Outcome, Results};
use crate::cert::trace::source::SCOPE;
use crate::{root, run, work_dir};

/// The counters are atomic and lie in a mapped file, so threads, forks and kills lose no count.
const RUST_FLAGS: &str = "-Cinstrument-coverage -Zcoverage-options=branch -Copt-level=1 \
    -Cllvm-args=-runtime-counter-relocation -Cllvm-args=-instrprof-atomic-counter-update-all";
const C_FLAGS: &str = "-Wl,-u,__llvm_profile_runtime";

const SETS_ERRNO: &str = "It expects errno to be 0 in main, and making the counters' file sets it";
pub const SKIPPED: [(&str, &str); 5] = [
    (
        "busy_threads_do_not_cost",
        "Instrumented, the library that starts itself passes its time limit at exit",
    ),
    ("file_size_limit", "The counters' file is larger than its limit"),
    ("no_call_changes_errno", SETS_ERRNO),
    ("errno_is_zero_in_main", SETS_ERRNO),
    ("burst::", "With atomic counters in every branch, its 20 million ranges take too long"),
];

/// Whether each was run, in any instance of its function and in any program.
#[derive(Default)]
pub struct Counts {
    /// By file and line.
    pub lines: BTreeMap<(String, usize), bool>,
    /// By file, line, column and the condition's value.
    pub branches: BTreeMap<(String, usize, usize, bool), bool>,
    pub failed_tests: usize,
}

pub fn count(stamp: &Stamp, logs: &Path) -> Result<Counts> {
    let (cov, profdata) = (tool("cov", stamp)?, tool("profdata", stamp)?);
    let build = Instrumented::build(RUST_FLAGS, C_FLAGS)?;
    let raw = tempfile::tempdir_in(work_dir("cert-work")?)?;
    let mut core = build.cargo();
    core.args(["test", "--locked", "--package=rangekeeper-core", "--package=rangekeeper-ffi"]);
    core.args(["--tests", "--no-fail-fast"]);
    let (mut counts, mut programs) = (Counts::default(), Vec::new());
    for (name, mut tests) in [("core", core), ("c", build.c_tests(&SKIPPED))] {
        // A file for each process: programs whose counters lie in another order must not share one.
        tests.env("LLVM_PROFILE_FILE", raw.path().join("%p-%m%c.profraw"));
        let log = logged(&mut tests, &logs.join(format!("coverage-{name}.txt")))?;
        counts.failed_tests += Results::read(&log).count(Outcome::Failed);
        programs.extend(log.lines().filter(|_| name == "core").filter_map(program_of));
    }
    for (library, _) in LIBRARIES {
        programs.push(build.link(&root().join("tests/programs/linking/empty.c"), library)?);
    }

    let merged = build.folder.join("merged.profdata");
    let files = fs::read_dir(&raw)?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    run(Command::new(profdata).arg("merge").args(files).arg("-o").arg(&merged))?;
    for program in programs {
        let export = |format| {
            let flags = ["export", "--skip-functions", "--skip-expansions", format];
            run(Command::new(&cov).args(flags).arg("--instr-profile").arg(&merged).arg(&program))
        };
        counts.add_lines(&export("--format=lcov")?)?;
        counts.add_branches(&serde_json::from_str(&export("--format=text")?)?)?;
    }
    Ok(counts)
}

fn program_of(line: &str) -> Option<PathBuf> {
    let (_, path) = line.trim().strip_prefix("Running ")?.strip_suffix(')')?.split_once(" (")?;
    Some(root().join(path))
}

/// LLVM reads only the counts of its own version.
fn tool(name: &str, Stamp { llvm: version, target, .. }: &Stamp) -> Result<PathBuf> {
    let variable = format!("LLVM_{}", name.to_uppercase());
    if let Some(path) = env::var_os(&variable) {
        return Ok(path.into());
    }
    let sysroot = crate::rust_sysroot()?;
    let of_rustup = sysroot.join(format!("lib/rustlib/{target}/bin/llvm-{name}"));
    let add = || run(Command::new("rustup").args(["component", "add", "llvm-tools"])).is_ok();
    if of_rustup.exists() || (add() && of_rustup.exists()) {
        return Ok(of_rustup);
    }
    let toolkits = work_dir("toolkits")?;
    let prefix = toolkits.join(format!("llvm-tools-{version}"));
    let path = prefix.join(format!("bin/llvm-{name}"));
    if !path.exists() {
        run(Command::new("micromamba")
            .env("MAMBA_ROOT_PREFIX", toolkits.join("mamba"))
            .args(["create", "-y", "-c", "conda-forge", &format!("llvm-tools={version}"), "-p"])
            .arg(prefix))
        .with_context(|| format!("rustup has no llvm-tools: install micromamba, or set {variable} to LLVM {version}'s"))?;
    }
    Ok(path)
}

/// The loom models' copies of the source have paths through `tests/loom`, and the unit tests' files through `..`. Neither counts.
fn in_scope(path: &str) -> Option<String> {
    let path = Path::new(path).strip_prefix(root()).ok()?.to_str()?;
    (SCOPE.iter().any(|folder| path.starts_with(folder)) && !path.contains(".."))
        .then(|| path.into())
}

/// LLVM derives some counts by subtraction. A process that dies inside a function can make one wrap.
fn was_run(count: u64) -> bool {
    (1..1 << 62).contains(&count)
}

impl Counts {
    fn add_lines(&mut self, lcov: &str) -> Result<()> {
        let mut file = None;
        for line in lcov.lines() {
            if let Some(path) = line.strip_prefix("SF:") {
                file = in_scope(path);
            } else if let Some((file, entry)) = file.as_ref().zip(line.strip_prefix("DA:")) {
                let (number, count) = entry.split_once(',').context("a line has no count")?;
                *self.lines.entry((file.clone(), number.parse()?)).or_default() |=
                    was_run(count.parse()?);
            }
        }
        Ok(())
    }

    fn add_branches(&mut self, export: &Value) -> Result<()> {
        for file in export["data"][0]["files"].as_array().context("no files")? {
            let Some(path) = file["filename"].as_str().and_then(in_scope) else { continue };
            for branch in file["branches"].as_array().context("no branches")? {
                let numbers: Vec<usize> = serde_json::from_value(branch.clone())?;
                ensure!(numbers.len() >= 6, "a branch has no counts");
                for (value, count) in [(true, numbers[4]), (false, numbers[5])] {
                    let key = (path.clone(), numbers[0], numbers[1], value);
                    *self.branches.entry(key).or_default() |= was_run(count as u64);
                }
            }
        }
        Ok(())
    }
}
