//! A private LTTng session daemon, with one session that records the benchmark's tracepoints.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::program::{Parts, command};
use crate::{cc, run};

pub const HOW_TO_GET: &str =
    "install lttng-tools, liblttng-ust-dev (2.13 or later) and babeltrace2";

/// Root's daemon is always the system's, so root runs this one, and its programs, as nobody.
const NOBODY: u32 = 65534;

/// The version of LTTng, if all that is needed is installed.
pub fn find() -> Result<String> {
    // The header came with 2.13, as did the names of the macros.
    run(cc().args(["-E", "-xc", "-include", "lttng/ust-api-compat.h", "/dev/null"]))
        .context("its headers were not found")?;
    run(command("babeltrace2").arg("--version")).context("babeltrace2 does not run")?;
    let version = run(command("lttng-sessiond").arg("--version"));
    Ok(version.context("lttng-sessiond does not run")?.trim().into())
}

pub fn parts() -> Parts {
    Parts::new(&["peers/lttng.c"], &["-DWITH_LTTNG"], &["-llttng-ust"])
}

/// Holds the daemon's sockets and the trace.
struct Home {
    folder: TempDir,
    user: Option<u32>,
}

impl Home {
    fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let user = (fs::metadata(&folder)?.uid() == 0).then_some(NOBODY);
        chown(&folder, user, user)?;
        Ok(Self { folder, user })
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = command(program);
        command.current_dir(&self.folder).env("LTTNG_HOME", self.folder.path());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    /// Naming another group keeps a member of `tracing` away from the system's daemon.
    fn lttng(&self, arguments: &str) -> Result<String> {
        let mut lttng = self.command("lttng");
        run(lttng.args(["--no-sessiond", "--group=root"]).args(arguments.split(' ')))
    }
}

pub struct Session {
    daemon: Child,
    home: Home,
}

impl Session {
    pub fn start() -> Result<Self> {
        let home = Home::new()?;
        let mut daemon = home.command("lttng-sessiond");
        daemon.args(["--no-kernel", "--quiet"]).stdin(Stdio::null()).stdout(Stdio::null());
        let mut session = Self { daemon: daemon.spawn().context("cannot start the daemon")?, home };
        session.wait_for_daemon()?;
        let home = &session.home;
        home.lttng("create bench --output=trace")?;
        // With a read timer, the traced thread makes no system call to wake the consumer.
        home.lttng("enable-channel -u --subbuf-size=1M --num-subbuf=8 --read-timer=2000 pairs")?;
        home.lttng("enable-event -u --channel=pairs bench:*")?;
        home.lttng("start")?;
        Ok(session)
    }

    fn wait_for_daemon(&mut self) -> Result<()> {
        let deadline = Instant::now() + Duration::from_secs(20);
        while self.home.lttng("list").is_err() {
            ensure!(self.daemon.try_wait()?.is_none(), "LTTng's session daemon ended at once");
            ensure!(Instant::now() < deadline, "LTTng's session daemon does not answer");
            sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    /// A folder that traced programs can write to.
    pub fn folder(&self) -> &Path {
        self.home.folder.path()
    }

    /// Runs a copy of the program, because the daemon's user may have no way into the checkout.
    pub fn traced(&self, program: &Path) -> Result<Command> {
        let copy = self.folder().join("program");
        fs::copy(program, &copy)?;
        chown(&copy, self.home.user, self.home.user)?;
        let mut command = self.home.command(copy);
        command.env("LTTNG_UST_REGISTER_TIMEOUT", "20000");
        Ok(command)
    }

    /// Ends the session, and counts the events in its trace.
    pub fn finish(self) -> Result<u64> {
        self.home.lttng("destroy bench")?;
        let counts = run(command("babeltrace2")
            .arg(self.folder().join("trace"))
            .args(["--component=sink.utils.counter", "--params=step=+0"]))?;
        let events = counts.lines().find_map(|line| line.trim().split_once(" Event message"));
        Ok(events.context("babeltrace2 counted no events")?.0.parse()?)
    }
}

impl Drop for Session {
    /// Not `Child::kill`, which would leave the daemon no time to end its consumer.
    fn drop(&mut self) {
        if let Ok(None) = self.daemon.try_wait() {
            // SAFETY: the child has not been waited for, so the id is still its own.
            unsafe { libc::kill(self.daemon.id().cast_signed(), libc::SIGTERM) };
            let _ = self.daemon.wait();
        }
    }
}
