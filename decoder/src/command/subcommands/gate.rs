//! `rangekeeper gate`.

use super::output::{self, medium};
use super::{FAILED, UNUSABLE, explain, read, warn};
use crate::command::gate::{self, Circumstances, Limits, Unread, Verdict, junit, suggest, table};
use crate::command::render::{json, notes};
use crate::command::select::Scope;
use crate::command::{chain, config};
use crate::input::Input;
use crate::report::Health;
use crate::text;
use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Arguments {
    /// Logs, bags or folders to read; - or none is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The budgets and percentile limits, in TOML
    #[arg(short, long, value_name = "FILE", required_unless_present = "suggest")]
    config: Option<PathBuf>,
    /// Write a first configuration from a good run, instead of checking one
    #[arg(long, conflicts_with_all = ["config", "format", "junit", "allow", "all"])]
    suggest: bool,
    /// Also list the checks that passed
    #[arg(short, long)]
    all: bool,
    /// How to write the verdict
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Write the verdict, or the suggestion, to this file
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write the verdict to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Report these without failing: a loss by its name (lost_frames, no_end, ...), missing, missing_process or undecided
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = allowance)]
    allow: Vec<String>,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people
    Table,
    /// Every check, for programs
    Json,
    /// A test case for each check, for CI systems
    Junit,
}

/// Returns the exit status.
pub fn main(arguments: &Arguments) -> Result<u8> {
    arguments.scope.check()?;
    let Some(config) = &arguments.config else { return write_suggestion(arguments) };
    let (out, junit) = (arguments.out.as_deref(), arguments.junit.as_deref());
    ensure!(junit != Some(Path::new("-")), "for JUnit on standard output, use --format junit");
    let other = if out.is_some_and(|out| out != "-") { "--out" } else { "standard output" };
    ensure!(
        !junit.is_some_and(|junit| output::are_one(out, junit)),
        "--junit and {other} name the same file"
    );
    output::check(out, &[config]).and(output::check(junit, &[config]))?;

    // Also without a configuration or a log, so that no earlier verdict is left in the files.
    let (verdict, status) = match limits(config) {
        Err(error) => (gate::without_configuration(), explain(&error)),
        Ok(limits) => evaluate(&limits, arguments)
            .unwrap_or_else(|error| (gate::without_log(), explain(&error))),
    };
    if junit.is_some() {
        output::write(junit, &junit::render(&verdict)?)?;
    }
    let bytes = match arguments.format {
        Format::Table => table::render(&verdict, arguments.all, medium(out).columns).into_bytes(),
        Format::Json => json::pretty(&verdict)?.into_bytes(),
        Format::Junit => junit::render(&verdict)?,
    };
    output::write(out, &bytes)?;
    Ok(status.max(if verdict.passed { 0 } else { FAILED }))
}

fn limits(config: &Path) -> Result<Limits> {
    let (name, bytes) = (text::path(config), config::read(config)?);
    let limits = Limits::parse(&name, &bytes)?;
    if config::is_compiled(&bytes) {
        warn(format_args!(
            "{name} is compiled, so it has no percentile limits, `shutdown` or `periods_by_count`: give its TOML for those"
        ));
    }
    Ok(limits)
}

/// Also returns the exit status of the reading.
fn evaluate(limits: &Limits, arguments: &Arguments) -> Result<(Verdict, u8)> {
    let Arguments { logs, scope, allow, .. } = arguments;
    let reads_twice = limits.needs_windows();
    let inputs =
        Input::each(logs).map(|input| if reads_twice { input?.rereadable() } else { input });
    let Some(mut logs) = read::read(inputs, scope, &|_| Ok(()))? else {
        return Ok((gate::without_log(), UNUSABLE));
    };
    logs.log.chains =
        chain::join(&logs.log, &logs.stages, (&limits.chains, chain::Inputs::Any), &mut |_, _| {
            Ok(())
        })?;
    let unread = Unread { has_failed: logs.status != 0, files: logs.frameless_files };
    let circumstances = Circumstances { unread, allowed: allow, processes: scope.processes() };
    let verdict = gate::evaluate(&logs.log, limits, &circumstances, &|take| logs.replay(take))?;
    Ok((verdict, logs.status))
}

fn write_suggestion(Arguments { logs, scope, out, .. }: &Arguments) -> Result<u8> {
    let has_contents = |out: &&PathBuf| out.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    if let Some(out) = out.as_ref().filter(has_contents) {
        bail!("{}: this exists, and a suggestion replaces nothing", text::path(out));
    }
    let logs = read::read(Input::each(logs).map(|input| input?.rereadable()), scope, &|_| Ok(()))?;
    let Some(logs) = logs.filter(|logs| logs.status == 0) else { return Ok(UNUSABLE) };
    let (toml, warnings) = suggest::suggest(&logs.log, &|take| logs.replay(take))?;
    output::write(out.as_deref(), toml.as_bytes())?;
    warnings.into_iter().for_each(warn);
    Ok(0)
}

fn allowance(text: &str) -> Result<String, String> {
    let name = text.trim().to_lowercase().replace('-', "_");
    let others = gate::ALLOWANCES.into_iter().chain(notes::MISSING_PARTS).map(Into::into);
    let known: Vec<_> = Health::default().values().map(|(name, _)| name).chain(others).collect();
    let is_later = name.strip_prefix("counter_").is_some_and(|it| it.parse::<u16>().is_ok());
    if is_later || known.iter().any(|known| *known == name) {
        return Ok(name);
    }
    let nearest = text::nearest(&name, known.into_iter(), |known| known).unwrap_or_default();
    Err(format!("no loss has this name. The nearest is {nearest}"))
}
