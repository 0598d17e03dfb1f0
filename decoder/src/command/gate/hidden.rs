//! What merged rows hide from an entry: a run without its range, and names that have been folded.

use super::matching::Recorded;
use super::{Check, Entry, MISSING, Matched, Outcome, misses};
use crate::command::render::{labels, notes};
use crate::decode::Log;
use crate::report::{Places, Presence, Report, Row, RunSummary, Subject, absent_runs};
use std::collections::HashSet;

/// A run, and the places of the rows that came in it.
type RunRows<'a> = (&'a RunSummary, Vec<usize>);

pub fn check(
    log: &Log,
    report: &Report,
    places: &Places,
    entries: &[Entry],
    matched: &Matched<'_>,
    recorded: &Recorded<'_>,
) -> Vec<Check> {
    let rows_of = |id: u64| {
        let rows = log.runs[&id].rows.iter();
        let came = rows.filter(|(_, row)| row.timing().is_some() || row.values().is_some());
        came.filter_map(|(row, _)| places.of_row(id, row)).collect()
    };
    let runs = Vec::from_iter(report.runs.iter().map(|run| (run, rows_of(run.id.0))));
    let mut checks = Vec::new();
    for entry in entries.iter().filter(|entry| entry.has_limits()) {
        checks.extend(absent(entry, &runs, matched));
        checks.extend(folded(entry, &runs, matched, recorded));
    }
    checks
}

fn absent(entry: &Entry, runs: &[RunRows<'_>], matched: &Matched<'_>) -> Option<Check> {
    let longest_gap_ns = entry.budget?.longest_gap_ns()?;
    let runs = runs.iter().filter(|run| entry.is_for_part(&run.0.part));
    let runs = runs.map(|run| (run.0, has(run, entry, matched)));
    let runs =
        Vec::from_iter(runs.map(|(run, has_range)| Presence { run, has_range, longest_gap_ns }));
    let message = notes::on_absent(&entry.subject, &absent_runs(&runs))?;
    Some(Check::new(MISSING, Outcome::Failed, message).about(None, entry))
}

/// The target folds no name that one of its own budgets matches, nor one that has a row.
/// But a name with `#` folds before a pattern does, and may so hide names from that one's percentiles.
fn folded(
    entry: &Entry,
    runs: &[RunRows<'_>],
    matched: &Matched<'_>,
    recorded: &Recorded<'_>,
) -> Vec<Check> {
    let as_logged = Subject { process: None, ..entry.subject.clone() };
    let may_have_folded = |run: &&RunRows<'_>| {
        let mut rules = run.0.configuration.iter().flat_map(|it| &it.rules);
        !rules.any(|rule| rule.subject == as_logged)
            && (entry.subject.pattern || !has(run, entry, matched))
    };
    let places: HashSet<_> = runs.iter().filter(may_have_folded).flat_map(|run| &run.1).collect();
    let is_taken = |row: &Row<'_>| {
        entry.subject.pattern
            && !entry.percentiles.is_empty()
            && recorded.contains(&(&row.id().name, false))
    };
    let ambiguous = matched.iter().enumerate().filter(|(place, (row, found))| {
        (places.contains(place) || is_taken(row))
            && !found.reaches(entry)
            && entry.may_be_folded_into(row.id(), recorded.contains(&(&row.id().name, true)))
            && !is_kept_by_all(entry, *row)
    });
    let check = |(_, (row, _)): (_, &(Row<'_>, _))| {
        let advice = if is_taken(row) {
            "a name with `#` in place of that pattern"
        } else {
            if entry.subject.value { "that entry" } else { "a `max` for that entry" }
        };
        let message = format!(
            "Names have been folded into this row, which may hold instances for {}. Record with \
             {advice}, and they stay apart.",
            labels::subject(&entry.subject)
        );
        Check::new("folded", Outcome::Undecided, message).about(Some(row.id()), entry)
    };
    ambiguous.map(check).collect()
}

fn has((_, places): &RunRows<'_>, entry: &Entry, matched: &Matched<'_>) -> bool {
    places.iter().any(|place| matched[*place].1.reaches(entry))
}

/// Whether the entry holds, whichever of the row's instances are meant.
fn is_kept_by_all(entry: &Entry, row: Row<'_>) -> bool {
    let budget = entry.budget.map(|it| it.limits()).unwrap_or_default();
    let max_ns = row.durations().and_then(|all| all.max_ns);
    !budget.limits_starts()
        && !budget.limits_age()
        && *misses::bounds(&row.figures(), &budget).end() == 0
        && entry.percentiles.iter().all(|it| max_ns <= Some(it.limit_ns))
}
