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
    pub kind: Kind,
    /// It limits durations, and this is a mark or a counter; or values, and this is a range.
    pub is_wrong_kind: bool,
}

/// What a budget names, and whether it limits durations.
pub type Wanted = (Subject, bool);

/// Processes often share a configuration, so a budget that any of the runs used is among these only
/// if it has a period, and [runs that lack it](absent_runs).
pub(super) fn find(log: &Log, summaries: &[RunSummary]) -> Vec<Unmatched> {
    let mut parts = IndexMap::<_, Vec<_>>::new();
    for (summary, run) in summaries.iter().zip(log.runs.values()) {
        parts.entry(&summary.part).or_default().push((summary, run));
    }
    let (mut all, mut effort) = (Vec::new(), Some(EFFORT));
    for (part, runs) in parts {
        let (used, unused): (Vec<_>, _) = uses(&runs).into_iter().partition(|it| it.1.is_used());
        let runs = Vec::from_iter(runs.into_iter().map(|(_, run)| run));
        let unused = unused.into_iter().map(|(subject, uses)| (subject, uses.limits_durations));
        all.extend(explain(unused.collect(), part, &runs, &mut effort));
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
    pub fn of(runs: &[&decode::Run], subjects: Vec<Wanted>) -> Vec<Self> {
        explain(subjects, &Part::default(), runs, &mut Some(EFFORT))
    }

    pub fn is_of_wrong_kind(&self) -> bool {
        self.nearest.as_ref().is_some_and(|it| it.matches && it.is_wrong_kind)
    }
}

fn explain(
    subjects: Vec<Wanted>,
    part: &Part,
    runs: &[&decode::Run],
    effort: &mut Option<usize>,
) -> Vec<Unmatched> {
    let seen = if subjects.is_empty() { BTreeSet::new() } else { names_seen(runs) };
    let seen_bytes: usize = seen.iter().map(|(_, name, _)| name.len() + 1).sum();
    let explained = subjects.into_iter().map(|(subject, limits_durations)| {
        let work = seen_bytes.saturating_mul(subject.name.bytes().len() + 1);
        *effort = effort.and_then(|left| left.checked_sub(work));
        let nearest = effort.and_then(|_| nearest(&subject, limits_durations, &seen));
        Unmatched { part: part.clone(), subject, nearest, absent_runs: Vec::new() }
    });
    explained.collect()
}

#[derive(Default)]
struct Uses<'a> {
    limits_durations: bool,
    has_row: bool,
    has_timed_row: bool,
    /// The runs in which the budget had a period.
    with_period: Vec<Presence<'a>>,
}

impl Uses<'_> {
    fn is_used(&self) -> bool {
        if self.limits_durations { self.has_timed_row } else { self.has_row }
    }
}

/// The rules that have had something to judge, and those among them that have had durations.
fn used_rules(run: &decode::Run) -> [BTreeSet<u16>; 2] {
    let [mut all, mut timed] = <[BTreeSet<_>; 2]>::default();
    for (id, row) in run.rows.iter().filter(|(_, row)| row.rule | row.value_rule != 0) {
        all.insert(row.rule);
        all.extend(row.values().is_none_or(|it| it.valued > 0).then_some(row.value_rule));
        let is_instant = row.values().is_some() || Identity::of_any(run, id).kind.is_instant();
        timed.extend((!is_instant).then_some(row.rule));
    }
    [all, timed]
}

fn uses<'a>(runs: &[(&'a RunSummary, &decode::Run)]) -> IndexMap<Subject, Uses<'a>> {
    let mut budgets = IndexMap::<_, Uses<'_>>::new();
    for &(summary, run) in runs {
        let [used, timed] = used_rules(run);
        for rule in run.rules.values().filter(|rule| rule.budget.has_limits()) {
            let Rule { subject, budget } = Rule::of_run(run, rule);
            let uses = budgets.entry(subject).or_default();
            let has_range = used.contains(&rule.id);
            uses.limits_durations |= rule.budget.limits_durations();
            uses.has_row |= has_range;
            uses.has_timed_row |= timed.contains(&rule.id);
            if let Some(longest_gap_ns) = budget.and_then(|it| it.longest_gap_ns()) {
                uses.with_period.push(Presence { run: summary, has_range, longest_gap_ns });
            }
        }
    }
    budgets.retain(|subject, _| matches!(subject.name, Name::Known(_)));
    budgets
}

/// A row's domain, a name by which a budget could ask for it, and its kind.
type Seen = (Name, String, Kind);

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
            let entry = |name| (row.domain.clone(), text::from_bytes(name), row.kind);
            seen.extend(names.into_iter().map(entry));
        }
    }
    seen
}

fn nearest(subject: &Subject, limits_durations: bool, seen: &BTreeSet<Seen>) -> Option<Nearest> {
    let wanted = subject.name.text();
    let is_in_domain = |(domain, ..): &Seen| subject.domain.as_ref().is_none_or(|it| it == domain);
    let is_named = |(_, name, _): &Seen| match subject.pattern {
        true => pattern::matches(wanted.as_bytes(), name.as_bytes()),
        false => *name == wanted,
    };
    let is_wrong_kind =
        |(.., kind): &Seen| if kind.is_instant() { limits_durations } else { subject.value };
    let mut candidates: Vec<_> =
        seen.iter().filter(|(.., kind)| kind.is_gpu_work() == subject.gpu).collect();
    candidates.sort_by_key(|seen| (!is_in_domain(seen), is_wrong_kind(seen)));
    // A kernel is often written as it reads in the source, where the last name is its own.
    let unqualified = wanted.split(['<', '(']).next().and_then(|it| it.rsplit("::").next());
    let stem = unqualified.filter(|_| subject.gpu).unwrap_or(&wanted).trim_matches('*');
    let named = candidates.iter().copied().find(|seen| is_named(seen));
    let best = named.or_else(|| text::nearest(stem, candidates.into_iter(), |seen| &seen.1))?;
    let matches = is_named(best) && is_in_domain(best);
    let (domain, name, kind) = best.clone();
    Some(Nearest { domain, name, matches, kind, is_wrong_kind: is_wrong_kind(best) })
}
