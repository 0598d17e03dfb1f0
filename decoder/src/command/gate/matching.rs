//! Finds a row's entry, as the target would.

use crate::command::config::{self, Percentile};
use crate::report::{Budget, Identity, Kind, Name, Rule, Subject};
use anyhow::{Result, ensure};
use rangekeeper_core::frame::records;
use rangekeeper_core::names::fields::{Fields, ID, match_ids};
use rangekeeper_core::names::pattern;

pub struct Entry {
    pub subject: Subject,
    pub is_ignored: bool,
    pub budget: Option<Budget>,
    pub percentiles: Vec<Percentile>,
}

/// The target knows nothing of percentiles, so each is looked for by itself, and so is the budget.
pub(super) struct Found<'a> {
    pub for_budget: Option<&'a Entry>,
    pub percentiles: Vec<(&'a Entry, Percentile)>,
    /// Those that the row is not left out by, and that it has figures for. A narrower one may hold instead.
    pub reached: Vec<&'a Entry>,
}

impl Entry {
    /// In the order in which they take effect.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Vec<Self>> {
        let entries = config::entries(name, bytes, |entry, percentiles| {
            let Rule { subject, budget } = Rule::of_entry(entry);
            let budget = budget.filter(|_| entry.budget != records::Budget::default());
            Self { subject, is_ignored: entry.budget.is_ignored, budget, percentiles }
        })?;
        ensure!(
            entries.iter().any(Self::has_limits),
            "{name}: this has no limit to hold a log against. `gate --suggest` writes some"
        );
        Ok(entries)
    }

    pub(super) fn has_limits(&self) -> bool {
        self.budget.is_some() || !self.percentiles.is_empty()
    }

    pub fn needs_windows(&self) -> bool {
        self.budget.is_some_and(|budget| budget.of_last.is_some())
    }

    pub(super) fn has_period(&self) -> bool {
        self.budget.is_some_and(|budget| budget.period_ns.is_some())
    }

    /// Whether a name that it matches could have become this one, which has `#` for its ids or
    /// `is_pattern` of the target's. It may say so of one that could not.
    pub(super) fn may_be_folded_into(&self, id: &Identity, is_pattern: bool) -> bool {
        let (wanted, name) = (self.subject.name.bytes(), id.name.bytes());
        let may_be = || match (is_pattern, self.subject.pattern) {
            (true, true) => may_overlap(&wanted, &name),
            (true, false) => pattern::matches(&name, &wanted),
            (false, true) => name.contains(&ID) && may_spell(&wanted, &name),
            (false, false) => name.contains(&ID) && match_ids(&name, &wanted).is_some(),
        };
        self.is_for(id) && id.kind != Kind::Kernel && may_be()
    }

    fn limits_durations(&self) -> bool {
        self.budget.is_some_and(|it| it.max_ns.or(it.min_ns).is_some())
            || !self.percentiles.is_empty()
    }

    /// `names` are those that the row goes by.
    fn matches(&self, id: &Identity, names: &[&[u8]]) -> bool {
        let Subject { name: Name::Known(wanted), pattern, .. } = &self.subject else {
            return false;
        };
        let has_ids = wanted.contains(&ID) && id.kind != Kind::Kernel;
        let is_named = |name: &&[u8]| match (*pattern, has_ids) {
            (false, false) => wanted == name,
            (false, true) => match_ids(wanted, name).is_some(),
            (true, _) if pattern::matches(wanted, name) => true,
            (true, false) => false,
            (true, true) => {
                Fields::of(name).foldings().any(|it| pattern::matches(wanted, it.0.bytes()))
            }
        };
        self.is_for(id) && names.iter().any(is_named)
    }

    /// By its kind and its domain.
    fn is_for(&self, id: &Identity) -> bool {
        self.subject.gpu == id.kind.is_gpu_work()
            && (!id.kind.is_instant() || self.has_period() || self.is_ignored)
            && self.subject.domain.as_ref().is_none_or(|domain| *domain == id.domain)
    }
}

impl Found<'_> {
    pub fn budget(&self) -> Option<Budget> {
        self.for_budget?.budget
    }

    pub fn reaches(&self, entry: &Entry) -> bool {
        self.reached.iter().any(|it| it.subject == entry.subject)
    }
}

fn is_wildcard(byte: &u8) -> bool {
    matches!(byte, b'*' | b'?')
}

/// Whether the pattern matches `folded` with some ids in the places of its `#`.
fn may_spell(pattern: &[u8], folded: &[u8]) -> bool {
    // For each length of the pattern's beginning, whether it can match the name so far.
    let past_stars = |mut reached: Vec<bool>| {
        (0..pattern.len()).for_each(|at| reached[at + 1] |= reached[at] && pattern[at] == b'*');
        reached
    };
    let step = |reached: &[bool], fits: &dyn Fn(u8) -> bool| {
        let stays = |at: usize| reached[at] && pattern.get(at) == Some(&b'*');
        let moves = |at: usize| reached[at] && (pattern[at] == b'?' || fits(pattern[at]));
        past_stars((0..=pattern.len()).map(|at| stays(at) || (at > 0 && moves(at - 1))).collect())
    };
    let in_id = |byte: u8| byte.is_ascii_hexdigit() || b"#.-:xT".contains(&byte);
    let mut reached = past_stars((0..=pattern.len()).map(|at| at == 0).collect());
    for &byte in folded {
        reached = match byte {
            ID => {
                let mut any = step(&reached, &in_id);
                for at in 0..pattern.len() {
                    any[at + 1] |= any[at] && (in_id(pattern[at]) || is_wildcard(&pattern[at]));
                }
                any
            }
            _ => {
                let next = step(&reached, &|wanted| wanted == byte);
                let continues =
                    |at: usize| byte & 0xC0 == 0x80 && at > 0 && pattern[at - 1] == b'?';
                (0..=pattern.len()).map(|at| next[at] || (reached[at] && continues(at))).collect()
            }
        };
    }
    reached[pattern.len()]
}

/// No name matches both patterns if they differ before the first wildcard, or after the last.
fn may_overlap(one: &[u8], other: &[u8]) -> bool {
    let is_plain = |(a, b): &(&u8, &u8)| !is_wildcard(a) && !is_wildcard(b);
    one.iter().zip(other).take_while(is_plain).all(|(a, b)| a == b)
        && one.iter().rev().zip(other.iter().rev()).take_while(is_plain).all(|(a, b)| a == b)
}

/// `id` has a kernel's symbol.
pub(super) fn find<'a>(entries: &'a [Entry], id: &Identity) -> Found<'a> {
    let names: Vec<&[u8]> = match (&id.name, id.kind) {
        (Name::Missing { .. }, _) | (_, Kind::Overflow | Kind::Trigger) => Vec::new(),
        (Name::Known(symbol), Kind::Kernel) => {
            pattern::identifiers(symbol).chain([&symbol[..]]).collect()
        }
        (Name::Known(name), _) => vec![name],
    };
    let mut all: Vec<_> = entries.iter().filter(|entry| entry.matches(id, &names)).collect();
    all.sort_by_key(|Entry { subject, .. }| {
        let ids = subject.name.bytes().iter().filter(|byte| **byte == ID).count();
        let is_its_own = names.contains(&&subject.name.bytes()[..]);
        (!subject.pattern).then_some((!is_its_own, subject.domain.is_none(), ids)).ok_or(())
    });
    all.truncate(all.iter().position(|entry| entry.is_ignored).unwrap_or(all.len()));
    let limits = all.iter().flat_map(|entry| entry.percentiles.iter().map(|it| (*entry, *it)));
    let mut percentiles: Vec<_> = limits.collect();
    percentiles.sort_by_key(|(_, it)| it.permille);
    percentiles.dedup_by_key(|(_, it)| it.permille);
    let for_budget = all.iter().copied().find(|entry| entry.budget.is_some());
    all.retain(|entry| !(id.kind.is_instant() && entry.limits_durations()));
    Found { for_budget, percentiles, reached: all }
}
