//! The checks of a gate, and their outcomes.

use super::Entry;
use crate::command::config::duration::spell;
use crate::command::render::labels;
use crate::command::units::{self, ABSENT};
use crate::report::{Identity, Number, Subject};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    /// It is shown and does not fail the gate, mostly by `--allow`.
    Allowed,
    /// The log does not hold enough to tell.
    Undecided,
    Failed,
}

/// Its field names are those of the JSON format.
#[derive(Serialize)]
pub struct Verdict {
    pub passed: bool,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    /// A key of the configuration, `open`, `missing`, `missing_process`, `joined`, `completed`, `complete`, or the name of a loss.
    pub check: String,
    pub outcome: Outcome,
    /// Both are `None` in a check of the log itself. A chain is a `row`, and has no `entry`.
    pub row: Option<Identity>,
    pub entry: Option<Subject>,
    pub limit_ns: Option<u64>,
    pub observed_ns: Option<u64>,
    /// In place of those two, in a check of values.
    pub limit_value: Option<f64>,
    pub observed_value: Option<Number>,
    pub message: String,
}

impl Outcome {
    pub(super) fn of(holds: bool) -> Self {
        if holds { Self::Passed } else { Self::Failed }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Allowed => "allowed",
            Self::Undecided => "undecided",
            Self::Failed => "failed",
        }
    }
}

impl Check {
    pub(super) fn new(check: &str, outcome: Outcome, message: impl Into<String>) -> Self {
        let (row, entry, limit_ns, observed_ns, limit_value, observed_value) = Default::default();
        let (check, message) = (check.into(), message.into());
        Self {
            check,
            outcome,
            row,
            entry,
            limit_ns,
            observed_ns,
            limit_value,
            observed_value,
            message,
        }
    }

    pub(super) fn with(self, limit_ns: u64, observed_ns: Option<u64>) -> Self {
        Self { limit_ns: Some(limit_ns), observed_ns, ..self }
    }

    pub(super) fn about(self, row: Option<&Identity>, entry: &Entry) -> Self {
        Self { row: row.cloned(), entry: Some(entry.subject.clone()), ..self }
    }

    /// Its limit and what was observed, as text, if it has a limit.
    pub(super) fn figures(&self) -> Option<[String; 2]> {
        let limit = self.limit_ns.map(spell).or(self.limit_value.map(units::exact))?;
        let observed = self.observed_value.map(units::exact_number);
        Some([limit, observed.or(self.observed_ns.map(units::nanos)).unwrap_or(ABSENT.into())])
    }

    /// What was checked. It does not change with the result.
    pub fn title(&self) -> String {
        let subject = self.row.as_ref().map(labels::in_full);
        let subject = subject.or_else(|| self.entry.as_ref().map(labels::subject));
        format!("{}, {}", subject.as_deref().unwrap_or("the log"), self.check)
    }
}

impl Verdict {
    /// `allowed` has the names of checks, or `undecided` for all that are.
    pub(super) fn new(mut checks: Vec<Check>, allowed: &[String]) -> Self {
        for check in checks.iter_mut().filter(|check| check.outcome != Outcome::Passed) {
            let is_undecided = check.outcome == Outcome::Undecided;
            let name = if is_undecided { check.outcome.name() } else { &check.check };
            if allowed.iter().any(|allowed| allowed == name) {
                check.outcome = Outcome::Allowed;
            }
        }
        Self { passed: checks.iter().all(|check| check.outcome <= Outcome::Allowed), checks }
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.checks.iter().filter(|check| check.outcome == outcome).count()
    }
}
