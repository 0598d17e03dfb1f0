//! Holds the lines and branches that no test ran against the reasons in cert/coverage.toml.

mod count;
mod rules;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Evidence, percent};
use crate::cert::site::markdown::{escape, source_link, table};
use crate::cert::trace::Trace;
use crate::cert::trace::source::File;
pub use count::{Counts, count};
use rules::Rule;

/// The share of all lines that must have run, whatever reasons the others have.
const LEAST_PERCENT: usize = 96;

/// What is missing, by file and line.
pub type Gaps = BTreeMap<(String, usize), String>;

pub struct Exception {
    pub file: String,
    pub function: String,
    /// A part of the line. Without it, the reason holds for all of the function.
    pub code: String,
    pub reason: String,
    /// Only a race gets there. A run in which it does leaves the reason standing.
    pub is_race: bool,
}

pub fn exceptions() -> Result<Vec<Exception>> {
    let text = fs::read_to_string(crate::root().join("cert/coverage.toml"))?;
    let files: BTreeMap<String, BTreeMap<String, String>> =
        toml::from_str(&text).context("cert/coverage.toml")?;
    let mut all = Vec::new();
    for (file, reasons) in files {
        all.extend(reasons.into_iter().map(|(place, reason)| {
            let (function, code) = place.split_once(": ").unwrap_or((&place, ""));
            let (file, is_race) = (file.clone(), reason.starts_with("A race: "));
            Exception { file, function: function.into(), code: code.into(), reason, is_race }
        }));
    }
    Ok(all)
}

impl Counts {
    pub fn gaps(&self) -> Gaps {
        let mut gaps = Gaps::new();
        for ((file, line, column, value), _) in self.branches.iter().filter(|(_, ran)| !**ran) {
            let gap = gaps.entry((file.clone(), *line)).or_default();
            *gap = format!("{gap} Never {value} at column {column}.").trim().into();
        }
        let unrun = self.lines.iter().filter(|(_, ran)| !**ran);
        gaps.extend(unrun.map(|(place, _)| (place.clone(), "Never run.".into())));
        gaps
    }
}

fn code_at(file: &File, line: usize) -> &str {
    file.text.lines().nth(line - 1).unwrap_or_default().trim()
}

impl Exception {
    fn covers(&self, file: &File, line: usize) -> bool {
        self.file == file.path
            && file.function_at(line).is_some_and(|it| it.name == self.function)
            && code_at(file, line).contains(&self.code)
            && !self.reason.is_empty()
    }
}

pub fn judge(trace: &Trace, counts: &Counts, exceptions: &[Exception]) -> Result<Evidence> {
    let (mut explained, mut unexplained, mut used) = (vec![], vec![], BTreeSet::new());
    let mut by_rule = BTreeMap::<Rule, usize>::new();
    for ((path, line), gap) in counts.gaps() {
        let file = trace.scope().find(|file| file.path == path).context("an unknown file")?;
        if let Some(rule) = Rule::of(trace, counts, file, line) {
            *by_rule.entry(rule).or_default() += 1;
            continue;
        }
        let (place, code) = (source_link(&path, line), escape(code_at(file, line)));
        match exceptions.iter().position(|it| it.covers(file, line)) {
            Some(index) => {
                used.insert(index);
                explained.push([place, code, gap, exceptions[index].reason.clone()]);
            }
            None => unexplained.push([place, code, gap]),
        }
    }
    let has_a_line = |it: &Exception| {
        trace.scope().any(|file| (1..=file.text.lines().count()).any(|line| it.covers(file, line)))
    };
    let stale = exceptions.iter().enumerate();
    let stale = stale.filter(|(index, it)| !(used.contains(index) || it.is_race && has_a_line(it)));
    let stale = Vec::from_iter(stale.map(|(_, it)| [escape(&it.file), escape(&it.function)]));
    let is_measured = |file: &File| counts.lines.keys().any(|(path, _)| *path == file.path);
    let absent = trace.scope().filter(|file| !file.functions.is_empty() && !is_measured(file));
    let absent = Vec::from_iter(absent.map(|file| &file.path));
    let (lines, branches) = (counts.lines.len(), counts.branches.len());
    let lines_run = counts.lines.values().filter(|ran| **ran).count();
    let branches_run = counts.branches.values().filter(|ran| **ran).count();
    let faults = unexplained.len() + stale.len() + counts.failed_tests;
    let unmeasured = absent.iter().map(|path| [source_link(path, 1)]);
    Ok(Evidence {
        is_met: lines > 0
            && 100 * lines_run >= LEAST_PERCENT * lines
            && branches > 0
            && faults == 0,
        finding: format!(
            "{} of {lines} lines and {} of {branches} branches; {} places under a rule, {} explained, {} unexplained; \
             {} stale reasons; {} tests failed; {} files not measured",
            percent(lines_run, lines),
            percent(branches_run, branches),
            by_rule.values().sum::<usize>(),
            explained.len(),
            unexplained.len(),
            stale.len(),
            counts.failed_tests,
            absent.len(),
        ),
        figures: json!({
            "lines": lines,
            "lines_run": lines_run,
            "branches": branches,
            "branches_run": branches_run,
            "under_a_rule": by_rule.values().sum::<usize>(),
            "explained": explained.len(),
            "unexplained": unexplained.len(),
            "stale_reasons": stale.len(),
            "failed_tests": counts.failed_tests,
            "files_not_measured": absent,
        }),
        details: [
            METHOD.into(),
            super::instrument::left_out(&count::SKIPPED),
            table(&["Unexplained", "Code", "Gap"], unexplained),
            table(
                &["Rule", "Places"],
                by_rule.iter().map(|(it, n)| [it.reason().into(), n.to_string()]),
            ),
            table(&["Explained", "Code", "Gap", "Reason"], explained),
            table(&["A reason that matches nothing", "Function"], stale),
            table(&["Not measured: it has no code on this target"], unmeasured),
        ]
        .concat(),
    })
}

const METHOD: &str = "Counted by LLVM on an instrumented build, over the [Rust tests](logs/coverage-core.txt) \
    and the [C tests](logs/coverage-c.txt). A branch is one outcome of a condition in `if`, `while`, \
    `let else`, a match guard, `&&` or `||`. The arms of a `match` count only as lines, and an early \
    return by `?` not at all. Instances of a generic function count as one. The reasons are in \
    [coverage.toml](cert/coverage.toml).\n\n";
