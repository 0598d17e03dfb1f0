//! Budgets that nothing in the log was held against, which is most often a slip in a name.

use super::{Identity, Kind, Name, Part, Presence, Rule, RunId, RunSummary, Subject, absent_runs};
use crate::decode::{self, Log};
use crate::text;
use indexmap::IndexMap;
use rangekeeper_core::rules::pattern;
use rangekeeper_core::rules::symbol::identifiers;
use serde::Serialize;
use std::collections::BTreeSet;

/// Pairs of bytes that the searches for nearest names may compare, in all: some seconds' work.
const EFFORT: usize = 1 << 29;

#[derive(Serialize)]
pub struct Unmatched {
    #[serde(flatten)]
    pub part: Part,
    #[serde(flatten)]
    pub subject: Subject,
    pub nearest: Option<Nearest>,
    /// If other runs did use the budget, those that did not.
    pub absent_runs: Vec<RunId>,
}

#[derive(Serialize)]
pub struct Nearest {
    pub domain: Name,
    /// As a configuration would have it: of a kernel, an identifier in its symbol.
    pub name: String,
    /// The budget does name it, so it had another, or no instance that could be judged.
    pub matches: bool,
}

/// Processes often share a configuration, so a budget that any of the runs used is among these only
/// if it has a period, and [runs that lack it](absent_runs).
pub(super) fn find(log: &Log, summaries: &[RunSummary]) -> Vec<Unmatched> {
    let mut parts = IndexMap::<_, Vec<_>>::new();
    for (summary, run) in summaries.iter().zip(log.runs.values()) {
        parts.entry(&summary.part).or_default().push((summary, run));
    }
    let (mut all, mut effort) = (Vec::new(), Some(EFFORT));
    for (part, runs) in parts {
        let (used, unused): (Vec<_>, _) = uses(&runs).into_iter().partition(|it| it.1.is_used);
        let runs = Vec::from_iter(runs.into_iter().map(|(_, run)| run));
        all.extend(explain(unused.into_iter().map(|it| it.0).collect(), part, &runs, &mut effort));
        let lacking = used.into_iter().map(|(subject, uses)| {
            let absent_runs = absent_runs(&uses.with_period);
            Unmatched { part: part.clone(), subject, nearest: None, absent_runs }
        });
        all.extend(lacking.filter(|it| !it.absent_runs.is_empty()));
    }
    all
}

impl Unmatched {
    /// For budgets that the log was not recorded with.
    pub fn of(log: &Log, subjects: Vec<Subject>) -> Vec<Self> {
        explain(subjects, &Part::default(), &Vec::from_iter(log.runs.values()), &mut Some(EFFORT))
    }
}

fn explain(
    subjects: Vec<Subject>,
    part: &Part,
    runs: &[&decode::Run],
    effort: &mut Option<usize>,
) -> Vec<Unmatched> {
    let seen = if subjects.is_empty() { BTreeSet::new() } else { names_seen(runs) };
    let seen_bytes: usize = seen.iter().map(|(.., name)| name.len() + 1).sum();
    let explained = subjects.into_iter().map(|subject| {
        let work = seen_bytes.saturating_mul(subject.name.bytes().len() + 1);
        *effort = effort.and_then(|left| left.checked_sub(work));
        let nearest = effort.and_then(|_| nearest(&subject, &seen));
        Unmatched { part: part.clone(), subject, nearest, absent_runs: Vec::new() }
    });
    explained.collect()
}

#[derive(Default)]
struct Uses<'a> {
    is_used: bool,
    /// The runs in which the budget had a period.
    with_period: Vec<Presence<'a>>,
}

fn uses<'a>(runs: &[(&'a RunSummary, &decode::Run)]) -> IndexMap<Subject, Uses<'a>> {
    let mut budgets = IndexMap::<_, Uses<'_>>::new();
    for &(summary, run) in runs {
        let used: BTreeSet<_> = run.rows.iter().map(|(_, row)| row.rule).collect();
        for rule in run.rules.values().filter(|rule| rule.budget.has_limits()) {
            let Rule { subject, budget } = Rule::of_run(run, rule);
            let uses = budgets.entry(subject).or_default();
            let has_range = used.contains(&rule.id);
            uses.is_used |= has_range;
            if let Some(longest_gap_ns) = budget.and_then(|it| it.longest_gap_ns()) {
                uses.with_period.push(Presence { run: summary, has_range, longest_gap_ns });
            }
        }
    }
    budgets.retain(|subject, _| matches!(subject.name, Name::Known(_)));
    budgets
}

/// Whether it is GPU work, its domain, and a name by which a budget could ask for it.
type Seen = (bool, Name, String);

fn names_seen(runs: &[&decode::Run]) -> BTreeSet<Seen> {
    let mut seen = BTreeSet::new();
    for run in runs {
        for row in run.rows.iter().filter_map(|(row, _)| Identity::new(run, row)) {
            let Name::Known(name) = &row.name else { continue };
            let mut names = Vec::new();
            match row.kind {
                Kind::Overflow | Kind::Trigger => {}
                Kind::Kernel if name.starts_with(b"_Z") => names.extend(identifiers(name)),
                _ => names.push(name),
            }
            let entry = |name| (row.kind.is_gpu_work(), row.domain.clone(), text::from_bytes(name));
            seen.extend(names.into_iter().map(entry));
        }
    }
    seen
}

fn nearest(subject: &Subject, seen: &BTreeSet<Seen>) -> Option<Nearest> {
    let wanted = subject.name.text();
    let is_in_domain =
        |(_, domain, _): &Seen| subject.domain.as_ref().is_none_or(|it| it == domain);
    let is_named = |(.., name): &Seen| match subject.pattern {
        true => pattern::matches(wanted.as_bytes(), name.as_bytes()),
        false => *name == wanted,
    };
    let mut candidates: Vec<_> =
        seen.iter().filter(|(is_gpu, ..)| *is_gpu == subject.gpu).collect();
    candidates.sort_by_key(|seen| !is_in_domain(seen));
    // A kernel is often written as it reads in the source, where the last name is its own.
    let unqualified = wanted.split(['<', '(']).next().and_then(|it| it.rsplit("::").next());
    let stem = unqualified.filter(|_| subject.gpu).unwrap_or(&wanted).trim_matches('*');
    let named = candidates.iter().copied().find(|seen| is_named(seen));
    let best = named.or_else(|| text::nearest(stem, candidates.into_iter(), |seen| &seen.2))?;
    let matches = is_named(best) && is_in_domain(best);
    Some(Nearest { domain: best.1.clone(), name: best.2.clone(), matches })
}
