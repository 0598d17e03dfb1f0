//! `rangekeeper incidents`.

use super::output::{self, Format, medium};
use super::read::{self, Logs};
use super::warn;
use crate::command::incident::{self, Choice, Spool};
use crate::command::render::{incidents, json};
use crate::command::select::Scope;
use crate::input::Input;
use crate::report::Report;
use anyhow::Result;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// Logs, bags or folders to read; - or none is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// How to write the incidents
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
    #[command(flatten)]
    choice: Choice,
    /// Give every span a line: also among many of one name, and just before and after
    #[arg(long)]
    expand: bool,
    #[command(flatten)]
    scope: Scope,
}

/// Returns the exit status.
pub fn main(arguments: &Arguments) -> Result<u8> {
    arguments.scope.check()?;
    let spool = Spool::default();
    let inputs = Input::each(&arguments.logs).map(|input| input?.rereadable());
    let logs = read::read(inputs, &arguments.scope, &|it| spool.add(it))?;
    read::then(logs, |logs| show(logs, &spool, arguments))
}

fn show(logs: &Logs, spool: &Spool, arguments: &Arguments) -> Result<()> {
    let report = Report::merged(&logs.log);
    let all = incident::explain(
        &logs.log,
        &report,
        spool,
        &arguments.choice,
        Some(&|take| logs.frames(take)),
    )?;
    let (text, caveats) = match arguments.format {
        Format::Table => {
            (incidents::render(&all, &report, arguments.expand, medium(None).columns), Vec::new())
        }
        Format::Json => (json::pretty(&all)?, incidents::caveats(&report)),
    };
    output::write(None, text.as_bytes())?;
    all.warnings.iter().chain(&caveats).for_each(warn);
    Ok(())
}
