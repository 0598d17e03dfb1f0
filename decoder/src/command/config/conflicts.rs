//! What is wrong with entries together: they repeat or hide each other, or pass the target's limits.

use super::entries::Placed;
use super::problem::{Problems, line_at};
use rangekeeper_core::limits::{DOMAINS, RULES};
use rangekeeper_core::model::scope;
use rangekeeper_core::rules::blob::Entry;
use rangekeeper_core::rules::{Position, pattern};
use std::collections::BTreeSet;

/// `gate` takes more entries than a target does. Each is compared with all the others.
pub const MOST_ENTRIES: usize = 4096;

/// `entries` are in the order in which the target takes them.
pub fn check(entries: &[Placed<'_>], source: &str, problems: &Problems) {
    if let Some(excess) = entries.get(MOST_ENTRIES) {
        let advice = "Let a pattern stand for several names.";
        return problems.add(excess.at, format!("a file holds {MOST_ENTRIES} entries. {advice}"));
    }
    for (index, later) in entries.iter().enumerate() {
        let conflict = entries[..index].iter().find_map(|earlier| conflict(earlier, later, source));
        if let Some(message) = conflict {
            problems.add(later.at, message);
        }
    }
}

/// For each of the target's limits that some process passes: the first entry too many, and what to do.
pub fn passed_limits(entries: &[Entry<'_>]) -> Vec<(usize, String)> {
    let of_process = |process: &[u8]| {
        let (places, own): (Vec<_>, Vec<_>) =
            entries.iter().enumerate().filter(|(_, it)| it.is_for(process)).unzip();
        Vec::from_iter(passed_by(&own).map(|(index, message)| (places[index], message)))
    };
    let by_all = of_process(b"");
    if !by_all.is_empty() {
        return by_all;
    }
    let with_name = |process| {
        let name = String::from_utf8_lossy(process);
        let passed = of_process(process).into_iter();
        passed.map(move |(index, message)| (index, format!("in process \"{name}\", {message}")))
    };
    BTreeSet::from_iter(entries.iter().map(|it| it.process))
        .into_iter()
        .flat_map(with_name)
        .collect()
}

/// `entries` are those that one target takes.
fn passed_by<'a>(entries: &[Entry<'a>]) -> impl Iterator<Item = (usize, String)> {
    let mut next = Position::default();
    let is_past_capacity = |it: &Entry<'_>| it.is_pattern && next.take(it.name).is_none();
    let mut domains = BTreeSet::from([&b""[..]]);
    let is_domain_too_many = |it: &Entry<'a>| {
        it.scope == scope::DOMAIN && domains.insert(it.domain) && domains.len() > DOMAINS + 1
    };
    let on_entries =
        format!("the target holds {RULES} entries. Let a pattern stand for several names.");
    let on_patterns =
        "the target has no room for this pattern. Shorten patterns, or write exact names.";
    let on_domains =
        format!("the target holds {DOMAINS} domains. Leave `domain` out where names differ.");
    let limits = [
        ((entries.len() > RULES).then_some(RULES), on_entries),
        (entries.iter().position(is_past_capacity), on_patterns.into()),
        (entries.iter().position(is_domain_too_many), on_domains),
    ];
    limits.into_iter().filter_map(|(index, message)| Some((index?, message)))
}

fn conflict<'a>(earlier: &Placed<'a>, later: &Placed<'a>, source: &str) -> Option<String> {
    let (first, second) = (&earlier.entry, &later.entry);
    let is_same_sort = first.budget.limits_values() == second.budget.limits_values();
    let share_a_process = first.is_for(second.process) || second.is_for(first.process);
    if !share_a_process || !(is_same_sort || second.budget.is_ignored) {
        return None;
    }
    let key = |it: &Entry<'a>| (it.scope, it.domain, it.name, it.is_pattern);
    let (name, line) = (String::from_utf8_lossy(second.name), || line_at(source, earlier.at).0);
    let is_repeated = key(first) == key(second);
    let is_rival = (earlier.has_budget() && later.has_budget())
        || earlier.percentiles.iter().any(|a| later.percentiles.iter().any(|b| a.key == b.key));
    // A limit on values keeps no range from being left out.
    let is_hidden = is_rival && is_same_sort && !first.budget.is_ignored && hides(first, second);
    let (fault, advice) = match (first.budget.is_ignored, second.budget.is_ignored) {
        (false, true) if is_repeated => ("is left out here, but has a budget at", "Keep one."),
        _ if is_repeated && first.process != second.process => (
            "has an entry that holds in the same process, at",
            "Give each of the two a `process` of its own.",
        ),
        _ if is_repeated => ("has an entry already, at", "Put all that it needs into one."),
        (_, true) if is_hidden => (
            "would never be left out: all that it matches gets the budget at",
            "Narrow that pattern, or leave out exact names.",
        ),
        _ if is_hidden => (
            "would never apply: all that it matches goes to the pattern at",
            "Put the narrower pattern first.",
        ),
        _ => return None,
    };
    Some(format!("\"{name}\" {fault} line {}. {advice}", line()))
}

/// Whether `first` is sure to match whatever `second` does.
fn hides(first: &Entry<'_>, second: &Entry<'_>) -> bool {
    let is_as_wide = (first.scope, first.domain) == (second.scope, second.domain)
        || (first.scope, second.scope) == (scope::ANY_DOMAIN, scope::DOMAIN);
    first.is_pattern && second.is_pattern && is_as_wide && covers(first.name, second.name)
}

/// The same for the texts of two patterns.
pub fn covers(first: &[u8], second: &[u8]) -> bool {
    // A `?` would take a `*` for one character, though that may stand for any number.
    let is_comparable = !(first.contains(&b'?') && second.contains(&b'*'));
    is_comparable && pattern::matches(first, second)
}
