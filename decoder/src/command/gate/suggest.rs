//! A first configuration, which the log that it is made from passes unless a warning says why not.

use super::percentile;
use crate::command::config::MOST_ENTRIES;
use crate::command::config::duration::spell;
use crate::command::render::toml::{self, quoted};
use crate::command::render::{labels, notes};
use crate::command::units;
use crate::report::{Durations, Kind, Name, OpenRange, Report, Row};
use anyhow::{Result, ensure};
use rangekeeper_core::limits::RULES;
use std::collections::BTreeMap;
use std::fmt::Write;

/// Each percentile's key, its thousandths, and the instances that it takes to be more than chance.
const PERCENTILES: [(&str, u16, u64); 2] = [("p50", 500, 20), ("p99", 990, 1000)];

const PREAMBLE: &str = "\
# `max` is twice the observed maximum, and a percentile's limit is a quarter above its figure, both
# rounded up. They describe one log, and not what your system needs: edit them.
";

/// Whether it is GPU work, its domain and its name. Rows that differ in nothing else share an entry.
type Key<'a> = (bool, &'a str, &'a str);

/// The TOML, and warnings.
pub fn suggest(report: &Report) -> Result<(String, Vec<String>)> {
    let mut warnings = notes::on_losses(report);
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    for row in report.rows().filter(|row| row.count() > 0) {
        let Some(durations) = row.durations() else { continue };
        let name = labels::in_full(row.id());
        match key(row) {
            Some(key) => entries.entry(key).or_default().push(durations),
            None => warnings.push(format!("{name} gets no entry: a configuration cannot name it.")),
        }
        if row.supervision().misses > Some(0) {
            warnings.push(format!("{name} missed the budget that it had in this log."));
        }
    }
    let entries = entries.into_iter().flat_map(|(key, rows)| {
        by_process(key, rows, &mut warnings)
            .into_iter()
            .map(move |(process, rows)| (key, process, rows))
    });
    let mut entries = Vec::from_iter(entries);
    let count = entries.len();
    ensure!(count > 0, "no range in this log has finished, so there is nothing to suggest");
    ensure!(
        count <= MOST_ENTRIES,
        "a file holds {MOST_ENTRIES} entries: choose a program with --process"
    );
    let is_overlong = |open: &&OpenRange| open.longest_ns.is_some_and(|it| open.age_ns / 2 > it);
    warnings.extend(report.open.iter().filter(is_overlong).map(|open| {
        let (name, age) = (labels::in_full(&open.id), units::nanos(open.age_ns));
        format!("{name} had been open for {age} when the log ended, which its `max` may not allow.")
    }));
    if count > RULES {
        let note =
            format!("`gate` takes all these entries, but a target only {RULES} with a `max`.");
        warnings.push(note);
    }
    let coverage = notes::coverage(&report.runs);
    let mut toml = format!("# Suggested by `rangekeeper gate` from {coverage}.\n{PREAMBLE}");
    // A kernel takes the first entry that names it, and a plain name may be an identifier in its symbol.
    entries.sort_by_key(|((is_gpu, _, name), ..)| (*is_gpu, *is_gpu && !name.starts_with("_Z")));
    for (key, process, rows) in entries {
        write_entry(&mut toml, key, process, &rows)?;
    }
    Ok((toml, warnings))
}

fn key(row: Row<'_>) -> Option<Key<'_>> {
    let [domain, name] = [&row.id().domain, row.logged_name()].map(toml::text);
    let name = name.filter(|name| !name.is_empty() && row.id().kind != Kind::Overflow);
    let is_gpu = row.id().kind.is_gpu_work();
    Some((is_gpu, if is_gpu { "" } else { domain? }, name?))
}

/// A name that is in several programs gets an entry for each, if a configuration can name them all.
fn by_process<'a>(
    (.., name): Key<'_>,
    rows: Vec<&'a Durations>,
    warnings: &mut Vec<String>,
) -> Vec<(Option<&'a str>, Vec<&'a Durations>)> {
    let mut programs = BTreeMap::<_, Vec<_>>::new();
    for (program, own) in rows.iter().flat_map(|row| &row.programs) {
        programs.entry(program.as_ref()).or_default().push(own);
    }
    if programs.len() < 2 {
        return vec![(None, rows)];
    }
    let named = |(program, rows): (&Option<&'a Name>, &Vec<_>)| {
        Some((Some(toml::process((*program)?)?), rows.clone()))
    };
    programs.iter().map(named).collect::<Option<_>>().unwrap_or_else(|| {
        warnings.push(format!(
            "{} has one entry for several programs, because a configuration cannot name them all. \
             Give each a label `process`.",
            quoted(name)
        ));
        vec![(None, programs.into_values().flatten().collect())]
    })
}

fn write_entry(
    toml: &mut String,
    key: Key<'_>,
    process: Option<&str>,
    rows: &[&Durations],
) -> std::fmt::Result {
    let (is_gpu, domain, name) = key;
    let greatest =
        |figure: &dyn Fn(&Durations) -> u64| rows.iter().map(|it| figure(it)).max().unwrap_or(0);
    let instances = rows.iter().map(|row| row.count).fold(0, u64::saturating_add);
    let table = if is_gpu { "gpu" } else { "range" };
    writeln!(toml, "\n[[{table}]]  # {}", units::counted(instances, "instance"))?;
    if let Some(process) = process {
        writeln!(toml, "process = {}", quoted(process))?;
    }
    if !is_gpu {
        writeln!(toml, "domain = {}", quoted(domain))?;
    }
    writeln!(toml, "name = {}", quoted(name))?;
    if name.contains(['*', '?']) || domain.contains(['*', '?']) {
        writeln!(toml, "exact = true")?;
    }
    let mut limit = |key, observed_ns: u64, more_ns| {
        let limit = spell(rounded_up(observed_ns.saturating_add(more_ns)));
        writeln!(toml, "{key} = \"{limit}\"  # was at most {}", units::nanos(observed_ns))
    };
    for (key, permille, least) in PERCENTILES {
        if rows.iter().all(|row| row.count >= least && row.percentile_samples > 0) {
            let observed_ns = greatest(&|row| percentile::bounds_ns(row, permille)[1]);
            limit(key, observed_ns, observed_ns / 4)?;
        }
    }
    let max_ns = greatest(&|row| row.max_ns.unwrap_or(0));
    limit("max", max_ns, max_ns)
}

/// To two significant digits, and never to zero.
fn rounded_up(nanos: u64) -> u64 {
    let step = 10_u64.pow(nanos.max(10).ilog10() - 1);
    nanos.max(1).div_ceil(step).saturating_mul(step)
}
