//! `rangekeeper diff`.

use super::output::{self, Format, medium};
use super::read::Logs;
use super::{FAILED, UNUSABLE, read, warn};
use crate::command::diff::nsight::{self, Listed};
use crate::command::diff::table::{self, Extent};
use crate::command::diff::{self, ChangeKind, Diff, Measured};
use crate::command::render::{chains, json, labels, notes};
use crate::command::select::{Patterns, Scope};
use crate::command::units;
use crate::decode::share_ids;
use crate::input::Input;
use crate::report::{Grouping, Identity, Report};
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
    /// The status is also 1 if a mean has grown by that much or a percentile has doubled, but it varies too much to tell
    #[arg(long)]
    fail_on_unclear: bool,
    /// List every row and every note, and not only what has changed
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
type Side = (Input, Option<Vec<Listed>>);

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
    resolve(&mut old, &new.1)?;
    resolve(&mut new, &old.1)?;
    let mut notes = Notes::default();
    let [old, new] = [old, new].map(|side| measure(side, has_nsight, arguments, &mut notes));
    let (old, new) = (old?, new?);
    let mut diff = Diff::new([old.0, new.0], *threshold);
    diff.notes_on_sides = notes.on_sides.len();
    diff.notes =
        [notes.on_sides, diff.changes.iter().filter_map(table::on_rate).collect(), notes.on_rows]
            .concat();
    let extent = match arguments {
        Arguments { all: true, .. } => Extent::All,
        Arguments { fail_on_unclear: true, .. } => Extent::Unclear,
        _ => Extent::Brief,
    };
    let text = match arguments.format {
        Format::Table => table::render(&diff, extent, medium(out.as_deref()).columns),
        Format::Json => json::pretty(&diff)?,
    };
    output::write(out.as_deref(), text.as_bytes())?;
    if !diff.has_compared() {
        warn("the two sides have no range in common, so nothing was compared");
    }
    let has_failed = !diff.has_compared()
        || diff.of(ChangeKind::Slower).next().is_some()
        || (arguments.fail_on_unclear && diff.maybe_slower().next().is_some());
    Ok(if has_failed { FAILED } else { 0 }.max(old.1).max(new.1))
}

enum Loaded {
    Nsight(Vec<Listed>),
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

fn resolve((name, side): &mut (String, Loaded), other: &Loaded) -> Result<()> {
    let Loaded::Nsight(rows) = side else { return Ok(()) };
    let others: Vec<Identity> = match other {
        Loaded::Nsight(rows) => rows.iter().map(|it| it.row.id.clone()).collect(),
        Loaded::Logs(logs) => {
            let mut report = report(logs, true);
            // As Nsight orders them.
            report.sort(|row| Some(row.durations()?.total_ns));
            report.ranges.into_iter().map(|row| row.id).collect()
        }
    };
    nsight::resolve(rows, &others).with_context(|| name.clone())
}

fn report(logs: &Logs, has_nsight: bool) -> Report {
    let mut report = Report::new(
        &logs.log,
        Grouping { merge_categories: has_nsight, ..Grouping::default() },
        false,
    );
    if has_nsight {
        report.gpu.clear();
        report.chains.clear();
    }
    report
}

#[derive(Default)]
struct Notes {
    on_sides: Vec<String>,
    on_rows: Vec<String>,
}

/// A side's rows, and the exit status of reading it.
fn measure(
    (name, side): (String, Loaded),
    has_nsight: bool,
    arguments: &Arguments,
    said: &mut Notes,
) -> Result<(Vec<Measured>, u8)> {
    let of_side = |note| format!("{name}: {note}");
    let logs = match side {
        Loaded::Logs(logs) => logs,
        Loaded::Nsight(rows) => {
            let [mut names, mut domains] = arguments.rows.filters();
            let rows = rows.into_iter().map(|it| it.row);
            let rows = rows
                .filter(|row| {
                    names.admits_row(&row.id, &[]) & domains.admits_domain(&row.id.domain)
                })
                .collect();
            said.on_sides.extend(names.unmatched().chain(domains.unmatched()).map(of_side));
            return Ok((rows, 0));
        }
    };
    let mut report = report(&logs, has_nsight);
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
    said.on_sides.extend(unmatched.chain(losses).chain(of_chains).chain(open).map(of_side));
    said.on_rows.extend(of_ranges.chain(of_gpu).map(of_side));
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
