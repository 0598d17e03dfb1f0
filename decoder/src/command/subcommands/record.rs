//! `rangekeeper record`: appends the frames that come by UDP to a log.

use super::warn;
use crate::command::udp::{Listener, listening_address};
use crate::command::units;
use crate::input::Input;
use crate::text;
use anyhow::{Context, Result, ensure};
use clap::Args;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// After the signal to stop, what has already come is still taken, for this long at most.
const DRAIN_TIME: Duration = Duration::from_secs(1);
/// The summary counts no more runs than this.
const COUNTED_RUNS: usize = 1_000_000;

#[derive(Args)]
pub struct Arguments {
    /// The log to append to; - is standard output
    #[arg(value_name = "LOG")]
    log: PathBuf,
    /// Where to listen. A port alone is on loopback; 0.0.0.0:PORT takes frames from any host
    #[arg(short, long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7654", value_parser = listening_address)]
    listen: SocketAddr,
}

pub fn main(Arguments { log, listen }: &Arguments) -> Result<()> {
    let mut listener = Listener::bind(*listen)?;
    let name = if log == "-" { "standard output".into() } else { text::path(log) };
    let mut file = open(log).with_context(|| name.clone())?;
    // Only now: opening a FIFO waits for its reader, and a handler would make that wait endless.
    let is_stopped = super::signals::flag_on(&[SIGINT, SIGTERM, SIGHUP])?;
    warn(format_args!("listening on udp://{}; Ctrl-C stops", listener.address()?));

    let (mut frames, mut runs, mut stopped_at) = (0, HashSet::new(), None);
    loop {
        let has_come = listener.receive(&mut |frame| {
            frames += 1;
            runs.extend((runs.len() < COUNTED_RUNS).then_some(frame.header.run));
            if log != "-" && is_gone(&file, log) {
                file = begin_anew(log).with_context(|| name.clone())?;
                warn(format_args!("{name} was moved or deleted, and is begun anew"));
            }
            // One write each, so that other processes can append to the same log.
            file.write_all(frame.bytes).with_context(|| name.clone())
        })?;
        if is_stopped.load(Ordering::Relaxed)
            && (!has_come || stopped_at.get_or_insert_with(Instant::now).elapsed() > DRAIN_TIME)
        {
            break;
        }
    }
    let (frames, runs) =
        (units::counted(frames, "frame"), units::counted(runs.len() as u64, "run"));
    warn(format_args!("appended {frames} of {runs} to {name}"));
    if listener.strays > 0 {
        let strays = units::counted(listener.strays, "datagram");
        warn(format_args!("left out {strays} without a whole frame"));
    }
    Ok(())
}

/// Whether the path no longer leads to this regular file, as after a rotation or a clean-up.
fn is_gone(file: &File, path: &Path) -> bool {
    let id = |it: Metadata| (it.dev(), it.ino());
    let is_elsewhere = |own| match path.metadata() {
        Ok(now) => id(now) != own,
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    file.metadata().ok().filter(Metadata::is_file).map(id).is_some_and(is_elsewhere)
}

/// Its folder may have gone with it.
fn begin_anew(path: &Path) -> Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    open(path)
}

fn open(path: &Path) -> Result<File> {
    if path == "-" {
        ensure!(!io::stdout().is_terminal(), "frames are not text: name a log, or pipe them on");
        return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
    }
    ensure!(
        !path.is_file() || Input::is_plain_log(path)?,
        "this is not a plain Rangekeeper log, so nothing is appended to it"
    );
    Ok(File::options().append(true).create(true).open(path)?)
}
