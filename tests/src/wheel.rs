//! A Python environment into which pip has installed Rangekeeper, outside the checkout.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{LOG, Launch, headers, must};

pub struct Environment(TempDir);

impl Environment {
    /// `arguments` are those of `pip install`.
    pub fn install(arguments: &[impl AsRef<OsStr>]) -> Self {
        let folder = TempDir::new().unwrap();
        must(xtask::run(
            Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(folder.path()),
        ));
        let mut pip = Command::new("python3");
        pip.current_dir(&folder).env("CARGO_TARGET_DIR", xtask::target_dir().join("pip"));
        must(xtask::run(
            pip.args(["-m", "pip", "--python", "bin/python3", "install"]).args(arguments),
        ));
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn rangekeeper(&self, arguments: &[&str]) -> Launch {
        Launch::new(self.path("bin/rangekeeper")).args(arguments)
    }

    /// Compiles files of the checkout with what `rangekeeper flags` prints for these options, and with `more`.
    pub fn link(&self, sources: &[&str], options: &[&str], more: &[&str]) -> PathBuf {
        let (flags, program) = (
            self.rangekeeper(&["flags"]).args(options).succeed().stdout,
            self.path(&format!("program{}", options.concat())),
        );
        let mut cc = xtask::cc();
        cc.current_dir(xtask::root())
            .args(xtask::WARNINGS)
            .arg("-isystem")
            .arg(headers())
            .args(sources);
        must(xtask::run(
            cc.args(flags.split_whitespace()).args(more).args(["-pthread", "-o"]).arg(&program),
        ));
        program
    }

    /// `run` records Python's `nvtx`, and a C program records once it is relinked.
    pub fn check_main_job(&self) {
        let packages = must(xtask::pip::install("nvtx-0.2.17", &["nvtx==0.2.17"]));
        let run =
            self.rangekeeper(&["run", "--out", LOG, "--", "python3"]).env("PYTHONPATH", packages);
        let outcome = run.arg(xtask::root().join("tests/programs/prebuilt/annotated.py")).succeed();
        assert!(outcome.stdout.contains("detect [vision]"), "{outcome:#?}");
        assert_eq!(outcome.report().count("camera:frame"), 100);
        let relinked = self.link(&["tests/programs/linking/counts.c"], &[], &[]);
        assert_eq!(Launch::new(relinked).recording().succeed().report().count(":cycle"), 1000);
    }
}
