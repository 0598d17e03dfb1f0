//! Budgets that nothing in the log was held against, which is most often a slip in a name.

use super::{Identity, Kind, Name, Rule, RunId, Subject};
use crate::decode::Log;
use crate::text;
use indexmap::IndexMap;
use rangekeeper_core::names::pattern;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Serialize)]
pub struct Unmatched {
    /// Set when runs are reported apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
    #[serde(flatten)]
    pub subject: Subject,
    pub nearest: Option<Nearest>,
}

#[derive(Serialize)]
pub struct Nearest {
    pub domain: Name,
    /// As a configuration would have it: of a kernel, an identifier in its symbol.
    pub name: String,
    /// The budget does name it, so it had another, or no instance that could be judged.
    pub matches: bool,
}

/// Processes often share a configuration, so a budget that any of the runs used is not among these.
pub(super) fn find(log: &Log, split_runs: bool) -> Vec<Unmatched> {
    let mut budgets = IndexMap::<_, bool>::new();
    for (&id, run) in &log.runs {
        let used: BTreeSet<_> =
            run.rows.values().filter_map(|row| Some(row.findings()?.rule)).collect();
        for rule in run.rules.values().filter(|rule| !rule.budget.is_ignored) {
            let key = (split_runs.then_some(RunId(id)), Rule::of_run(RunId(id), run, rule).subject);
            *budgets.entry(key).or_default() |= used.contains(&rule.id);
        }
    }
    budgets.retain(|(_, subject), is_used| !*is_used && matches!(subject.name, Name::Known(_)));
    let mut seen = IndexMap::new();
    let unmatched = budgets.into_keys().map(|(run, subject)| {
        let seen = seen.entry(run).or_insert_with(|| names_seen(log, run));
        Unmatched { run, nearest: nearest(&subject, seen), subject }
    });
    unmatched.collect()
}

/// Whether it is GPU work, its domain, and a name by which a budget could ask for it.
type Seen = (bool, Name, String);

fn names_seen(log: &Log, only: Option<RunId>) -> BTreeSet<Seen> {
    let mut seen = BTreeSet::new();
    for (&id, run) in log.runs.iter().filter(|(id, _)| only.is_none_or(|only| only.0 == **id)) {
        for row in run.rows.keys().filter_map(|row| Identity::new(RunId(id), run, *row)) {
            let Name::Known(name) = &row.name else { continue };
            let mut names = Vec::new();
            match row.kind {
                Kind::Overflow | Kind::Trigger => {}
                Kind::Kernel if name.starts_with(b"_Z") => names.extend(pattern::identifiers(name)),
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
