//! Runs a program in an empty folder of its own, with a time limit.

use std::ffi::OsStr;
use std::fmt::Debug;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::{NamedTempFile, TempDir};

use crate::Report;

/// The log's name, in the program's working folder.
pub const LOG: &str = "log.rkf";

/// Far above any test's time on a loaded machine: it tells a hang from slowness.
fn time_limit() -> Duration {
    Duration::from_secs(if crate::target().triple.is_some() { 90 } else { 400 })
}

/// Returns once `is_done` holds.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    poll(what, Duration::from_millis(10), || is_done().then_some(()));
}

#[track_caller]
fn poll<T>(what: impl Debug, period: Duration, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < time_limit(), "timed out waiting for {what:?}");
        thread::sleep(period);
    }
}

/// A program that is about to run.
pub struct Launch {
    command: Command,
    folder: TempDir,
}

impl Launch {
    /// The program inherits no setting of Rangekeeper's or NVTX's.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let folder = TempDir::new().unwrap();
        let words = crate::starting(program);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command.current_dir(&folder).stdin(Stdio::null()).process_group(0);
        // A shell's background job ignores these, and hands that on.
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| {
                _ = [libc::SIGINT, libc::SIGQUIT].map(|it| libc::signal(it, libc::SIG_DFL));
                Ok(())
            })
        };
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("RANGEKEEPER_") || text.starts_with("NVTX_") {
                command.env_remove(&name);
            }
        }
        Self { command, folder }
    }

    /// Asks the self-starting library for [`LOG`].
    pub fn recording(self) -> Self {
        self.env("RANGEKEEPER_OUT", LOG)
    }

    /// Compiles a configuration, and gives it to the self-starting library.
    pub fn configured(self, toml: &str) -> Self {
        fs::write(self.path("budgets.toml"), toml).unwrap();
        let compile = crate::rangekeeper(&["compile"]).arg(self.path("budgets.toml"));
        compile.arg("--out").arg(self.path("budgets.rkc")).succeed();
        self.env("RANGEKEEPER_CONFIG", "budgets.rkc")
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn spawn(mut self) -> Running {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        self.command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        let child = Group(self.command.spawn().unwrap());
        Running { child, launch: self, stdout, stderr }
    }

    /// Runs the program to its end, whatever that is.
    pub fn run(self) -> Outcome {
        self.spawn().wait()
    }

    /// Runs a program that must exit with 0 and leave standard error empty.
    #[track_caller]
    pub fn succeed(self) -> Outcome {
        let outcome = self.run();
        assert!(outcome.status.success() && outcome.stderr.is_empty(), "{outcome:#?}");
        outcome
    }

    /// Runs a program that must exit with 0, after exactly one line from the library.
    #[track_caller]
    pub fn succeed_with_warning(self) -> Outcome {
        let outcome = self.run();
        assert!(outcome.status.success(), "{outcome:#?}");
        assert!(outcome.stderr.starts_with("rangekeeper: "), "{outcome:#?}");
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:#?}");
        outcome
    }
}

/// A child that leads its own process group, which a failing test does not leave behind.
struct Group(Child);

impl Group {
    fn kill(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // SAFETY: kill takes no pointer. The child is not reaped, so the id is still its own.
            unsafe { libc::kill(-self.0.id().cast_signed(), libc::SIGKILL) };
            let _ = self.0.wait();
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A program that has started.
pub struct Running {
    child: Group,
    launch: Launch,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    /// Reads the growing log until its report satisfies `ready`.
    pub fn wait_for_report(&self, ready: impl Fn(&Report) -> bool) {
        let log = self.launch.path(LOG);
        let has_frames = || fs::metadata(&log).is_ok_and(|file| file.len() > 0);
        poll(&self.launch.command, Duration::from_millis(200), || {
            (has_frames() && ready(&Report::read(&[&log]))).then_some(())
        });
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.launch.path(name)
    }

    pub fn process_id(&self) -> u32 {
        self.child.0.id()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.0.try_wait().unwrap().is_some()
    }

    /// Ends the program with SIGKILL.
    pub fn kill(mut self) -> Outcome {
        self.child.kill();
        self.wait()
    }

    pub fn wait(mut self) -> Outcome {
        let child = &mut self.child.0;
        let status =
            poll(&self.launch.command, Duration::from_millis(5), || child.try_wait().unwrap());
        let text = |file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        Outcome {
            status,
            stdout: text(&self.stdout),
            stderr: text(&self.stderr),
            process_id: child.id(),
            folder: self.launch.folder,
        }
    }
}

/// What a program left behind.
#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    pub process_id: u32,
    folder: TempDir,
}

impl Outcome {
    /// A path in the working folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The names in the working folder, sorted.
    pub fn files(&self) -> Vec<String> {
        let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
        crate::sorted(fs::read_dir(&self.folder).unwrap().map(|entry| name(entry.unwrap())))
    }

    /// The report of [`LOG`].
    pub fn report(&self) -> Report {
        Report::read(&[&self.path(LOG)])
    }

    /// The numbers that the program printed as lines of "`key` number".
    pub fn printed_all(&self, key: &str) -> Vec<u64> {
        let lines = self.stdout.lines().filter_map(|line| line.split_once(' '));
        lines.filter(|line| line.0 == key).map(|line| line.1.parse().unwrap()).collect()
    }

    /// The one number that the program printed under `key`.
    #[track_caller]
    pub fn printed(&self, key: &str) -> u64 {
        let [number] = self.printed_all(key)[..] else { panic!("no single {key}: {self:#?}") };
        number
    }
}
