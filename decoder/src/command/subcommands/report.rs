//! `rangekeeper report`.

use super::output::{self, medium};
use super::read::{self, Logs};
use super::{UNUSABLE, warn};
use crate::command::hint::{self, Sightings};
use crate::command::html;
use crate::command::incident::Spool;
use crate::command::render::{self, NsysReport};
use crate::command::select::{Scope, Selection, Sort};
use crate::command::source::Source;
use crate::decode::Reread;
use crate::input::{Frame, Input};
use crate::report::{GroupKey, Grouping, Report, tree};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Arguments {
    /// Logs, bags or folders to read; - or none is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    view: View,
}

/// What to show, and how.
#[derive(Args)]
pub struct View {
    /// How to write the report
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Which report of Nsight Systems nsys-csv stands in for [default: nvtx_sum]
    #[arg(long, value_enum, value_name = "REPORT")]
    nsys_report: Option<NsysReport>,
    /// Show each range under the one that it ran in, in place of the table of ranges
    #[arg(long)]
    tree: bool,
    /// Show kernels with all their template arguments and parameters
    #[arg(long)]
    full_names: bool,
    /// Merge only runs that are alike in these: run, process (the executable), label:KEY
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    group_by: Vec<GroupKey>,
    /// Report each run apart: short for --group-by run
    #[arg(long)]
    split: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// For people
    Table,
    /// One page with plots and incidents, which needs no network
    Html,
    /// Every figure, for programs
    Json,
    /// A line for each row
    Csv,
    /// The columns of `nsys stats -f csv`
    NsysCsv,
}

/// Returns the exit status.
pub fn main(Arguments { logs, view, out }: Arguments) -> Result<u8> {
    view.check(out.as_deref())?;
    Ok(view.show(Input::each(&logs), out.as_deref())?.map_or(UNUSABLE, |logs| logs.status))
}

impl View {
    pub fn check(&self, out: Option<&Path>) -> Result<()> {
        self.scope.check()?;
        if self.format == Format::NsysCsv {
            let is_merged = !self.split && self.group_by.is_empty();
            ensure!(is_merged, "nsys-csv has no column for a run or a group: use csv");
            ensure!(self.selection.sort == Sort::Total, "nsys-csv is always sorted by total");
        } else {
            ensure!(self.nsys_report.is_none(), "--nsys-report needs --format nsys-csv");
        }
        let has_calls = matches!(self.format, Format::Table | Format::Json);
        ensure!(has_calls || !self.tree, "--tree is for the table. JSON always has `calls`");
        let floods = self.format == Format::Html && medium(out).is_terminal;
        ensure!(!floods, "a page is megabytes of HTML: send it to a file, with --out or >");
        output::check(out, &[])
    }

    /// Writes the report to `out`, or else to standard output, if the inputs have any run.
    pub fn show(
        &self,
        inputs: impl Iterator<Item = Result<Input>>,
        out: Option<&Path>,
    ) -> Result<Option<Logs>> {
        let format = match self.format {
            Format::Html => return self.show_page(inputs, out),
            Format::Table => render::Format::Table,
            Format::Json => render::Format::Json,
            Format::Csv => render::Format::Csv,
            Format::NsysCsv => render::Format::NsysCsv,
        };
        let has_hint = self.format == Format::Table && self.selection.rows.is_empty();
        let sightings = has_hint.then(Sightings::default);
        let observe = |frame: &Frame<'_>| {
            sightings.iter().for_each(|it| it.add(frame));
            Ok(())
        };
        let Some(logs) = read::read(inputs, &self.scope, &observe)? else { return Ok(None) };
        let ((mut report, unmatched), nsys) =
            (self.report(&logs), self.nsys_report.unwrap_or_default());
        report.tree = self.tree.then(|| tree::paths(&report.calls));
        let mut bytes = format.render(&report, nsys, medium(out))?;
        if let Some(hint) = sightings.and_then(|it| hint::chain(&logs.log, it, medium(out).columns))
        {
            bytes.extend(format!("\n{hint}").into_bytes());
        }
        output::write(out, &bytes)?;
        unmatched.into_iter().chain(format.warnings(&report, nsys)).for_each(warn);
        Ok(Some(logs))
    }

    fn show_page(
        &self,
        inputs: impl Iterator<Item = Result<Input>>,
        out: Option<&Path>,
    ) -> Result<Option<Logs>> {
        let (spool, inputs) = (Spool::default(), inputs.map(|input| input?.rereadable()));
        let Some(logs) = read::read(inputs, &self.scope, &|frame| spool.add(frame))? else {
            return Ok(None);
        };
        let (report, unmatched) = self.report(&logs);
        let (log, rows) = (&logs.log, &self.selection.rows);
        let replay: Reread<'_> = &|take| logs.replay(take);
        let source = Source { log, report: &report, incidents: &spool, rows, replay };
        let data = html::data(&source, Some(&|take| logs.frames(take)))?;
        output::write(out, html::page(&data).as_bytes())?;
        unmatched.into_iter().for_each(warn);
        Ok(Some(logs))
    }

    /// With a warning for each filter that matched nothing.
    fn report(&self, logs: &Logs) -> (Report, Vec<String>) {
        let is_nsys = self.format == Format::NsysCsv;
        let keys = self.group_by.iter().cloned().chain(self.split.then_some(GroupKey::Run));
        let grouping =
            Grouping { keys: keys.collect(), merge_categories: is_nsys, ..Grouping::default() };
        let mut report = Report::new(&logs.log, grouping, self.full_names || is_nsys);
        let unmatched = self.selection.apply(&mut report);
        (report, unmatched)
    }
}
