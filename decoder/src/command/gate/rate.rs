//! Holds the counts of windows against a period, where the log lacks the times between starts.

use super::cadence::Cadence;
use super::{Check, Outcome};
use crate::command::config::duration::spell;
use crate::command::units::{self, nanos};
use crate::report::Budget;

const COARSE: &str = "It was recorded without a period, so single starts were not timed.";

pub fn check(runs: &[Cadence<'_>], budget: &Budget) -> Option<Check> {
    let (period_ns, limit_ns) = (budget.period_ns?, budget.longest_gap_ns()?);
    let check = |outcome, message: String, limit_ns, observed_ns| {
        Some(Check::new("rate", outcome, format!("{message} {COARSE}")).with(limit_ns, observed_ns))
    };
    let emptiest =
        runs.iter().filter_map(|run| run.emptiest.first()).max_by_key(|it| it.least_gap_ns());
    let Some(emptiest) = emptiest else {
        return check(
            Outcome::Undecided,
            "It did not run through a whole window.".into(),
            limit_ns,
            None,
        );
    };
    if emptiest.least_gap_ns() > limit_ns {
        let (length, count) =
            (nanos(emptiest.window_ns), units::counted(emptiest.count, "instance"));
        let message = format!(
            "A window of {length} has {count}, so some two lay more than {} apart.",
            spell(limit_ns)
        );
        return check(Outcome::Failed, message, limit_ns, Some(emptiest.least_gap_ns()));
    }
    let mean_ns =
        runs.iter().map(|run| (run.inner.nanos / (run.inner.count + 1.0)) as u64).max()?;
    let most_ns = period_ns.saturating_add(period_ns / 4);
    let side = if mean_ns > most_ns { "more than" } else { "at most" };
    let message = format!(
        "It ran about every {}, which is {side} a quarter above its period of {}.",
        nanos(mean_ns),
        spell(period_ns)
    );
    check(Outcome::of(mean_ns <= most_ns), message, most_ns, Some(mean_ns))
}
