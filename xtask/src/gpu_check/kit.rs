//! A folder with the check's program and the `rangekeeper` command, and what their runs leave.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use crate::{WARNINGS, cc, dist, root, run};

const PROGRAM: &str = "check";
const COMMAND: &str = "rangekeeper";
const SOURCES: [&str; 6] = ["main.c", "rig.c", "expect.c", "timing.c", "graphs.c", "contexts.c"];
/// A case takes seconds. This tells a hang from a slow driver.
const TIME_LIMIT: Duration = Duration::from_secs(90);

pub struct Kit {
    folder: PathBuf,
    /// Added to the program's environment.
    pub environment: Vec<(&'static str, OsString)>,
}

/// How a run of the program ended.
pub struct Ending {
    /// Nothing, if it was stopped at the time limit.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Kit {
    pub fn sources() -> PathBuf {
        root().join("xtask/gpu-check")
    }

    /// Links as the manual says, but against a stub: the linker need not find the driver.
    pub fn build(folder: &Path, command: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let (folder, dist) = (path::absolute(folder)?, dist::libraries()?);
        let compiler = || {
            let mut compiler = cc();
            compiler.current_dir(Self::sources()).args(WARNINGS).args(["-std=gnu11", "-O2", "-g"]);
            compiler
        };
        let scratch = tempfile::tempdir()?;
        let stub = scratch.path().join("libcuda.so.1");
        let as_stub = ["-DDRIVER_STUB", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-xc"];
        run(compiler().args(as_stub).args(["driver.h", "-o"]).arg(&stub))?;

        let mut wrap_flags = OsString::from("@");
        wrap_flags.push(dist.join("lib/rangekeeper_cuda.wrap"));
        let mut link = compiler();
        link.arg("-pthread").arg("-I").arg(dist.join("include")).args(SOURCES).arg(wrap_flags);
        link.arg("-L").arg(dist.join("lib")).args(["-lrangekeeper_cuda", "-lrangekeeper"]);
        run(link.arg(stub).arg("-o").arg(folder.join(PROGRAM)))?;
        fs::copy(command, folder.join(COMMAND))?;
        Self::at(&folder)
    }

    pub fn at(folder: &Path) -> Result<Self> {
        let is_whole = [PROGRAM, COMMAND].iter().all(|name| folder.join(name).is_file());
        ensure!(is_whole, "{} is not a folder that --pack made", folder.display());
        Ok(Self { folder: path::absolute(folder)?, environment: Vec::new() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs the program. Its output is kept in `label`.out and .err, and its log in `label`.rkf.
    pub fn run(&self, argument: &str, label: &str, is_recording: bool) -> Result<Ending> {
        let [out, err, log] = ["out", "err", "rkf"].map(|extension| self.file(label, extension));
        let mut command = Command::new(self.folder.join(PROGRAM));
        command.arg(argument).stdin(Stdio::null());
        command.stdout(File::create(&out)?).stderr(File::create(&err)?);
        // CUDA_LAUNCH_BLOCKING would make each launch wait, and the others would change the log.
        let spoilers = ["RANGEKEEPER_", "NVTX_", "CUDA_LAUNCH_BLOCKING"];
        for (name, _) in env::vars_os() {
            if spoilers.iter().any(|spoiler| name.to_string_lossy().starts_with(spoiler)) {
                command.env_remove(name);
            }
        }
        if is_recording {
            // The library appends.
            File::create(&log)?;
            command.current_dir(&self.folder).env("RANGEKEEPER_OUT", format!("{label}.rkf"));
        }
        let status = run_with_limit(command.envs(self.environment.iter().cloned()))?;
        let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Ending { status, stdout: text(out)?, stderr: text(err)? })
    }

    pub fn report(&self, label: &str, format: &str) -> Result<String> {
        let mut command = Command::new(self.folder.join(COMMAND));
        run(command.args(["report", "--format", format]).arg(self.file(label, "rkf")))
    }

    fn file(&self, label: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{label}.{extension}"))
    }
}

impl Ending {
    /// What went wrong, if anything did.
    pub fn fault(&self) -> Option<String> {
        match self.status {
            Some(status) if status.success() => None,
            Some(status) => Some(format!("the program ended with {status}")),
            None => Some(format!("the program hung, and was stopped after {TIME_LIMIT:?}")),
        }
    }

    /// The rest of each line of output that begins with `word` and a tab.
    pub fn lines(&self, word: &str) -> impl Iterator<Item = &str> {
        self.stdout.lines().filter_map(move |line| line.strip_prefix(word)?.strip_prefix('\t'))
    }
}

fn run_with_limit(command: &mut Command) -> Result<Option<ExitStatus>> {
    let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let start = Instant::now();
    while start.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(Duration::from_millis(10));
    }
    // It is not waited for: a process that is stuck in the driver may never end.
    child.kill()?;
    Ok(None)
}
