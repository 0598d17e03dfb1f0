//! `rangekeeper diff`.

use super::output::{self, Format, medium};
use super::read::Logs;
use super::{FAILED, UNUSABLE, read, warn};
use crate::command::diff::{self, ChangeKind, Diff, Measured, nsight, table};
use crate::command::render::{chains, json, labels, notes};
use crate::command::select::{Patterns, Scope};
use crate::command::units;
use crate::decode::share_ids;
use crate::input::Input;
use crate::report::{Grouping, Report};
use anyhow::{Context, Result, ensure};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A log, bag or folder, or the CSV of `nsys stats -r nvtx_sum`; - is standard input
    old: PathBuf,
    /// The same, to be compared with it
    new: PathBuf,
    /// The status is 1 if a range or a chain has become slower by more than this
    #[arg(short, long, value_name = "PERCENT", default_value = "5%", value_parser = percent)]
    threshold: f64,
    /// Also list the ranges that are the same
    #[arg(short, long)]
    all: bool,
    /// How to write the changes
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Write them to this file
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    rows: Patterns,
    #[command(flatten)]
    scope: Scope,
}

/// An input, and its rows if it is Nsight's.
type Side = (Input, Option<Vec<Measured>>);

/// Returns the exit status.
pub fn main(arguments: &Arguments) -> Result<u8> {
    let Arguments { old, new, threshold, out, .. } = arguments;
    arguments.scope.check()?;
    ensure!(old != "-" || new != "-", "only one side can be standard input");
    output::check(out.as_deref(), &[old, new])?;
    let open = |path| -> Result<Side> {
        let input = Input::named(path)?.rereadable()?;
        let rows = nsight::read(&input).with_context(|| input.name.clone())?;
        Ok((input, rows))
    };
    let (old, new) = (open(old)?, open(new)?);
    let has_nsight = old.1.is_some() || new.1.is_some();
    let (Some(mut old), Some(mut new)) = (load(old, arguments)?, load(new, arguments)?) else {
        return Ok(UNUSABLE);
    };
    let logs = [&mut old.1, &mut new.1].into_iter().filter_map(|side| match side {
        Loaded::Logs(logs) => Some(logs),
        Loaded::Nsight(_) => None,
    });
    share_ids(logs.flat_map(|logs| logs.log.runs.values_mut()));
    let mut notes = Vec::new();
    let [old, new] = [old, new].map(|side| measure(side, has_nsight, arguments, &mut notes));
    let (old, new) = (old?, new?);
    let mut diff = Diff::new([old.0, new.0], has_nsight, *threshold);
    diff.notes = notes.into_iter().chain(diff.changes.iter().filter_map(table::on_rate)).collect();
    let text = match arguments.format {
        Format::Table => table::render(&diff, arguments.all, medium(out.as_deref()).columns),
        Format::Json => json::pretty(&diff)?,
    };
    output::write(out.as_deref(), text.as_bytes())?;
    if !diff.has_compared() {
        warn("the two sides have no range in common, so nothing was compared");
    }
    let has_failed = !diff.has_compared() || diff.of(ChangeKind::Slower).next().is_some();
    Ok(if has_failed { FAILED } else { 0 }.max(old.1).max(new.1))
}

enum Loaded {
    Nsight(Vec<Measured>),
    Logs(Box<Logs>),
}

/// With the side's name. Nothing, if it has no run.
fn load((input, rows): Side, arguments: &Arguments) -> Result<Option<(String, Loaded)>> {
    let name = input.name.clone();
    let loaded = match rows {
        Some(rows) => Some(Loaded::Nsight(rows)),
        None => read::read([Ok(input)].into_iter(), &arguments.scope, &|_| Ok(()))?
            .map(|logs| Loaded::Logs(logs.into())),
    };
    Ok(loaded.map(|loaded| (name, loaded)))
}

/// A side's rows, and the exit status of reading it.
fn measure(
    (name, side): (String, Loaded),
    has_nsight: bool,
    arguments: &Arguments,
    said: &mut Vec<String>,
) -> Result<(Vec<Measured>, u8)> {
    let mut tell = |note| said.push(format!("{name}: {note}"));
    let logs = match side {
        Loaded::Logs(logs) => logs,
        Loaded::Nsight(mut rows) => {
            let [mut names, mut domains] = arguments.rows.filters();
            rows.retain(|row| {
                names.admits(&row.id.name, &[]) & domains.admits(&row.id.domain, &[])
            });
            names.unmatched().chain(domains.unmatched()).for_each(&mut tell);
            for row in rows.iter().filter(|row| row.id.name.bytes().contains(&b'\n')) {
                tell(format!("{} was read as one name of several lines.", labels::quoted(&row.id)));
            }
            return Ok((rows, 0));
        }
    };
    let mut report = Report::new(
        &logs.log,
        Grouping { merge_categories: has_nsight, ..Grouping::default() },
        false,
    );
    if has_nsight {
        report.gpu.clear();
        report.chains.clear();
    }
    let unmatched = arguments.rows.apply(&mut report).into_iter();
    let losses = notes::on_losses(&report);
    let open = (!report.open.is_empty()).then(|| {
        let ranges = units::counted(report.open.len() as u64, "range");
        format!("It ends with {ranges} open, which no figure here has. `report` says which.")
    });
    let of_ranges = report.ranges.iter().flat_map(notes::on_range);
    let of_gpu = report.gpu.iter().flat_map(notes::on_gpu_work);
    let of_chains = report.chains.iter().flat_map(|it| {
        let dropped =
            chains::on_dropped(it).map(|note| format!("{}: {note}", labels::in_full(&it.id)));
        chains::caveats(it).into_iter().chain(dropped)
    });
    let of_rows = of_ranges.chain(of_gpu).chain(of_chains);
    unmatched.chain(losses).chain(of_rows).chain(open).for_each(tell);
    let mut rows = diff::measure(&logs.log, &report, &|take| logs.replay(take))?;
    rows.extend(diff::measure_chains(&logs.log, &report, &logs.stages)?);
    Ok((rows, logs.status))
}

fn percent(text: &str) -> Result<f64, String> {
    let figure = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    match figure.filter(|figure| figure.is_finite() && *figure >= 0.0) {
        Some(figure) if figure > 0.0 && figure < 1.0 && !text.contains('%') => Err(format!(
            "this could be a share or a percentage. Write {figure}%, or what you mean in percent"
        )),
        figure => figure.ok_or("write a percentage, such as 5% or 2.5%".into()),
    }
}
