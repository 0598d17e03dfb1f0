//! Both libraries, built with instrumentation, and the C tests linked against them.
//!
//! Nothing in the tests knows of this. They take their compiler from `CC`, and ours puts another
//! folder of libraries first.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cert::site::markdown::{escape, table};
use crate::{cargo, cc, cxx, root, run, target_dir, work_dir};

/// The modules of tests/product that no instrumented run has, and why.
pub const LEFT_OUT: [(&str, &str); 10] = [
    ("check::", "It tests the command"),
    ("command::", "It tests the command"),
    ("sink::", "The sinks are outside the scope"),
    ("examples::", PACKAGING),
    ("footprint::", PACKAGING),
    ("linking::", PACKAGING),
    ("plugins::", PACKAGING),
    ("prebuilt::", PACKAGING),
    ("protection::", PACKAGING),
    ("the_library_adds_1_mib", PACKAGING),
];
const PACKAGING: &str =
    "It tests the libraries as they are shipped, and an instrumented one is not";

/// The table of all that a run leaves out.
pub fn left_out(skipped: &[(&str, &str)]) -> String {
    let rows = LEFT_OUT.iter().chain(skipped).map(|(name, why)| [escape(name), why.to_string()]);
    table(&["C tests whose names hold this are left out", "Reason"], rows)
}

pub const LIBRARIES: [(&str, &str); 2] =
    [("rangekeeper_strict", "rangekeeper-strict"), ("rangekeeper", "rangekeeper-starter")];

pub struct Instrumented {
    pub folder: PathBuf,
}

impl Instrumented {
    pub fn build(rust_flags: &str, c_flags: &str) -> Result<Self> {
        // Cargo tells builds apart by the wrapper's path, and does not read it.
        let mut hasher = DefaultHasher::new();
        rust_flags.hash(&mut hasher);
        let this = Self { folder: work_dir(format!("cert-work/{:x}", hasher.finish()))? };
        let rustc = format!("RUSTC_BOOTSTRAP=1 exec \"$@\" -Ccodegen-units=1 {rust_flags}");
        this.script("rustc", &rustc)?;
        for (name, compiler) in [("cc", cc()), ("c++", cxx())] {
            // The tests also build the shipped libraries with it, which must stay as they are.
            let flags = format!("-L{:?} {c_flags}", this.folder);
            let choice = format!("case \"$*\" in *' -lrangekeeper'*) set -- {flags} \"$@\";; esac");
            this.script(name, &format!("{choice}\nexec {compiler:?} \"$@\""))?;
        }
        LIBRARIES.iter().try_for_each(|(library, package)| this.library(library, package))?;
        Ok(this)
    }

    fn script(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        fs::write(&path, format!("#!/bin/sh\n{text}\n"))?;
        Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
    }

    /// It instruments this workspace's crates, and shares the others with ordinary builds.
    pub fn cargo(&self) -> Command {
        let mut cargo = cargo();
        cargo.env("RUSTC_WORKSPACE_WRAPPER", self.folder.join("rustc"));
        cargo.env("CARGO_INCREMENTAL", "0");
        cargo
    }

    fn library(&self, library: &str, package: &str) -> Result<()> {
        let build = ["rustc", "--locked", "--crate-type=staticlib", "--features=archive"];
        run(self.cargo().args(build).args(["--package", package]))?;
        let [archive, hook] =
            ["runtime.a", "hook.o"].map(|it| self.folder.join(format!("{library}_{it}")));
        fs::copy(target_dir().join(format!("debug/lib{}.a", package.replace('-', "_"))), &archive)?;
        run(cc().args(["-fPIC", "-c"]).arg(root().join("ffi/link/hook.c")).arg("-o").arg(&hook))?;
        let script = format!("INPUT({hook:?} {archive:?} -lpthread -ldl -lm -lgcc_s)\n");
        Ok(fs::write(self.folder.join(format!("lib{library}.a")), script)?)
    }

    /// Links one C file as the tests would.
    pub fn link(&self, source: &Path, library: &str) -> Result<PathBuf> {
        let program = self.folder.join(format!("{library}_program"));
        let mut cc = Command::new(self.folder.join("cc"));
        run(cc.arg(source).arg(format!("-l{library}")).arg("-o").arg(&program))?;
        Ok(program)
    }

    /// The run of the C tests, but for what [`left_out`] lists.
    pub fn c_tests(&self, skipped: &[(&str, &str)]) -> Command {
        let mut cargo = cargo();
        cargo.env("CC", self.folder.join("cc")).env("CXX", self.folder.join("c++"));
        cargo.args(["test", "--locked", "--package=rangekeeper-tests", "--test=product", "--"]);
        cargo.args(LEFT_OUT.iter().chain(skipped).map(|(name, _)| format!("--skip={name}")));
        cargo
    }
}
