//! Holds the times between a row's starts against `period` and `tolerance`.

use super::Check;
use super::Outcome::{Failed, Passed, Undecided};
use crate::command::config::duration::spell;
use crate::command::units;
use crate::report::{Budget, Supervision};

const UNMEASURED: &str = "The target measures the times between starts only for a row that has a \
    period, of any length. Record with one.";
const UNJUDGED: &str =
    "The log lacks some of the times between its starts: set its budget before it runs.";
const INCOMPLETE: &str =
    "Tallies or a new budget left some of the times between its starts unknown.";
const OVERDUE: &str = "It was overdue when the log ended, for a time that is not known.";

/// `count` is all of the row's instances.
pub fn check(found: &Supervision, count: u64, budget: &Budget) -> Option<Check> {
    let (limit, longest_ns) =
        (budget.longest_gap_ns()?, found.periods.map(|periods| periods.max_ns));
    let recorded: Option<Vec<_>> = found.budgets.iter().map(Budget::longest_gap_ns).collect();
    let least_recorded = recorded.and_then(|all| all.into_iter().min());
    let gap = |nanos| format!("The longest time between two starts was {}", units::nanos(nanos));
    let (allowed, silence_ns) = (spell(limit), found.gaps.last_silence_ns);
    let (outcome, message) = match (longest_ns, least_recorded) {
        (Some(longest), _) if longest > limit => {
            (Failed, format!("{}, past {allowed}.", gap(longest)))
        }
        // The target raises no alarm for a gap that a looser period allows.
        _ if silence_ns > limit => {
            let silence = units::nanos(silence_ns);
            (Failed, format!("It did not finish in the last {silence} of a run, past {allowed}."))
        }
        // Where the target has raised the alarm, the gap's length may be unknown.
        (_, Some(recorded)) if recorded >= limit && found.late.max(found.missing) > Some(0) => {
            (Failed, format!("The target found it overdue by a limit of {}.", spell(recorded)))
        }
        (_, None) => (Undecided, UNMEASURED.into()),
        _ if found.supervised_count < count => (Undecided, UNMEASURED.into()),
        _ if found.is_incomplete() => (Undecided, INCOMPLETE.into()),
        _ if found.gaps.lacks_periods => (Undecided, UNJUDGED.into()),
        _ if found.missing > found.late => (Undecided, OVERDUE.into()),
        (None, _) => (Undecided, "It did not start twice in one run.".into()),
        (Some(longest), _) => (Passed, format!("{}, within {allowed}.", gap(longest))),
    };
    Some(Check::new("period", outcome, message).with(limit, longest_ns))
}
