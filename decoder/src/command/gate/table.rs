//! A verdict for people. What did not pass comes last, where a job's output is read first.

use super::{Check, Outcome, Verdict};
use crate::command::render::grid::{self, Column, Grid, Line};
use crate::command::render::labels;
use crate::command::units;

const COLUMNS: [Column; 4] = [
    Column::new("check", 3),
    Column::new("limit", 1),
    Column::new("observed", 2),
    Column::new("outcome", 4),
];

/// The checks that passed are only counted, unless `shows_all`.
pub fn render(verdict: &Verdict, shows_all: bool, columns: Option<usize>) -> String {
    let columns = columns.unwrap_or(usize::MAX);
    let prose = |text: String| grid::indented(&text, columns, "", "    ");
    let shown = verdict.checks.iter().filter(|it| shows_all || it.outcome != Outcome::Passed);
    let lines: Vec<_> = shown.filter_map(line).collect();
    let grid = Grid { title: "Range", columns: &COLUMNS, lines }.render(columns);

    let mut others: Vec<_> =
        verdict.checks.iter().filter(|it| it.outcome != Outcome::Passed).collect();
    others.sort_by_key(|check| check.outcome);
    let reason = |it: &Check| prose(format!("{} {}: {}", word(it.outcome), it.title(), it.message));
    let reasons = (!others.is_empty()).then(|| others.into_iter().map(reason).collect());

    let outcomes = [Outcome::Failed, Outcome::Undecided, Outcome::Allowed, Outcome::Passed];
    let counts = outcomes.map(|outcome| (verdict.count(outcome) as u64, outcome.name()));
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let counts: Vec<_> =
        counts.map(|(count, name)| format!("{} {name}", units::count(count))).collect();
    let state = if verdict.passed { "passed" } else { "FAILED" };
    let summary = prose(format!("Gate {state}. Checks: {}.", counts.join(", ")));
    [grid, reasons, Some(summary)].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn word(outcome: Outcome) -> String {
    if outcome > Outcome::Allowed { outcome.name().to_uppercase() } else { outcome.name().into() }
}

fn line(check: &Check) -> Option<Line> {
    let [limit, observed] = check.figures()?;
    let cells = vec![check.check.clone(), limit, observed, word(check.outcome)];
    Some(Line { indent: 0, name: labels::path(check.row.as_ref()?), cells })
}
