//! A first configuration. It compiles, and is meant to pass other runs of the same build.

mod limits;
mod periods;
mod steady;

use crate::command::config::duration::spell;
use crate::command::config::{self, MOST_ENTRIES};
use crate::command::render::toml::{self, quoted};
use crate::command::render::{labels, notes};
use crate::command::units;
use crate::decode::{Log, Reread};
use crate::report::{Grouping, Kind, Name, Part, Places, Report, Row};
use anyhow::{Context, Result, ensure};
use limits::Limits;
use periods::Period;
use rangekeeper_core::limits::{DOMAINS, RULES};
use rangekeeper_core::model::fields::ID;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use steady::Observed;

const PREAMBLE: &str = "\
# These limits describe one log, with room for another run on a machine that is not real-time. They are
# not what your system needs: edit them.
";
const BY_COUNT: &str = "
# In a log that was recorded without this file, `gate` holds only the counts of windows against a period.
periods_by_count = true
";

/// Whether it is GPU work, its domain and its name. Rows that differ in nothing else share an entry.
type Key<'a> = (bool, &'a str, &'a str);

struct Entry<'a> {
    key: Key<'a>,
    process: Option<&'a str>,
    rows: usize,
    instances: u64,
    total_ns: u64,
    limits: Limits,
    period: Option<Period>,
}

/// The TOML, and warnings.
pub fn suggest(log: &Log, replay: Reread<'_>) -> Result<(String, Vec<String>)> {
    let names = log.runs.values().filter_map(|run| Some(Name::Known(run.process()?.into())));
    let names = BTreeSet::from_iter(names);
    let processes = BTreeMap::from_iter(
        names.iter().filter_map(|it| Some((Part::of_process(it), toml::process(it)?))),
    );
    let named = names.iter().filter(|name| toml::process(name).is_some() && log.runs.len() > 1);
    let report = Report::new(
        log,
        Grouping { processes: named.cloned().collect(), ..Grouping::default() },
        false,
    );
    let (places, mut warnings) = (Places::new(log, &report), warnings(&report));
    let observed = steady::observe(log, &report, &places, replay)?;
    let periods = periods::find(log, &report, &places, replay)?;
    ensure!(
        !observed.is_empty(),
        "no range in this log has finished, so there is nothing to suggest"
    );

    let mut by_key = BTreeMap::<_, Vec<_>>::new();
    for it in &observed {
        match key(it.row) {
            Some(key) => by_key.entry(key).or_default().push(it),
            None => warnings.push(format!(
                "{} gets no entry: a configuration cannot name it.",
                labels::in_full(it.row.id())
            )),
        }
    }
    let groups = by_key.into_iter().flat_map(|(key, rows)| {
        by_process(key, rows, &processes, &mut warnings).into_iter().map(move |group| (key, group))
    });
    let groups = Vec::from_iter(groups);
    // In a program that does everything once, nothing is a warm-up.
    let has_regular = groups.iter().flat_map(|(_, (_, rows))| rows).any(|it| it.is_regular);
    let (kept, rare): (Vec<_>, Vec<_>) = groups
        .into_iter()
        .partition(|(_, (_, rows))| !has_regular || rows.iter().any(|it| it.is_regular));
    let mut entries = Vec::from_iter(kept.into_iter().map(|(key, (process, rows))| Entry {
        key,
        process,
        rows: rows.len(),
        instances: rows.iter().map(|it| it.all.count).fold(0, u64::saturating_add),
        total_ns: rows.iter().map(|it| it.all.total_ns).fold(0, u64::saturating_add),
        limits: Limits::of(&rows),
        period: periods.get(&rows[0].place).filter(|_| rows.len() == 1).copied(),
    }));
    let past_limits = fit(&mut entries);
    ensure!(
        !entries.is_empty(),
        "no range in this log has an entry that a configuration could hold"
    );

    let mut toml = format!(
        "# Suggested by `rangekeeper gate` from {}.\n{PREAMBLE}",
        notes::coverage(&report.runs)
    );
    if !rare.is_empty() {
        writeln!(
            toml,
            "# Left out: {} that ran seldom, or only at the beginning.",
            units::counted(rare.len() as u64, "name")
        )?;
    }
    if past_limits > 0 {
        let names = units::counted(past_limits, "name");
        let note = format!(
            "A target holds {RULES} entries, so {names} with the least total time got no `max` or `period`."
        );
        writeln!(toml, "# {note}")?;
        warnings.push(note);
    }
    write_settings(&mut toml, &Vec::from_iter(entries.iter().filter_map(|it| it.period)))?;
    // A kernel takes the first entry that names it, and a plain name may be an identifier in its symbol.
    entries
        .sort_by_key(|it| (it.key.0, it.key.0 && !it.key.2.starts_with("_Z"), it.key, it.process));
    entries.iter().try_for_each(|entry| entry.write(&mut toml))?;
    config::of_bytes("the suggestion", toml.clone().into())
        .context("choose fewer programs with --process")?;
    Ok((toml, warnings))
}

fn warnings(report: &Report) -> Vec<String> {
    let missed =
        report.rows().filter(|row| row.durations().is_some() && row.supervision().misses > Some(0));
    let missed = missed.map(|row| {
        format!("{} missed the budget that it had in this log.", labels::in_full(row.id()))
    });
    let overlong = report.open.iter().filter(|open| steady::is_overlong(open)).map(|open| {
        let (name, age) = (labels::in_full(&open.id), units::nanos(open.age_ns));
        format!("{name} had been open for {age} when the log ended, so its duration gets no limit.")
    });
    notes::on_losses(report).into_iter().chain(missed).chain(overlong).collect()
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
    rows: Vec<&'a Observed<'a>>,
    processes: &BTreeMap<Part, &'a str>,
    warnings: &mut Vec<String>,
) -> Vec<(Option<&'a str>, Vec<&'a Observed<'a>>)> {
    let mut programs = BTreeMap::<_, Vec<_>>::new();
    for it in &rows {
        programs.entry(processes.get(&it.row.id().part).copied()).or_default().push(*it);
    }
    if programs.len() > 1 && programs.contains_key(&None) {
        warnings.push(format!(
            "{} has one entry for several programs, because a configuration cannot name them all. \
             Give each a label `process`.",
            quoted(name)
        ));
    } else if programs.len() > 1 {
        return programs.into_iter().collect();
    }
    vec![(None, rows)]
}

/// Keeps what a file and a target hold, for those with the most time. Returns how many have lost a budget.
fn fit(entries: &mut Vec<Entry<'_>>) -> u64 {
    // A name with an id takes a target's entry whatever its limits are.
    let has_id = |entry: &Entry<'_>| entry.key.2.as_bytes().contains(&ID);
    entries.sort_by_key(|entry| Reverse(entry.total_ns));
    let (mut taken, mut domains, mut lost) = (0, BTreeSet::from([""]), 0);
    entries.retain_mut(|entry| {
        let has_budget = entry.limits.max.is_some() || entry.period.is_some();
        if has_budget || has_id(entry) {
            if taken < RULES && (domains.len() <= DOMAINS || domains.contains(entry.key.1)) {
                taken += 1;
                domains.insert(entry.key.1);
                return has_budget || !entry.limits.percentiles.is_empty();
            }
            (entry.limits.max, entry.period, lost) = (None, None, lost + 1);
        }
        !has_id(entry) && !entry.limits.percentiles.is_empty()
    });
    entries.truncate(MOST_ENTRIES);
    lost
}

fn write_settings(toml: &mut String, periods: &[Period]) -> std::fmt::Result {
    *toml += if periods.is_empty() { "" } else { BY_COUNT };
    let startup_ns = periods.iter().filter_map(|it| it.startup_ns).max();
    let shutdown_ns = periods.iter().filter_map(|it| it.shutdown_ns).max();
    for (key, nanos) in [("startup", startup_ns), ("shutdown", shutdown_ns)] {
        nanos.map_or(Ok(()), |nanos| {
            writeln!(toml, "{key} = \"{}\"", spell(limits::rounded_up(nanos)))
        })?;
    }
    Ok(())
}

impl Entry<'_> {
    fn write(&self, toml: &mut String) -> std::fmt::Result {
        let (is_gpu, domain, name) = self.key;
        let table = if is_gpu { "gpu" } else { "range" };
        writeln!(toml, "\n[[{table}]]  # {}", units::counted(self.instances, "instance"))?;
        if let Some(process) = self.process {
            writeln!(toml, "process = {}", quoted(process))?;
        }
        if !is_gpu {
            writeln!(toml, "domain = {}", quoted(domain))?;
        }
        writeln!(toml, "name = {}", quoted(name))?;
        if name.contains(['*', '?']) || domain.contains(['*', '?']) {
            writeln!(toml, "exact = true")?;
        }
        if self.rows > 1 {
            writeln!(
                toml,
                "# It holds {} rows, such as categories, to the limits of the slowest.",
                self.rows
            )?;
        }
        for it in self.limits.percentiles.iter().chain(&self.limits.max) {
            writeln!(
                toml,
                "{} = \"{}\"  # was at most {}",
                it.key,
                spell(it.limit_ns),
                units::nanos(it.observed_ns)
            )?;
        }
        if let Some([first, later]) = self.limits.warm_up_ns.map(|both| both.map(units::nanos)) {
            writeln!(
                toml,
                "# No `max`: its warm-up took up to {first}, and later instances {later}."
            )?;
            let guard = if self.period.is_some() {
                "The tolerance has room for the warm-up, so a shorter hang"
            } else {
                "So one slow instance"
            };
            writeln!(toml, "# {guard} passes. Give the warm-up a name of its own to get a `max`.")?;
        }
        if let Some(Period { period_ns, tolerance_ns, burst, .. }) = self.period {
            writeln!(
                toml,
                "period = \"{}\"\ntolerance = \"{}\"",
                spell(period_ns),
                spell(tolerance_ns)
            )?;
            if let Some((size, plain_ns)) = burst {
                let plain = spell(plain_ns);
                writeln!(
                    toml,
                    "# For all that this log shows, it may run in bursts of {size}. If not, make that \"{plain}\"."
                )?;
            }
        }
        Ok(())
    }
}
