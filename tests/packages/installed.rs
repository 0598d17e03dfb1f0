//! Packages and a repository, made once a process, and unpacked outside the checkout by each test.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rangekeeper_tests::{LOG, Launch, must, starting};
use tempfile::TempDir;
use xtask::dist::{self, Options};
use xtask::emulation::AARCH64;
use xtask::target::Target;

/// Below the target folder, where no pattern for the real packages finds them.
pub const ARCHIVES: &str = "test-packages";

pub fn run(command: &mut Command) -> String {
    must(xtask::run(command))
}

pub fn pack(target: Target, out: PathBuf) -> PathBuf {
    let archives = Some(must(xtask::work_dir(ARCHIVES)));
    let options =
        Options { target, out: Some(out), archives, debug_commands: true, ..Options::default() };
    must(dist::package(&options)).tarball.unwrap()
}

/// The prefix that it was built in is gone, so nothing can lean on it.
fn tarball(target: Target) -> PathBuf {
    pack(target, TempDir::new().unwrap().path().into())
}

pub static HOST: LazyLock<PathBuf> = LazyLock::new(|| tarball(Target::default()));
pub static ARM: LazyLock<PathBuf> = LazyLock::new(|| tarball(Target::of(AARCH64)));

/// A variant that two tests share, because each takes a build of its own.
pub fn lse_with_few_lanes() -> Target {
    Target { lse: true, limits: vec![("LANES".into(), 8)], ..Target::of(AARCH64) }
}

pub fn unpack(tarball: &Path) -> TempDir {
    let prefix = TempDir::new().unwrap();
    run(Command::new("tar")
        .current_dir(&prefix)
        .arg("--strip-components=1")
        .arg("-xf")
        .arg(tarball));
    prefix
}

/// A git repository of the working tree as it is, and its URL.
pub fn repository() -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    for name in must(xtask::checkout_files(".")) {
        let to = folder.path().join(&name);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(xtask::root().join(name), to).unwrap();
    }
    for step in
        ["init --initial-branch=main", "add --force .", "commit --no-gpg-sign --message=All"]
    {
        let author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        run(Command::new("git").current_dir(&folder).args(author).args(step.split(' ')));
    }
    let url = format!("file://{}", folder.path().display());
    (folder, url)
}

/// The main job: `rangekeeper run` on examples/pipeline.cpp.
pub fn check_main_job(command: &Path, pipeline: &Path) {
    let words: Vec<OsString> = starting(pipeline);
    let outcome = Launch::new(command).args(["run", "--out", LOG, "--"]).args(words).succeed();
    assert!(outcome.stdout.contains("replan route"), "{outcome:#?}");
    let report = outcome.report();
    assert_eq!(["planning:cycle", "control:step"].map(|name| report.count(name)), [90, 300]);
    report.assert_clean();
}
