//! `rangekeeper incidents`.

use super::report::medium;
use super::{explain, warn};
use crate::decode::Log;
use crate::incident::{self, Choice, Spool};
use crate::input::Input;
use crate::render::{incidents, json};
use crate::report::{Grouping, Report};
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// Logs to read; - or none is standard input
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people
    Table,
    /// Every span, for programs
    Json,
}

/// Returns the exit status. One unusable log does not keep the others from being read.
pub fn main(arguments: &Arguments) -> Result<u8> {
    let (mut log, mut spool, mut status) = (Log::default(), Spool::default(), 0);
    for input in Input::each(&arguments.logs) {
        if let Err(error) = input.and_then(|input| log.read_with(input, |frame| spool.add(frame))) {
            status = explain(&error);
        }
    }
    if log.runs.is_empty() {
        return Ok(status);
    }
    let report = Report::new(&log, Grouping { split_runs: false, merge_categories: false }, false);
    let all = incident::explain(&log, &report, &mut spool, &arguments.choice)?;
    let (text, doubts) = match arguments.format {
        Format::Table => {
            (incidents::render(&all, &report, arguments.expand, medium(None).columns), Vec::new())
        }
        Format::Json => {
            (json::finish(&serde_json::to_string_pretty(&all)?), incidents::doubts(&report))
        }
    };
    io::stdout().write_all(text.as_bytes()).context("standard output")?;
    all.warnings.iter().chain(&doubts).for_each(warn);
    Ok(status)
}
