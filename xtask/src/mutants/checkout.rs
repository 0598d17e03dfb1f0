//! A copy of the checkout, which keeps its builds from one run to the next.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cert::measure::instrument::LIBRARIES;
use crate::{cargo, cc, checkout_files, files_below, root, run, work_dir};

const SWITCHES: &str = "tests/programs/switches.c";

pub struct Checkout {
    pub folder: PathBuf,
    is_woven: bool,
}

/// The programs of the tests that a build has made, or else its errors, each with its file and its first byte.
pub type Built = Result<Vec<Program>, Vec<(String, usize)>>;

#[derive(Clone)]
pub struct Program {
    /// That of its package's folder and of its target, such as `core/behaviour`.
    pub name: String,
    pub path: PathBuf,
}

impl Checkout {
    /// `woven` are files that the caller is about to write.
    pub fn new(name: &str, woven: &[&str]) -> Result<Self> {
        let this =
            Self { folder: work_dir(format!("mutants/{name}"))?, is_woven: !woven.is_empty() };
        // Cargo does not know that its programs depend on this.
        if fs::read(this.folder.join(SWITCHES)).ok() != fs::read(root().join(SWITCHES)).ok() {
            let _ = fs::remove_dir_all(this.folder.join("target"));
        }
        let mut copies = BTreeSet::new();
        for file in checkout_files(".")? {
            if !woven.contains(&&*file) {
                this.write(&file, &fs::read(root().join(&file))?)?;
            }
            copies.insert(this.folder.join(file));
        }
        let old = ["core", "ffi"].map(|it| files_below(&this.folder.join(it)));
        let old = old.into_iter().collect::<Result<Vec<_>>>()?.concat();
        old.iter().filter(|file| !copies.contains(*file)).try_for_each(fs::remove_file)?;

        let mut compile = cc();
        compile.args(crate::WARNINGS).args(["-O2", "-fPIC", "-c"]).arg(root().join(SWITCHES));
        run(compile.arg("-o").arg(this.switches()))?;
        Ok(this)
    }

    fn switches(&self) -> PathBuf {
        self.folder.join("switches.o")
    }

    /// A file that is the same keeps its time.
    pub fn write(&self, file: &str, bytes: &impl AsRef<[u8]>) -> Result<()> {
        let copy = self.folder.join(file);
        if fs::read(&copy).ok().as_deref() != Some(bytes.as_ref()) {
            copy.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&copy, bytes)?;
        }
        Ok(())
    }

    /// `arguments` are cargo's, with spaces between them.
    pub fn build(&self, arguments: &str) -> Result<Built> {
        let mut build = cargo();
        build.current_dir(&self.folder).env_remove("CARGO_TARGET_DIR");
        build.envs([("CARGO_INCREMENTAL", "1"), ("CARGO_PROFILE_DEV_DEBUG", "0")]);
        // A build that is used once should be quick, and needs the lint that ends an endless constant.
        let (level, lints) =
            if self.is_woven { ("1", "--cap-lints=allow") } else { ("0", "-Awarnings") };
        build.env("CARGO_PROFILE_DEV_OPT_LEVEL", level);
        let flags = format!("{lints}\x1f-Clink-arg={}", self.switches().display());
        build.env("CARGO_ENCODED_RUSTFLAGS", flags);
        read_build(build.args(arguments.split(' ')))
    }

    /// Both libraries, for the C tests. The programs that were linked with earlier ones are removed.
    pub fn build_libraries(&self) -> Result<Built> {
        let folder = self.libraries();
        let (lib, include) = (folder.join("lib"), folder.join("include"));
        let _ = fs::remove_dir_all(&folder);
        [&lib, &include].into_iter().try_for_each(fs::create_dir_all)?;
        for header in files_below(&root().join("ffi/include"))? {
            fs::copy(&header, include.join(header.file_name().context("no name")?))?;
        }
        std::os::unix::fs::symlink(
            crate::headers::current()?.join("nvtx3"),
            include.join("nvtx3"),
        )?;
        let hook = lib.join("hook.o");
        run(cc().args(["-fPIC", "-c"]).arg(root().join("ffi/link/hook.c")).arg("-o").arg(&hook))?;
        for (library, package) in LIBRARIES {
            let build =
                format!("rustc --crate-type=staticlib --features=archive --package={package}");
            if let errors @ Err(_) = self.build(&build)? {
                return Ok(errors);
            }
            let archive = format!("target/debug/lib{}.a", package.replace('-', "_"));
            let inputs = format!("{hook:?} {:?} {:?}", self.folder.join(archive), self.switches());
            let script = format!("INPUT({inputs} -lpthread -ldl -lm -lgcc_s)\n");
            fs::write(lib.join(format!("lib{library}.a")), script)?;
        }
        Ok(Ok(Vec::new()))
    }

    pub fn libraries(&self) -> PathBuf {
        self.folder.join("target/libraries")
    }
}

pub fn read_build(cargo: &mut std::process::Command) -> Result<Built> {
    let said = cargo.args(["--locked", "--message-format=json"]).output()?;
    let folder = cargo.get_current_dir().context("no folder")?.canonicalize()?;
    let (mut programs, mut errors) = (Vec::new(), Vec::new());
    for line in said.stdout.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
        let line: Value = serde_json::from_slice(line)?;
        if let Some(path) = line["executable"].as_str().filter(|_| line["profile"]["test"] == true)
        {
            let package = line["manifest_path"].as_str().and_then(|it| it.rsplit('/').nth(1));
            let name =
                package.zip(line["target"]["name"].as_str()).context("a test has no name")?;
            programs.push(Program { name: format!("{}/{}", name.0, name.1), path: path.into() });
        }
        if line["message"]["level"] == "error" {
            errors.extend(place_of(&line["message"], &folder));
        }
    }
    let text = String::from_utf8_lossy(&said.stderr);
    ensure!(said.status.success() || !errors.is_empty(), "{cargo:?} failed:\n{text}");
    Ok(if said.status.success() { Ok(programs) } else { Err(errors) })
}

/// For an error inside a macro, it is that of the call. The assembler's are in no file.
fn place_of(error: &Value, folder: &Path) -> Option<(String, usize)> {
    if error["rendered"].as_str()?.contains("instantiated into assembly") {
        return Some(Default::default());
    }
    let mut span = error["spans"].as_array()?.iter().find(|it| it["is_primary"] == true)?;
    while span["expansion"].is_object() {
        span = &span["expansion"]["span"];
    }
    // Some tests include a file by a relative path.
    let file = folder.join(span["file_name"].as_str()?).canonicalize().ok()?;
    let file = file.strip_prefix(folder).ok()?.to_str()?;
    Some((file.into(), span["byte_start"].as_u64()?.try_into().ok()?))
}
