//! Reads the logs that a command was given, with a progress bar on a terminal.

use super::{UNUSABLE, explain, warn};
use crate::command::chain;
use crate::command::parallel::{self, Observe};
use crate::command::select::Scope;
use crate::decode::{Log, Replay, TakeWindow};
use crate::input::{Input, Reading, Take};
use crate::limits::PastLimit;
use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::time::Duration;

/// A bar that is gone before it can be read only flickers.
const QUIET_START: Duration = Duration::from_millis(300);

pub struct Logs {
    /// The chosen runs.
    pub log: Log,
    /// The instances of their chains' stages, for a command that needs more than `log.chains`.
    pub stages: chain::Spool,
    inputs: Vec<Input>,
    /// One unusable log does not keep the others from being read, but shows in the exit status.
    pub status: u8,
    /// The files of folders and archives that had no frame.
    pub frameless_files: u64,
}

/// Nothing, if no input had a run. What was wrong with each has been said.
pub fn read(
    named: impl Iterator<Item = Result<Input>>,
    scope: &Scope,
    observe: Observe<'_>,
) -> Result<Option<Logs>> {
    let (mut inputs, mut status) = (Vec::new(), 0);
    for input in named {
        match input {
            Ok(input) => inputs.push(input),
            Err(error) => status = explain(&error),
        }
    }
    let parts: Vec<_> = inputs.iter().flat_map(Input::parts).collect();
    let progress = progress("reading", &inputs)?;
    let stages = chain::Spool::default();
    let observe: Observe<'_> = &|frame| stages.add(frame).and_then(|()| observe(frame));
    let (mut log, results) =
        parallel::decode(&parts, scope.span(), scope.jobs(), &progress, observe)?;
    drop(progress);

    let (mut results, mut frameless_files) = (results.into_iter(), 0);
    for input in &inputs {
        match input.conclude(results.by_ref()) {
            Err(error) if error.is::<PastLimit>() => return Err(error),
            Err(error) => status = explain(&error),
            Ok(reading) => {
                log.damage += reading.damage;
                frameless_files += reading.frameless.count();
                status = status.max(warn_of_skipped(&reading));
            }
        }
    }
    if log.runs.is_empty() {
        return Ok(None);
    }
    scope.apply(&mut log).into_iter().for_each(warn);
    log.chains = chain::join(
        &log,
        &stages,
        (&chain::logged(&log), chain::Inputs::Configured),
        &mut |_, _| Ok(()),
    )?;
    Ok(Some(Logs { log, stages, inputs, status, frameless_files }))
}

/// The exit status of a command that works on what was read.
pub fn then(logs: Option<Logs>, work: impl FnOnce(&Logs) -> Result<()>) -> Result<u8> {
    logs.map_or(Ok(UNUSABLE), |logs| work(&logs).map(|()| logs.status))
}

impl Logs {
    /// Reads them again, for each of their windows. A stream must be [rereadable](Input::rereadable).
    pub fn replay(&self, take: TakeWindow<'_>) -> Result<()> {
        let mut replay = Replay::new(&self.log);
        self.frames(&mut |frame| replay.add(frame, take))?;
        if !replay.finish(take)? {
            bail!("a log was deleted or rewritten while it was being read: copy it, and try again");
        }
        Ok(())
    }

    /// The same for each frame, repeated ones too.
    pub fn frames(&self, take: Take<'_>) -> Result<()> {
        let (progress, mut failure) = (progress("reading again", &self.inputs)?, None);
        for part in self.inputs.iter().flat_map(Input::parts) {
            // What is wrong with the part itself has been said, or else costs frames.
            let _ = part.read(&progress, &mut |frame| {
                failure = take(frame).err();
                if failure.is_some() { bail!("stopped") } else { Ok(()) }
            });
            failure.take().map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

/// Names the files of a folder or an archive that gave nothing, and returns the exit status.
pub fn warn_of_skipped(reading: &Reading) -> u8 {
    match &reading.frameless.passed_over {
        Some((1, first)) => warn(format_args!("passed over {first}")),
        Some((count, first)) => warn(format_args!("passed over {count} files, the first {first}")),
        None => {}
    }
    reading.failures.iter().map(explain).max().unwrap_or(0)
}

/// The bar goes when the result is dropped.
fn progress(what: &'static str, inputs: &[Input]) -> Result<impl Fn(u64) + Sync + use<>> {
    let length = inputs.iter().map(|input| input.length).sum();
    let style = ProgressStyle::with_template(match length {
        Some(_) => "{prefix} {wide_bar} {bytes} of {total_bytes}, {eta} left",
        None => "{prefix} {spinner} {bytes}",
    })?;
    let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden());
    let bar = bar.with_style(style).with_prefix(what).with_finish(ProgressFinish::AndClear);
    Ok(move |bytes| {
        if bar.is_hidden() && bar.elapsed() > QUIET_START {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(bytes);
    })
}
