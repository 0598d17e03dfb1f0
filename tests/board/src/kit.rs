//! A checking program, the `rangekeeper` command, and the folder for what their runs leave.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

/// A case takes seconds. This tells a hang from a slow driver.
const TIME_LIMIT: Duration = Duration::from_secs(90);

pub struct Kit {
    program: PathBuf,
    command: PathBuf,
    folder: PathBuf,
    /// The words that go before each program, where it is for another processor.
    pub emulator: Vec<String>,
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
    pub fn new(program: &Path, command: &Path, folder: &Path) -> Result<Self> {
        for file in [program, command] {
            ensure!(file.is_file(), "{} is missing", file.display());
        }
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self {
            program: path::absolute(program)?,
            command: path::absolute(command)?,
            folder: path::absolute(folder)?,
            emulator: Vec::new(),
            environment: Vec::new(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs the program. Its output is kept in `label`.out and .err, and its log in `label`.rkf.
    pub fn run(&self, argument: &str, label: &str, is_recording: bool) -> Result<Ending> {
        let [out, err, log] = ["out", "err", "rkf"].map(|extension| self.file(label, extension));
        let mut command = self.start(&self.program);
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
        let mut command = self.start(&self.command);
        command.args(["report", "--format", format]).arg(self.file(label, "rkf"));
        let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn start(&self, program: &Path) -> Command {
        let Some((emulator, options)) = self.emulator.split_first() else {
            return Command::new(program);
        };
        let mut command = Command::new(emulator);
        command.args(options).arg(program);
        command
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
