//! Holds the age of a row's timestamps against `max_age`. Only the target can have measured it.

use super::Check;
use super::Outcome::{Failed, Passed, Undecided};
use crate::command::config::duration::spell;
use crate::command::units;
use crate::report::{Budget, Row};

const UNMEASURED: &str = "The target measures ages only for a name that has a `max_age`, of any length, \
    with this clock and unit. Record with one, from before the name first runs.";
const INCOMPLETE: &str = "Some instances had no usable timestamp, or passed the target unjudged in a \
    burst. Check the clock and the unit.";

pub fn check(row: Row<'_>, budget: &Budget) -> Option<Check> {
    let (limit_ns, found) = (budget.max_age_ns.filter(|_| row.count() > 0)?, row.supervision());
    let (dated, undated): (Vec<&Budget>, Vec<_>) =
        found.budgets.iter().partition(|it| it.max_age_ns.is_some());
    // By another clock or unit, an age is another figure.
    let is_comparable = !dated.is_empty() && dated.iter().all(|it| it.stamp == budget.stamp);
    let has_all =
        undated.is_empty() && found.is_accounted_for() && found.supervised_count == row.count();
    let oldest_ns = found.oldest_ns.filter(|_| is_comparable);
    let (oldest, limit) = (units::nanos(oldest_ns.unwrap_or(0)), spell(limit_ns));
    let (outcome, message) = if oldest_ns > Some(limit_ns) {
        let is_counted = has_all && dated.iter().all(|it| it.max_age_ns == Some(limit_ns));
        let stale = found.stale.filter(|_| is_counted).map_or("Some".into(), units::count);
        let all = units::count(row.count());
        (
            Failed,
            format!("{stale} of {all} had data older than {limit}. The oldest was {oldest} old."),
        )
    } else if !is_comparable || !has_all {
        (Undecided, UNMEASURED.into())
    } else if found.is_incomplete() {
        (Undecided, INCOMPLETE.into())
    } else {
        (Passed, format!("The oldest data was {oldest} old, within {limit}."))
    };
    Some(Check::new("max_age", outcome, message).with(limit_ns, oldest_ns))
}
