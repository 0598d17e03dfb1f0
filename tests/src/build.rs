//! Compiles and links test programs, each once a process.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use anyhow::Result;
use xtask::cert::trace::links::Links;

use crate::{Launch, target};

/// Those of `cargo xtask mutants`, which has built the command too, and put NVIDIA's headers beside ours.
fn given_libraries() -> Option<PathBuf> {
    std::env::var_os(xtask::mutants::LIBRARIES_VARIABLE).map(PathBuf::from)
}

/// The folder that holds what users link, in `include/` and `lib/`.
pub fn dist() -> &'static Path {
    static DIST: LazyLock<Result<PathBuf>> = LazyLock::new(|| match &target().triple {
        _ if let Some(folder) = given_libraries() => Ok(folder),
        None => xtask::dist::libraries(),
        Some(triple) => {
            xtask::dist::libraries_for(target(), &xtask::work_dir(format!("dists/{triple}"))?)
        }
    });
    shared(&DIST)
}

/// The include folder of NVIDIA's current headers.
pub fn headers() -> &'static Path {
    static HEADERS: LazyLock<Result<PathBuf>> = LazyLock::new(|| match given_libraries() {
        Some(folder) => Ok(folder.join("include")),
        None => xtask::headers::current(),
    });
    shared(&HEADERS)
}

/// A debug build of the `rangekeeper` command.
pub fn command_path() -> &'static Path {
    static COMMAND: LazyLock<Result<PathBuf>> = LazyLock::new(|| {
        let target = xtask::target_dir();
        // With these, its dependencies have the features of `cargo test --workspace`, and are not built again.
        let build = ["build", "--workspace", "--bin=rangekeeper", "--test=command", "--target-dir"];
        if given_libraries().is_none() {
            xtask::run(xtask::cargo().args(build).arg(&target))?;
        }
        Ok(target.join("debug/rangekeeper"))
    });
    shared(&COMMAND)
}

/// Keeps a failure too, so that every test that needs the result says what went wrong.
fn shared(result: &Result<PathBuf>) -> &Path {
    result.as_ref().unwrap_or_else(|error| panic!("{error:#}"))
}

/// The way an NVTX call reaches the library.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Route {
    /// NVIDIA's inline functions call through the table that the static hook fills.
    StaticHook,
    /// `-DNVTX_NO_IMPL`: the library defines the `nvtx*` symbols.
    RealSymbols,
}

impl Route {
    pub const BOTH: [Self; 2] = [Self::StaticHook, Self::RealSymbols];
}

/// What the link line ends with.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Library {
    SelfStarting,
    Strict,
    /// For plugins. The file finds the runtime by its run path.
    Shared,
    None,
}

/// A compiler's command line.
#[derive(Clone, Debug, Hash)]
pub struct Build {
    source: PathBuf,
    compiler: Option<&'static str>,
    headers: PathBuf,
    route: Route,
    library: Library,
    args: Vec<OsString>,
}

impl Build {
    /// `source` is absolute, or relative to `programs/`.
    pub fn new(source: impl AsRef<Path>) -> Self {
        Self {
            source: xtask::root().join("tests/programs").join(source),
            compiler: None,
            headers: headers().to_owned(),
            route: Route::StaticHook,
            library: Library::SelfStarting,
            args: Vec::new(),
        }
    }

    pub fn compiler(self, compiler: &'static str) -> Self {
        Self { compiler: Some(compiler), ..self }
    }

    pub fn headers(self, headers: PathBuf) -> Self {
        Self { headers, ..self }
    }

    pub fn route(self, route: Route) -> Self {
        Self { route, ..self }
    }

    pub fn library(self, library: Library) -> Self {
        Self { library, ..self }
    }

    /// Adds flags or inputs, between the source and the library.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// The linked file.
    pub fn output(&self) -> PathBuf {
        type Slot = Arc<OnceLock<Result<PathBuf>>>;
        static BUILT: Mutex<BTreeMap<u64, Slot>> = Mutex::new(BTreeMap::new());
        // The trace's gate takes only the strict library as evidence for a safety requirement.
        crate::must(Links::of_this_checkout().note(format!("{:?}", self.library)));
        let mut hasher = DefaultHasher::new();
        (self, target()).hash(&mut hasher);
        let key = hasher.finish();
        let slot = Arc::clone(BUILT.lock().unwrap().entry(key).or_default());
        shared(slot.get_or_init(|| self.compile(key))).to_owned()
    }

    /// Prepares a run. Only the self-starting library is told where the log goes.
    pub fn launch(&self) -> Launch {
        let launch = Launch::new(self.output());
        if self.library == Library::SelfStarting { launch.recording() } else { launch }
    }

    /// Another test process may be running the output, so it is replaced by a rename.
    fn compile(&self, key: u64) -> Result<PathBuf> {
        let all = given_libraries().unwrap_or_default().join("test-programs");
        let folder = xtask::work_dir(all.join(format!("{key:016x}")))?;
        let output = folder.join(self.source.file_stem().unwrap());
        if given_libraries().is_some() && output.exists() {
            return Ok(output);
        }
        let partial = folder.join(format!("partial-{}", std::process::id()));
        xtask::run(self.command().arg("-o").arg(&partial))?;
        fs::rename(partial, &output)?;
        Ok(output)
    }

    fn command(&self) -> Command {
        let is_c = self.source.extension().is_some_and(|extension| extension == "c");
        let mut command = match self.compiler {
            Some(compiler) => Command::new(compiler),
            None if is_c => target().cc(),
            None => target().cxx(),
        };
        command.arg(if is_c { "-std=gnu11" } else { "-std=c++17" });
        command.args(xtask::WARNINGS).args(["-O1", "-pthread"]);
        command.arg("-isystem").arg(&self.headers).arg("-I").arg(dist().join("include"));
        command.args(target().triple.as_ref().map(|_| "-DEMULATOR_THREADS=1"));
        if let Route::RealSymbols = self.route {
            command.arg("-DNVTX_NO_IMPL");
        }
        command.arg(&self.source).args(&self.args).arg("-L").arg(dist().join("lib"));
        command.args(match self.library {
            Library::SelfStarting => Some("-lrangekeeper"),
            Library::Strict => Some("-lrangekeeper_strict"),
            Library::Shared => Some("-lrangekeeper_shared"),
            Library::None => None,
        });
        if self.library == Library::Shared {
            command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(dist().join("lib"));
        }
        // NVIDIA's loader calls dlopen, which glibc had in a library of its own before 2.34.
        command.arg("-ldl");
        command
    }
}
