//! Holds a log against a configuration. What the log cannot show is never taken for a pass.

mod budget;
mod hidden;
pub mod junit;
mod matching;
mod open;
mod percentile;
mod period;
mod streaks;
pub mod suggest;
pub mod table;
mod verdict;
mod whole;

pub use matching::Entry;
pub use verdict::Verdict;
pub use whole::Unread;

use crate::command::render::notes;
use crate::decode::{Log, Reread};
use crate::report::{self, Places, Report, Row};
use anyhow::Result;
use std::collections::HashSet;
use streaks::{ByWindows, Streaks};
use verdict::{Check, Outcome};

/// What `--allow` takes, besides the names of losses.
pub const ALLOWANCES: [&str; 4] = [MISSING, "undecided", open::OPEN, whole::PASSED_OVER];
const MISSING: &str = "missing";

/// Where there was no log to hold against anything.
pub fn without_log() -> Verdict {
    Verdict::new(vec![whole::unreadable()], &[])
}

/// Where there was nothing to hold a log against.
pub fn without_configuration() -> Verdict {
    let message = "The configuration could not be used. Standard error says why.";
    Verdict::new(vec![Check::new("configuration", Outcome::Failed, message)], &[])
}

/// `report` is that of `log`, merged. `replay` is called only if an entry [needs
/// windows](Entry::needs_windows).
pub fn evaluate(
    log: &Log,
    report: &Report,
    unread: Unread,
    entries: &[Entry],
    allowed: &[String],
    replay: Reread<'_>,
) -> Result<Verdict> {
    let matched: Vec<_> =
        report.rows().map(|row| (row, matching::find(entries, &row.logged_id()))).collect();
    let budgets = matched
        .iter()
        .map(|(row, found)| found.budget().filter(|it| budget::needs_windows(*row, it)));
    let mut streaks = Streaks::new(budgets);
    if streaks.is_wanted() {
        let places = Places::new(log, report);
        replay(&mut |window| {
            places.of(window).for_each(|(place, row)| streaks.add(place, &window.header, &row));
            Ok(())
        })?;
    }

    let (mut checks, mut used) = (Vec::new(), HashSet::new());
    for (place, (row, found)) in matched.iter().enumerate() {
        used.extend(found.reached.iter().map(|entry| &entry.subject));
        checks.extend(of_row(*row, found, streaks.outcome(place, row.count())));
    }
    checks.extend(hidden::check(log, report, entries, &matched));
    checks.extend(open::check(report, entries));
    let unused = entries.iter().filter(|it| it.has_limits() && !used.contains(&it.subject));
    checks.extend(of_unused(log, unused.collect()));
    checks.extend(whole::check(report, unread));
    Ok(Verdict::new(checks, allowed))
}

fn of_row(row: Row<'_>, found: &matching::Found<'_>, by_windows: ByWindows) -> Vec<Check> {
    let mut all = Vec::new();
    let mut add = |entry, checks: Vec<Check>| {
        all.extend(checks.into_iter().map(|check| check.about(Some(row.id()), entry)));
    };
    if row.count() == 0 {
        let message = "It is in the log, but no instance of it was measured.";
        if let Some(entry) = found.for_budget.or(found.percentiles.first().map(|(entry, _)| *entry))
        {
            add(entry, vec![Check::new(MISSING, Outcome::Failed, message)]);
        }
        return all;
    }
    if let Some((entry, budget)) = found.for_budget.zip(found.budget()) {
        add(entry, budget::check(row, &budget, by_windows));
        add(entry, Vec::from_iter(period::check(row.supervision(), row.count(), &budget)));
    }
    for (entry, limit) in &found.percentiles {
        add(entry, Vec::from_iter(row.durations().map(|all| percentile::check(all, limit))));
    }
    all
}

fn of_unused(log: &Log, entries: Vec<&Entry>) -> impl Iterator<Item = Check> {
    let unmatched =
        report::Unmatched::of(log, entries.iter().map(|it| it.subject.clone()).collect());
    entries.into_iter().zip(unmatched).map(|(entry, unmatched)| {
        Check::new(MISSING, Outcome::Failed, notes::on_unmatched(&unmatched)).about(None, entry)
    })
}
