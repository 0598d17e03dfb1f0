//! `rangekeeper incidents`.

use super::output::{self, Format, medium};
use super::{read, warn};
use crate::command::incident::{self, Choice, Spool};
use crate::command::render::{incidents, json};
use crate::command::select::Scope;
use crate::decode::Log;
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
    let logs = read::read(Input::each(&arguments.logs), &arguments.scope, &|it| spool.add(it))?;
    read::then(logs, |logs| show(&logs.log, &spool, arguments))
}

fn show(log: &Log, spool: &Spool, arguments: &Arguments) -> Result<()> {
    let report = Report::merged(log);
    let all = incident::explain(log, &report, spool, &arguments.choice)?;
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
