//! The tests that mutants meet, each in a process of its own.

use std::fs;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::checkout::{Program, read_build};
use super::results::Outcome;
use super::weave::Switch;
use crate::cert::measure::instrument::LEFT_OUT;
use crate::{cargo, root, run};

/// Tells the tests' harness of a folder with libraries, in which it also keeps the programs. It then builds nothing else.
pub const LIBRARIES_VARIABLE: &str = "RANGEKEEPER_TEST_LIBRARIES";
pub const C_TESTS: &str = "tests/product";
const MODELS: &str = "loom/models";

/// Parts of the names of C tests that need the CUDA archive or all processors, or whose program has no switches, and
/// so would outlive a test that is killed.
const ALSO_LEFT_OUT: [&str; 3] = ["gpu::", "burst::", "a_program_that_was_not_relinked"];
/// The test of the models that reads the source's text.
const WEAKENING: &str = "orderings::";
/// A test that takes longer is left out. The C tests that take seconds are about load, and catch little more.
const LONGEST: Duration = Duration::from_secs(4);
const LONGEST_IN_C: Duration = Duration::from_millis(1200);
/// What a model says when it has outgrown its limits, and not found anything.
const TOO_LARGE: [&str; 2] = ["the model has outgrown", "maximum number of branches"];

const ENVIRONMENT: [(&str, &str); 3] = [
    ("RUST_BACKTRACE", "0"),
    ("PROPTEST_MAX_SHRINK_ITERS", "0"),
    ("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1"),
];

#[derive(Clone)]
pub struct Test {
    pub program: Program,
    pub name: String,
    pub libraries: PathBuf,
    /// Without a mutant: how long it takes, and whether it comes to each site.
    pub time: Duration,
    pub reaches: Reach,
}

/// A byte for each site.
#[derive(Clone)]
pub struct Reach(pub Vec<u8>);

impl Reach {
    pub fn has(&self, site: usize) -> bool {
        self.0[site] != 0
    }
}

/// One run of a test.
pub struct Trial {
    /// `None` if it has passed. `Missed` stands for a failure that is no finding.
    pub failure: Option<Outcome>,
    pub reached: Reach,
}

/// Builds the C tests and the command, from the checkout itself.
pub fn c_tests() -> Result<Program> {
    let built = read_build(
        cargo().args("test --workspace --no-run --test=product --test=command".split(' ')),
    )?;
    let found = built.ok().into_iter().flatten().find(|it| it.name == C_TESTS);
    found.context("the product's tests do not build")
}

pub fn tests_of(program: &Program, libraries: &Path, sites: usize) -> Result<Vec<Test>> {
    let mut list = Command::new(&program.path);
    let left_out = match &*program.name {
        C_TESTS => LEFT_OUT.map(|it| it.0).into_iter().chain(ALSO_LEFT_OUT).collect(),
        _ => vec![WEAKENING],
    };
    list.arg("--list").args(left_out.iter().map(|name| format!("--skip={name}")));
    let test = |name: &str| Test {
        program: program.clone(),
        name: name.into(),
        libraries: libraries.into(),
        time: LONGEST,
        reaches: Reach(vec![0; sites]),
    };
    Ok(run(&mut list)?.lines().filter_map(|line| line.strip_suffix(": test")).map(test).collect())
}

impl Test {
    pub fn id(&self) -> String {
        format!("{} {}", self.program.name, self.name)
    }

    /// `None` if it fails without a mutant, or takes too long. The first run of a C test also compiles.
    pub fn measured(mut self) -> Result<Option<Self>> {
        let limits: &[_] = if self.program.name == C_TESTS {
            &[LONGEST.saturating_mul(2), LONGEST_IN_C]
        } else {
            &[LONGEST]
        };
        for limit in limits {
            let start = Instant::now();
            let trial = self.run_within(*limit, &[])?;
            if trial.failure.is_some() {
                return Ok(None);
            }
            (self.time, self.reaches) = (start.elapsed(), trial.reached);
            if self.time < LONGEST_IN_C / 6 {
                break;
            }
        }
        Ok(Some(self))
    }

    pub fn run(&self, switches: &[Switch]) -> Result<Trial> {
        self.run_within(Duration::from_secs(1) + 8 * self.time, switches)
    }

    pub fn run_within(&self, limit: Duration, switches: &[Switch]) -> Result<Trial> {
        let sites = self.reaches.0.len();
        let mut bytes = vec![0; 2 * sites];
        switches.iter().for_each(|it| bytes[it.site] = it.arm);
        // What a test leaves behind when it is killed goes with this folder.
        let folder = tempfile::tempdir()?;
        let (file, output) = (NamedTempFile::new_in(&folder)?, NamedTempFile::new_in(&folder)?);
        fs::write(&file, bytes)?;
        let mut command = Command::new(&self.program.path);
        command.current_dir(root().join("tests")).args(["--exact", &self.name]).envs(ENVIRONMENT);
        command.env("MUTANT_SWITCHES", file.path()).env(LIBRARIES_VARIABLE, &self.libraries);
        command.env("TMPDIR", folder.path()).stdout(output.reopen()?).stderr(output.reopen()?);
        let mut child = command.spawn()?;
        let has_ended = ends_within(&child, limit)?;
        if !has_ended {
            child.kill()?;
        }
        let has_passed = child.wait()?.success();
        let said = String::from_utf8_lossy(&fs::read(&output)?).into_owned();
        let is_too_large = !has_ended || TOO_LARGE.iter().any(|text| said.contains(text));
        let failure = (!has_passed).then_some(match has_ended {
            _ if self.program.name == MODELS && is_too_large => Outcome::Missed,
            true => Outcome::Caught,
            false => Outcome::Timeout,
        });
        Ok(Trial { failure, reached: Reach(fs::read(&file)?.split_off(sites)) })
    }
}

fn ends_within(child: &Child, limit: Duration) -> Result<bool> {
    // SAFETY: it takes no pointer. The child is not reaped, so the id is still its own.
    let handle = unsafe { libc::syscall(libc::SYS_pidfd_open, child.id(), 0) };
    ensure!(handle >= 0, "cannot watch a test: {}", std::io::Error::last_os_error());
    // SAFETY: it is open, and nobody else has it.
    let handle = unsafe { OwnedFd::from_raw_fd(handle.try_into()?) };
    let mut ended = libc::pollfd { fd: handle.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: it is given one entry.
    Ok(unsafe { libc::poll(&mut ended, 1, limit.as_millis().try_into()?) } == 1)
}
