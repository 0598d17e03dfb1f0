//! Holds the times between a name's starts against `period`, `tolerance` and `min_period`.

use super::Check;
use super::Outcome::{self, Failed, Passed, Undecided};
use super::starts::Starts;
use crate::command::config::duration::spell;
use crate::command::units::{SECOND, nanos};
use crate::report::Budget;

const UNMEASURED: &str = "The target measures the times between starts only for a name that has a \
    period, of any length. Record with one, or set periods_by_count = true for a coarser check.";
const UNJUDGED: &str =
    "The log lacks some of the times between its starts: set its budget before it runs.";
const INCOMPLETE: &str = "A burst, a switch of recording or a clock step left some of the times \
    between its starts unknown.";
const OVERDUE: &str = "It was overdue for a time that is not known.";
const ONCE: &str = "It did not start twice in one run.";

/// `runs` are those in which the name started.
pub fn longest(runs: &[Starts], budget: &Budget, shutdown_ns: Option<u64>) -> Option<Check> {
    let limit_ns = budget.longest_gap_ns()?;
    let shutdown_ns = shutdown_ns.unwrap_or(limit_ns.saturating_mul(2).max(SECOND));
    let check = |outcome: Outcome, message: String, observed_ns| {
        Some(Check::new("period", outcome, message).with(limit_ns, observed_ns))
    };
    let longest_ns = with_periods(runs).map(|run| run.periods.max_ns).max();
    let gap = |gap_ns| format!("The longest time between two starts was {}", nanos(gap_ns));
    let limit = spell(limit_ns);

    let (orderly, stopped): (Vec<_>, Vec<_>) = runs
        .iter()
        .filter(|run| run.last_gap_ns > limit_ns)
        .partition(|run| run.ends_in_order && run.last_gap_ns <= shutdown_ns);
    let stopped = stopped.into_iter().max_by_key(|run| run.last_gap_ns);
    if let Some(run) = stopped.filter(|run| Some(run.last_gap_ns) > longest_ns) {
        let mut message = format!(
            "It did not start in the last {} of a run, past {limit}",
            nanos(run.last_gap_ns)
        );
        if run.ends_in_order {
            message += &format!(" and past the {} that `shutdown` allows", spell(shutdown_ns));
        }
        return check(Failed, message + ".", Some(run.last_gap_ns));
    }
    if let Some(gap_ns) = longest_ns.filter(|gap_ns| *gap_ns > limit_ns) {
        return check(Failed, format!("{}, past {limit}.", gap(gap_ns)), longest_ns);
    }
    // Where the target has raised the alarm, the gap's length may be unknown.
    let alarmed = runs.iter().filter(|run| run.found.late.max(run.missing_before()) > 0);
    let recorded = alarmed.filter_map(|run| recorded(run, Budget::longest_gap_ns).min()).max();
    if let Some(recorded_ns) = recorded.filter(|recorded_ns| *recorded_ns >= limit_ns) {
        let message = match doubt(runs) {
            None => "Its first start came later than the target's `startup` allowed.".into(),
            Some(_) => format!("The target found it overdue by a limit of {}.", spell(recorded_ns)),
        };
        return check(Failed, message, None);
    }
    let is_unexplained = runs.iter().any(|run| run.missing_before() > run.found.late);
    match (doubt(runs).or(is_unexplained.then_some(OVERDUE)), longest_ns) {
        (None, Some(gap_ns)) => {
            let end = orderly.iter().map(|run| run.last_gap_ns).max().map(|gap_ns| {
                format!(" It stopped {} before an orderly end, within `shutdown`.", nanos(gap_ns))
            });
            let message = format!("{}, within {limit}.{}", gap(gap_ns), end.unwrap_or_default());
            check(Passed, message, longest_ns)
        }
        (doubt, _) => check(Undecided, doubt.unwrap_or(ONCE).into(), longest_ns),
    }
}

/// Whether `check` is undecided for no other reason than that some runs were recorded without a period.
pub fn lacks_only_times(runs: &[Starts], check: Option<&Check>) -> bool {
    let is_sound =
        |run: &Starts| run.budgets.is_empty() || doubt(std::slice::from_ref(run)).is_none();
    check.is_some_and(|check| check.outcome == Undecided)
        && doubt(runs) == Some(UNMEASURED)
        && runs.iter().all(is_sound)
}

pub fn shortest(runs: &[Starts], budget: &Budget) -> Option<Check> {
    let (limit_ns, shortest_ns) =
        (budget.min_period_ns?, with_periods(runs).map(|run| run.periods.min_ns).min());
    let gap = |gap_ns, side| {
        format!(
            "The shortest time between two starts was {}, {side} {}.",
            nanos(gap_ns),
            spell(limit_ns)
        )
    };
    let alarmed = runs.iter().filter(|run| run.found.early > 0);
    let recorded = alarmed.filter_map(|run| recorded(run, |it| it.min_period_ns).max()).min();
    let (outcome, message) = match (shortest_ns, recorded, doubt(runs)) {
        (Some(gap_ns), ..) if gap_ns < limit_ns => (Failed, gap(gap_ns, "below")),
        (_, Some(recorded_ns), _) if recorded_ns <= limit_ns => {
            let message =
                format!("The target found it early by a limit of {}.", spell(recorded_ns));
            return Some(Check::new("min_period", Failed, message).with(limit_ns, None));
        }
        (None, ..) if runs.iter().all(|run| run.count < 2) => (Passed, ONCE.into()),
        (Some(gap_ns), _, None) => (Passed, gap(gap_ns, "no less than")),
        (.., doubt) => (Undecided, doubt.unwrap_or(UNJUDGED).into()),
    };
    Some(Check::new("min_period", outcome, message).with(limit_ns, shortest_ns))
}

fn with_periods(runs: &[Starts]) -> impl Iterator<Item = &Starts> {
    runs.iter().filter(|run| run.periods.count > 0)
}

/// One limit of each budget that the target had.
fn recorded(run: &Starts, limit: fn(&Budget) -> Option<u64>) -> impl Iterator<Item = u64> {
    run.budgets.iter().filter_map(move |budget| limit(&Budget::new(budget)))
}

/// Why the log may lack some of the times between starts.
fn doubt(runs: &[Starts]) -> Option<&'static str> {
    let any = |test: fn(&Starts) -> bool| runs.iter().any(test);
    if any(|run| run.budgets.is_empty()) {
        Some(UNMEASURED)
    } else if any(|run| run.found.incomplete > 0) {
        Some(INCOMPLETE)
    } else {
        any(|run| run.measured < run.count || run.lacks_periods).then_some(UNJUDGED)
    }
}
