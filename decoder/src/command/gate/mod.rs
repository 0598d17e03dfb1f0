//! Holds a log against a configuration. What the log cannot show is never taken for a pass.

mod age;
mod budget;
mod cadence;
mod chains;
mod hidden;
pub mod junit;
mod matching;
mod misses;
mod missing;
mod named;
mod open;
mod percentile;
mod period;
mod processes;
mod rate;
mod starts;
mod streaks;
pub mod suggest;
pub mod table;
mod verdict;
mod whole;

pub use matching::Limits;
pub use verdict::Verdict;
pub use whole::Unread;

use crate::decode::{Log, Reread};
use crate::report::{Grouping, Places, Report, Row};
use anyhow::Result;
use budget::Judge;
use matching::{Entry, Found};
use verdict::{Check, Outcome};

/// What `--allow` takes, besides the names of losses.
pub const ALLOWANCES: [&str; 6] = [
    MISSING,
    processes::MISSING_PROCESS,
    "undecided",
    open::OPEN,
    whole::PASSED_OVER,
    chains::INPUTS_LOST,
];
const MISSING: &str = "missing";

/// Each of the report's rows, with its entries.
type Matched<'a> = [(Row<'a>, Found<'a>)];

/// How a log was chosen and read, and what the user lets pass.
#[derive(Default)]
pub struct Circumstances<'a> {
    pub unread: Unread,
    pub allowed: &'a [String],
    /// The patterns of `--process`.
    pub processes: &'a [String],
}

/// Where there was no log to hold against anything.
pub fn without_log() -> Verdict {
    Verdict::new(vec![whole::unreadable()], &[])
}

/// Where there was nothing to hold a log against.
pub fn without_configuration() -> Verdict {
    let message = "The configuration could not be used. Standard error says why.";
    Verdict::new(vec![Check::new("configuration", Outcome::Failed, message)], &[])
}

/// The runs are merged, but those of each process that an entry names are kept apart. `replay` is called
/// only if an entry [needs windows](Limits::needs_windows). The log has been joined by the [limits' chains](Limits::chains).
pub fn evaluate(
    log: &Log,
    Limits { entries, settings, chains }: &Limits,
    circumstances: &Circumstances<'_>,
    replay: Reread<'_>,
) -> Result<Verdict> {
    let processes = processes::named(entries).into_iter().collect();
    let report = &Report::new(log, Grouping { processes, ..Grouping::default() }, false);
    let places = &Places::new(log, report);
    let recorded = &matching::recorded(report);
    let matched =
        Vec::from_iter(report.rows().map(|row| (row, matching::of_row(entries, row, recorded))));
    let names = named::group(&matched);

    let mut by_row = Vec::from_iter(matched.iter().map(|(row, found)| of_sides(*row, found)));
    let tolerated = streaks::check(&names, places, replay)?;
    let counted = names
        .iter()
        .map(|named| if settings.periods_by_count { named.starting() } else { Vec::new() });
    let cadences = cadence::of(&Vec::from_iter(counted), log, places, replay)?;
    for (((named, tolerate), runs), cadences) in
        names.iter().zip(tolerated).zip(starts::of(&names, log, places)).zip(cadences)
    {
        let longest = period::longest(&runs, &named.budget, settings.shutdown_ns);
        let longest =
            match settings.periods_by_count && period::lacks_only_times(&runs, longest.as_ref()) {
                true => rate::check(&cadences, &named.budget),
                false => longest,
            };
        let checks = [tolerate, longest, period::shortest(&runs, &named.budget)];
        let checks =
            checks.into_iter().flatten().map(|it| it.about(Some(&named.id()), named.entry));
        by_row[named.places[0]].extend(checks);
    }
    let mut checks = Vec::new();
    for ((row, found), own) in matched.iter().zip(by_row) {
        checks
            .extend(own.into_iter().chain(of_age(*row, found)).chain(of_percentiles(*row, found)));
    }
    checks.extend(chains::check(log, chains));
    checks.extend(missing::of_rows(&matched));
    checks.extend(hidden::check(log, report, places, entries, &matched, recorded));
    checks.extend(open::check(report, entries, recorded));
    checks.extend(missing::of_entries(log, report, entries, &matched));
    checks.extend(processes::check(log, entries, circumstances.processes));
    checks.extend(whole::check(report, circumstances.unread));
    Ok(Verdict::new(checks, circumstances.allowed))
}

/// `max` and `min`, where no miss is tolerated.
fn of_sides(row: Row<'_>, found: &Found<'_>) -> Vec<Check> {
    let mut checks = Vec::new();
    for entry in [found.for_budget, found.for_values].into_iter().flatten() {
        let budget = entry.budget.filter(|budget| budget.of_last.is_none());
        if let Some(judge) = budget.and_then(|budget| Judge::new(&[row], &budget)) {
            checks.extend(judge.sides().map(|check| check.about(Some(row.id()), entry)));
        }
    }
    checks
}

fn of_age(row: Row<'_>, found: &Found<'_>) -> Option<Check> {
    Some(age::check(row, &found.budget()?)?.about(Some(row.id()), found.for_budget?))
}

fn of_percentiles(row: Row<'_>, found: &Found<'_>) -> impl Iterator<Item = Check> {
    found.percentiles.iter().filter_map(move |(entry, limit)| {
        let all = row.durations().filter(|all| all.count > 0)?;
        Some(percentile::check(all, limit).about(Some(row.id()), entry))
    })
}
