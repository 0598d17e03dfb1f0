//! `rangekeeper export`.

use super::read::{self, Logs};
use super::{output, warn};
use crate::command::export::Format;
use crate::command::incident::Spool;
use crate::command::select::{Patterns, Scope, Selection, Sort};
use crate::command::source::Source;
use crate::decode::Reread;
use crate::input::{Frame, Input};
use crate::report::Report;
use anyhow::{Result, ensure};
use clap::Args;
use std::path::PathBuf;

// `--to` names the format here, so the end of the span has only its other name.
#[derive(Args)]
#[command(mut_arg("to", |end| end.long("until").alias(None)))]
pub struct Arguments {
    /// Logs, bags or folders to read; - or none is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The format to write
    #[arg(short = 't', long = "to", value_enum, value_name = "FORMAT")]
    format: Format,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    rows: Patterns,
    #[command(flatten)]
    scope: Scope,
}

/// Returns the exit status.
pub fn main(arguments: &Arguments) -> Result<u8> {
    arguments.scope.check()?;
    let is_terminal = output::medium(Some(&arguments.out)).is_terminal;
    let is_folded = arguments.format == Format::Folded;
    ensure!(!is_terminal || is_folded, "an export is not text: name a file, or pipe it on");
    output::check(Some(&arguments.out), &[])?;
    let inputs =
        Input::each(&arguments.logs).map(|it| if is_folded { it } else { it?.rereadable() });
    let spool = Spool::default();
    let observe = |frame: &Frame<'_>| {
        if arguments.format.has_incidents() { spool.add(frame) } else { Ok(()) }
    };
    let logs = read::read(inputs, &arguments.scope, &observe)?;
    read::then(logs, |logs| export(logs, &spool, arguments))
}

fn export(logs: &Logs, incidents: &Spool, arguments: &Arguments) -> Result<()> {
    let Arguments { format, out, rows, .. } = arguments;
    let mut report = Report::merged(&logs.log);
    let selection = Selection { rows: rows.clone(), sort: Sort::Name };
    selection.apply(&mut report).into_iter().for_each(warn);
    let replay: Reread<'_> = &|take| logs.replay(take);
    let source = Source { log: &logs.log, report: &report, incidents, rows, replay };
    let warnings = output::stream(out, |out| format.export(&source, &logs.stages, out))?;
    warnings.into_iter().for_each(warn);
    Ok(())
}
