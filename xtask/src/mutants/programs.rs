//! Holds mutants of `ffi` against the C tests.
//!
//! Compiling those programs for each mutant would take minutes. So both libraries are shared objects here, which
//! the programs find anew at each start, and the tests that have just caught a mutant run first.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::results::Outcome;
use crate::cert::measure::instrument::LIBRARIES;
use crate::cert::trace::results::{self, Results};
use crate::{cargo, cc, files_below, root, run};

/// Tells the tests' harness of a folder with libraries, in which it also keeps the programs. It then builds nothing else.
pub const LIBRARIES_VARIABLE: &str = "RANGEKEEPER_TEST_LIBRARIES";

/// The modules of tests/product that are about what `ffi` does.
const MODULES: &str = "anywhere:: budgets:: clocks:: concept:: counters:: dying:: edges:: host:: names:: payloads:: \
    problems:: process:: processor:: safety:: schemas:: stack:: starts:: strict:: supervision:: surface:: tables:: \
    threads::";
/// Parts of names. These tests have the linker replace a function of the C library, which it cannot do inside a
/// shared object, or need the whole package.
const NEED_ARCHIVES: &str = "gpu:: a_deadline_policy a_clock_that_freezes a_clock_that_never_starts \
    a_simulated_suspend our_headers_compile";
/// Each of these takes seconds.
const SLOW: &str = "a_cycle_that_moves_between ranges_past_the_end a_range_that_is_handed a_flush_in_a_fatal \
    every_breach_raises however_a_busy_program busy_threads_do_not_cost an_idle_process_keeps";
/// So many of the latest tests that have caught a mutant go first.
const FAVOURITES: usize = 3;

pub struct Programs {
    checkout: PathBuf,
    folder: PathBuf,
    tests: PathBuf,
    favourites: Vec<String>,
}

/// Builds the tests and the command, from the checkout itself, and returns the tests' program.
pub fn build_tests() -> Result<PathBuf> {
    let build =
        "test --locked --workspace --no-run --test=product --test=command --message-format=json";
    let said = run(cargo().args(build.split(' ')))?;
    let mut built = said.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let product =
        built.find(|it| it["target"]["name"] == "product").context("no tests were built")?;
    Ok(product["executable"].as_str().context("the tests have no program")?.into())
}

impl Programs {
    /// It fails unless the tests pass without a mutant.
    pub fn new(checkout: &Path, tests: &Path) -> Result<Self> {
        let folder = checkout.join("target/programs");
        let _ = fs::remove_dir_all(&folder);
        let (lib, include) = (folder.join("lib"), folder.join("include"));
        [&lib, &include].into_iter().try_for_each(fs::create_dir_all)?;
        for header in files_below(&root().join("ffi/include"))? {
            fs::copy(&header, include.join(header.file_name().context("no name")?))?;
        }
        for (source, object) in
            [("ffi/link/hook.c", "hook.o"), ("tests/programs/time_limit.c", "limit.o")]
        {
            run(cc()
                .args(["-fPIC", "-c"])
                .arg(root().join(source))
                .arg("-o")
                .arg(lib.join(object)))?;
        }
        for (library, _) in LIBRARIES {
            let script = format!(
                "INPUT({:?} {:?})\n",
                lib.join("hook.o"),
                lib.join(format!("{library}.so"))
            );
            fs::write(lib.join(format!("lib{library}.a")), script)?;
        }
        let this =
            Self { checkout: checkout.into(), folder, tests: tests.into(), favourites: vec![] };
        this.build()?;
        let failed = this.fails_twice(this.all_tests())?;
        ensure!(failed.is_none(), "a test fails without a mutant: {}", failed.unwrap_or_default());
        Ok(this)
    }

    fn build(&self) -> Result<()> {
        let lib = self.folder.join("lib");
        for (library, package) in LIBRARIES {
            let mut build = cargo();
            build.current_dir(&self.checkout).env_remove("CARGO_TARGET_DIR");
            build.envs([("CARGO_INCREMENTAL", "1"), ("CARGO_PROFILE_DEV_DEBUG", "0")]);
            build.args(["rustc", "--locked", "--crate-type=staticlib", "--features=archive"]);
            build.arg("--config=profile.dev.package.rangekeeper-core.opt-level=2");
            run(build.args(["--target-dir=target/libraries", "--package", package]))?;
            let archive = format!("target/libraries/debug/lib{}.a", package.replace('-', "_"));
            let mut link = cc();
            link.args(["-shared", "-Wl,-Bsymbolic,--gc-sections,--whole-archive"]);
            link.arg(self.checkout.join(archive)).arg("-Wl,--no-whole-archive");
            run(link.arg(lib.join("limit.o")).arg("-o").arg(lib.join(format!("{library}.so"))))?;
        }
        Ok(())
    }

    fn tests(&self) -> Command {
        let mut tests = Command::new(&self.tests);
        tests.current_dir(root().join("tests")).env(LIBRARIES_VARIABLE, &self.folder);
        tests.envs([("RUSTC_BOOTSTRAP", "1"), ("RUST_BACKTRACE", "0")]);
        // They mostly wait, so two at a time take one processor.
        tests.args(["-Zunstable-options", "--fail-fast", "--test-threads=2"]);
        tests
    }

    fn all_tests(&self) -> Command {
        let mut tests = self.tests();
        tests.args(MODULES.split_whitespace());
        let left_out = [NEED_ARCHIVES, SLOW].into_iter().flat_map(str::split_whitespace);
        tests.args(left_out.map(|name| format!("--skip={name}")));
        tests
    }

    fn only(&self, names: &[String]) -> Command {
        let mut tests = self.tests();
        tests.arg("--exact").args(names);
        tests
    }

    /// A test that fails only once may have met a busy machine, and so catches nothing.
    fn fails_twice(&self, mut tests: Command) -> Result<Option<String>> {
        while let Some(test) = self.first_failure(&mut tests)? {
            if self.first_failure(&mut self.only(std::slice::from_ref(&test)))?.is_some() {
                return Ok(Some(test));
            }
            tests.arg(format!("--skip={test}"));
        }
        Ok(None)
    }

    fn first_failure(&self, tests: &mut Command) -> Result<Option<String>> {
        let said = tests.output()?;
        let Results(all) = Results::read(&String::from_utf8_lossy(&said.stdout));
        let failed = all.into_iter().find(|it| it.1 == results::Outcome::Failed);
        ensure!(said.status.success() == failed.is_none(), "the tests have broken off: {said:?}");
        Ok(failed.map(|(test, _)| test.path))
    }

    /// `mutant` is an item of cargo-mutants' list. Its file is restored afterwards.
    pub fn test(&mut self, mutant: &Value) -> Result<Outcome> {
        let field =
            |name: &str| mutant[name].as_str().with_context(|| format!("a mutant has no {name}"));
        let (file, patch) = (self.checkout.join(field("file")?), self.folder.join("mutant.diff"));
        let original = fs::read(&file)?;
        fs::write(&patch, field("diff")?)?;
        run(Command::new("patch").arg(&file).arg(&patch))?;
        let outcome = self.test_checkout();
        fs::write(file, original)?;
        outcome
    }

    fn test_checkout(&mut self) -> Result<Outcome> {
        match self.build() {
            Err(error) if error.to_string().contains("could not compile") => {
                return Ok(Outcome::Unviable);
            }
            result => result?,
        }
        if !self.favourites.is_empty() && self.fails_twice(self.only(&self.favourites))?.is_some() {
            return Ok(Outcome::Caught);
        }
        let Some(test) = self.fails_twice(self.all_tests())? else { return Ok(Outcome::Missed) };
        self.favourites.insert(0, test);
        self.favourites.truncate(FAVOURITES);
        Ok(Outcome::Caught)
    }
}

/// The items of cargo-mutants' list in JSON, by name.
pub fn by_name(list: &str) -> Result<BTreeMap<String, Value>> {
    let named = |it: Value| Ok((it["name"].as_str().context("a mutant has no name")?.into(), it));
    serde_json::from_str::<Vec<Value>>(list)?.into_iter().map(named).collect()
}
