//! The ranges that are open when a log ends. One that hangs has no duration, and may have no row.

use super::matching::Recorded;
use super::{Check, Entry, Outcome, budget, matching};
use crate::command::config::duration::spell;
use crate::command::units;
use crate::report::{Identity, OpenRange, Part, Report};

pub const OPEN: &str = "open";

pub fn check(report: &Report, entries: &[Entry], recorded: &Recorded<'_>) -> Vec<Check> {
    let overdue = report.runs.iter().flat_map(|run| {
        report.open_in(run).iter().filter_map(|open| of_range(open, &run.part, entries, recorded))
    });
    let unlisted = report.open_unlisted();
    let message =
        format!("It ends with {} that it does not list.", units::counted(unlisted, "open range"));
    overdue.chain((unlisted > 0).then(|| Check::new(OPEN, Outcome::Undecided, message))).collect()
}

fn of_range(
    open: &OpenRange,
    part: &Part,
    entries: &[Entry],
    recorded: &Recorded<'_>,
) -> Option<Check> {
    let found =
        matching::find(entries, &Identity { part: part.clone(), ..open.id.clone() }, recorded);
    let stall = found.for_budget.zip(found.budget().as_ref().and_then(budget::stall_ns));
    let (entry, limit_ns, outcome, advice) = match stall {
        Some((entry, limit_ns)) => (entry, limit_ns, Outcome::Failed, ""),
        // A percentile allows some long instances, but none that never ends.
        None => {
            let (entry, last) =
                found.percentiles.last().filter(|_| Some(open.age_ns) > open.longest_ns)?;
            let advice = " None that finished took as long: give it a `max`.";
            (*entry, last.limit_ns, Outcome::Undecided, advice)
        }
    };
    let (age, limit) = (units::nanos(open.age_ns), spell(limit_ns));
    let message =
        format!("It was still open when the log ended, after {age}, past {limit}.{advice}");
    let check = Check::new(OPEN, outcome, message).with(limit_ns, Some(open.age_ns));
    (open.age_ns > limit_ns).then(|| check.about(Some(&open.id), entry))
}
