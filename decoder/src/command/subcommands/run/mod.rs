//! `rangekeeper run`.

mod child;
mod destination;
mod reach;
mod watchdog;

use super::report::View;
use super::{explain, warn};
use crate::command::config;
use crate::decode::Log;
use crate::input::Input;
use crate::text;
use anyhow::{Context, Result};
use clap::Args;
use destination::Destination;
use reach::Reach;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const CATCH: &str = "RANGEKEEPER_CATCH";

#[derive(Args)]
pub struct Arguments {
    /// Supervise the program by this configuration, in TOML or compiled
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Keep the log, appended to this file (%p is the process id), or in this folder/
    #[arg(short, long, value_name = "LOG")]
    out: Option<PathBuf>,
    /// Leave NVTX_INJECTION64_PATH unset, and so record only code that was relinked
    #[arg(long)]
    relinked_only: bool,
    /// A program with NVTX annotations, relinked or not, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
    #[command(flatten)]
    view: View,
}

/// Returns the program's exit status, whatever becomes of the report.
pub fn main(Arguments { config, out, relinked_only, view, command }: Arguments) -> Result<u8> {
    view.check(None)?;
    let bytes = config.as_deref().map(config::load).transpose()?.map(|it| it.bytes);
    let compiled = bytes.as_deref().map(stored).transpose()?;
    let destination = Destination::new(out.as_deref())?;
    let (program, arguments) = command.split_first().context("no program to run")?;
    let name = text::path(Path::new(program));
    let reach = Reach::new(program, relinked_only)?;
    let mut command = watchdog::command_for(program);
    command.args(arguments).env("RANGEKEEPER_OUT", destination.template());
    command.envs(compiled.as_ref().map(|file| ("RANGEKEEPER_CONFIG", file.path())));
    command.envs(reach.variable());
    if std::env::var_os(CATCH).is_none_or(|value| value.is_empty()) {
        command.env(CATCH, "1");
    }
    let status = child::run(&mut command).with_context(|| format!("cannot run {name}"))?;
    if let Err(error) = report(&name, &destination, &view, reach, bytes.as_deref()) {
        explain(&error);
    }
    Ok(status)
}

/// The file lasts as long as the value, and its path is absolute.
fn stored(compiled: &[u8]) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::with_prefix("rangekeeper-").context("no temporary file")?;
    file.write_all(compiled).with_context(|| text::path(file.path()))?;
    Ok(file)
}

/// A target skips the entries of other processes, and so its log cannot show a slip in a process's name.
fn on_skipped(compiled: &[u8], log: &Log) -> Option<String> {
    let named = config::open(compiled).ok()?.entries().map(|entry| entry.process);
    let named = Vec::from_iter(named.filter(|process| !process.is_empty()));
    let mut present = log.runs.values().filter_map(|run| run.process());
    let first = text::printable(&text::from_bytes(present.clone().next()?));
    let is_unused = !named.is_empty() && !present.any(|process| named.contains(&process));
    is_unused.then(|| {
        format!("no entry with `process` is for \"{first}\", so all of those were skipped")
    })
}

fn report(
    program: &str,
    destination: &Destination,
    view: &View,
    reach: Reach,
    compiled: Option<&[u8]>,
) -> Result<()> {
    let files = destination.files()?;
    let grown = files.iter().filter(|file| file.grew());
    let inputs = grown.map(|file| Input::path(&file.path, file.offset()));
    if let Some(logs) = view.show(inputs, None)? {
        let has_incidents = logs.log.runs.values().any(|run| run.has_alarms);
        if destination.is_temporary() && has_incidents {
            warn("the log was temporary: keep it with --out LOG to see its incidents");
        }
        if let Some(note) = compiled.and_then(|compiled| on_skipped(compiled, &logs.log)) {
            warn(note);
        }
        if let Some(shortfall) = reach.shortfall() {
            warn(shortfall);
        }
        return Ok(());
    }
    if files.is_empty() {
        warn(format_args!("{program} wrote no log. {}", reach.cause_of_silence()));
    } else if files.iter().any(|file| file.is_new()) {
        warn(format_args!(
            "{program} began a log, but wrote no frame: it ended within its first 50 ms without \
             a normal exit (SIGKILL, _exit or exec)"
        ));
    } else if !files.iter().any(|file| file.grew()) {
        warn(format_args!(
            "{program} added nothing to the log. It ended within its first 50 ms without a \
             normal exit, or the log is at its size cap. Or else: {}",
            reach.cause_of_silence()
        ));
    }
    Ok(())
}
