//! Entries that had nothing to judge.

use super::{Check, Entry, MISSING, Matched, Outcome};
use crate::command::render::notes;
use crate::decode::Log;
use crate::report::{Report, Unmatched};
use indexmap::IndexMap;
use std::collections::HashSet;

/// The rows with an entry whose name has no measured instance. A mark does not stand in for a range.
pub fn of_rows(matched: &Matched<'_>) -> Vec<Check> {
    let ids = Vec::from_iter(matched.iter().map(|(row, _)| row.logged_id()));
    let measured = ids.iter().zip(matched).filter(|(_, (row, _))| row.count() > 0);
    let measured: HashSet<_> =
        measured.map(|(id, _)| (id.whole_name(), id.kind.is_instant())).collect();
    let unmeasured = ids.iter().zip(matched).filter(|(id, _)| {
        ![false, id.kind.is_instant()].iter().any(|it| measured.contains(&(id.whole_name(), *it)))
    });
    let checks = unmeasured.filter_map(|(_, (row, found))| {
        let entry = found.for_budget.or(found.percentiles.first().map(|(entry, _)| *entry))?;
        let message = "It is in the log, but no instance of it was measured.";
        Some(Check::new(MISSING, Outcome::Failed, message).about(Some(row.id()), entry))
    });
    checks.collect()
}

/// The entries that reach no row, though their process has a run.
pub fn of_entries(
    log: &Log,
    report: &Report,
    entries: &[Entry],
    matched: &Matched<'_>,
) -> Vec<Check> {
    let used = matched.iter().flat_map(|(_, found)| &found.reached).map(|entry| &entry.subject);
    let used: HashSet<_> = used.collect();
    let mut by_process = IndexMap::<_, Vec<_>>::new();
    for entry in entries.iter().filter(|it| it.has_limits() && !used.contains(&it.subject)) {
        by_process.entry(&entry.subject.process).or_default().push(entry);
    }
    let mut checks = Vec::new();
    for (process, entries) in by_process {
        let runs = report.runs.iter().filter(|run| entries[0].is_for_part(&run.part));
        let runs = Vec::from_iter(runs.map(|run| &log.runs[&run.id.0]));
        if process.is_some() && runs.is_empty() {
            continue;
        }
        let wanted = entries.iter().map(|it| (it.subject.clone(), it.limits_durations()));
        let notes = Unmatched::of(&runs, wanted.collect());
        checks.extend(entries.iter().zip(&notes).map(|(entry, unmatched)| {
            Check::new(MISSING, Outcome::Failed, notes::on_unmatched(unmatched)).about(None, entry)
        }));
    }
    checks
}
