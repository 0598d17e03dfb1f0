//! Finds a row's entry. The core chooses it, as it does on the target.

use crate::command::config::{self, ForGate, Percentile};
use crate::decode::chain::Chain;
use crate::report::{Budget, Identity, Kind, Name, Part, Report, Row, Rule, Subject};
use anyhow::{Result, ensure};
use rangekeeper_core::model;
use rangekeeper_core::model::fields::{Choice, Fields, ID};
use rangekeeper_core::model::template::Ids;
use rangekeeper_core::rules::{self, RuleSet, pattern};
use std::collections::{BTreeSet, HashSet};

/// What a file holds a log against.
pub struct Limits {
    /// In the order in which they take effect.
    pub(super) entries: Vec<Entry>,
    pub(super) settings: ForGate,
    pub chains: Vec<Chain>,
}

pub struct Entry {
    pub subject: Subject,
    pub is_ignored: bool,
    pub budget: Option<Budget>,
    pub percentiles: Vec<Percentile>,
    /// That of its process's runs, if it is for one.
    part: Option<Part>,
    /// As the core ranks it. Its id is its place among the entries.
    rule: model::Rule,
    text: Vec<u8>,
}

/// The names of the entries that the runs were recorded with, and whether each is a pattern.
pub(super) type Recorded<'a> = HashSet<(&'a Name, bool)>;

pub(super) fn recorded(report: &Report) -> Recorded<'_> {
    let rules = report.runs.iter().flat_map(|run| &run.configuration).flat_map(|it| &it.rules);
    rules.map(|it| (&it.subject.name, it.subject.pattern)).collect()
}

/// The target knows nothing of percentiles, so each is looked for by itself, and so are the budgets
/// for times and for values.
#[derive(Default)]
pub(super) struct Found<'a> {
    pub for_budget: Option<&'a Entry>,
    pub for_values: Option<&'a Entry>,
    pub percentiles: Vec<(&'a Entry, Percentile)>,
    /// Those that the row is not left out by, and that it has figures for. A narrower one may hold instead.
    pub reached: Vec<&'a Entry>,
}

impl Limits {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let (mut entries, settings, chains) =
            config::entries(name, bytes, |entry, percentiles| {
                let Rule { subject, budget } = Rule::of_entry(entry);
                let budget = budget.filter(|_| entry.budget != model::Budget::default());
                let model::Budget { is_ignored, .. } = entry.budget;
                let (scope, is_pattern) = (entry.scope, entry.is_pattern);
                let rule = model::Rule {
                    id: 0,
                    scope,
                    domain: 0,
                    name: 0,
                    is_pattern,
                    budget: entry.budget,
                };
                let part = subject.process.as_ref().map(Part::of_process);
                Entry {
                    subject,
                    is_ignored,
                    budget,
                    percentiles,
                    part,
                    rule,
                    text: entry.name.into(),
                }
            })?;
        for (entry, id) in entries.iter_mut().zip(0..) {
            entry.rule.id = id;
        }
        ensure!(
            entries.iter().any(Entry::has_limits) || !chains.is_empty(),
            "{name}: this has no limit to hold a log against. `gate --suggest` writes some"
        );
        Ok(Self { entries, settings, chains })
    }

    pub fn needs_windows(&self) -> bool {
        let mut budgets = self.entries.iter().flat_map(|entry| entry.budget);
        self.settings.periods_by_count || budgets.any(|budget| budget.of_last.is_some())
    }
}

impl Entry {
    pub(super) fn has_limits(&self) -> bool {
        self.budget.is_some() || !self.percentiles.is_empty()
    }

    /// Whether it holds in the runs of this part of the report.
    pub(super) fn is_for_part(&self, part: &Part) -> bool {
        self.part.as_ref().is_none_or(|own| own == part)
    }

    /// Whether a name that it matches could have become this one, which has `#` for its ids or
    /// `is_pattern` of the target's. It may say so of one that could not.
    pub(super) fn may_be_folded_into(&self, id: &Identity, is_pattern: bool) -> bool {
        let (wanted, name) = (self.text.as_slice(), id.name.bytes());
        let may_be = || match (is_pattern, self.subject.pattern) {
            (true, true) => may_overlap(wanted, &name),
            (true, false) => may_spell(&name, wanted),
            (false, true) => name.contains(&ID) && may_spell(wanted, &name),
            (false, false) => {
                name.contains(&ID) && Ids::of(&model::Name::new(wanted)).fit(&name).is_some()
            }
        };
        self.is_for(id) && id.kind != Kind::Kernel && may_be()
    }

    pub(super) fn limits_durations(&self) -> bool {
        self.rule.budget.limits_durations() || !self.percentiles.is_empty()
    }

    /// By its kind, its domain and its process.
    fn is_for(&self, id: &Identity) -> bool {
        let budget = &self.rule.budget;
        let is_for_kind = match id.kind.is_instant() {
            true => budget.limits_times_of(true) || budget.limits_values() || self.is_ignored,
            false => !budget.limits_values(),
        };
        is_for_kind
            && self.subject.gpu == id.kind.is_gpu_work()
            && self.subject.domain.as_ref().is_none_or(|domain| *domain == id.domain)
            && self.is_for_part(&id.part)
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

/// Some of the entries for a row, of which those that are `wanted` compete for it.
struct Among<'a> {
    all: &'a [Entry],
    some: &'a [&'a Entry],
    wanted: &'a dyn Fn(&Entry) -> bool,
}

impl Among<'_> {
    fn those(
        &self,
        is_pattern: bool,
        fits: impl Fn(&[u8]) -> bool,
    ) -> impl Iterator<Item = &model::Rule> {
        let found =
            self.some.iter().filter(move |it| it.rule.is_pattern == is_pattern && fits(&it.text));
        found.map(|entry| &entry.rule)
    }
}

impl RuleSet for Among<'_> {
    fn asks(&self, rule: &model::Rule) -> [bool; 2] {
        let entry = &self.all[usize::from(rule.id)];
        [entry.is_ignored || (self.wanted)(entry), false]
    }

    fn text(&self, rule: &model::Rule) -> &[u8] {
        &self.all[usize::from(rule.id)].text
    }

    fn has_id(&self, rule: &model::Rule) -> bool {
        self.text(rule).contains(&ID)
    }

    fn named(&self, name: &model::Name, visit: impl FnMut(&model::Rule)) {
        self.those(false, |text| text == name.bytes()).for_each(visit);
    }

    fn templates(&self, _: &[u8]) -> impl Iterator<Item = &model::Rule> {
        self.those(false, |text| text.contains(&ID))
    }

    fn patterns(&self, name: &[u8], visit: impl FnMut(&model::Rule)) {
        self.those(true, |text| pattern::matches(text, name)).for_each(visit);
    }

    fn has_patterns_with_ids(&self) -> bool {
        self.some.iter().any(|it| it.rule.is_pattern && it.text.contains(&ID))
    }

    fn patterns_with_ids(&self, fields: &Fields<'_>, visit: impl FnMut(&model::Rule)) {
        self.those(true, |text| pattern::matches_with_ids(text, fields, Choice::ALL))
            .for_each(visit);
    }

    fn matches_with(&self, rule: u16, fields: &Fields<'_>, ids: Choice) -> bool {
        pattern::matches_with_ids(&self.all[usize::from(rule)].text, fields, ids)
    }
}

/// A mark without a payload gives an entry for values nothing to judge.
pub(super) fn of_row<'a>(all: &'a [Entry], row: Row<'_>, recorded: &Recorded<'_>) -> Found<'a> {
    let mut found = find(all, &row.logged_id(), recorded);
    if !matches!(row, Row::Series(series) if series.values.valued > 0) {
        found.for_values = None;
        found.reached.retain(|entry| !entry.subject.value);
    }
    found
}

/// `id` has a kernel's symbol.
pub(super) fn find<'a>(all: &'a [Entry], id: &Identity, recorded: &Recorded<'_>) -> Found<'a> {
    let text = match (&id.name, id.kind) {
        (Name::Missing { .. }, _) | (_, Kind::Overflow | Kind::Trigger) => return Found::default(),
        (Name::Known(text), _) => text,
    };
    let name = model::Name::new(text);
    let choose = |some: &[&Entry], wanted: &dyn Fn(&Entry) -> bool| {
        let among = Among { all, some, wanted };
        let chosen = match id.kind {
            Kind::Kernel => rules::choose_for_kernel(&among, &name, text).rules[0],
            _ => rules::choose_for_row(&among, &name),
        };
        Some(&all[chosen.id()?])
    };
    let holds = |some: &[&Entry], wanted: &dyn Fn(&Entry) -> bool| {
        choose(some, wanted).filter(|it| !it.is_ignored)
    };
    // A row that is named after a pattern stands for that one's names, and another pattern must match them all.
    let is_pattern = recorded.contains(&(&id.name, true));
    let may_match = |it: &Entry| {
        !(is_pattern && it.rule.is_pattern) || it.text == *text || config::covers(&it.text, text)
    };
    let own = Vec::from_iter(all.iter().filter(|entry| entry.is_for(id) && may_match(entry)));
    let matching = own.iter().copied().filter(|entry| choose(&[entry], &|_| true).is_some());
    let (ignoring, mut reached): (Vec<_>, Vec<_>) = matching.partition(|entry| entry.is_ignored);
    reached.retain(|entry| holds(&[&[*entry][..], &ignoring].concat(), &|_| true).is_some());
    let ranks =
        BTreeSet::from_iter(reached.iter().flat_map(|it| &it.percentiles).map(|it| it.permille));
    let percentiles = Vec::from_iter(ranks.into_iter().filter_map(|permille| {
        let limit =
            |entry: &Entry| entry.percentiles.iter().copied().find(|it| it.permille == permille);
        let entry = holds(&own, &|entry| limit(entry).is_some())?;
        Some((entry, limit(entry)?))
    }));
    reached.retain(|entry| !(id.kind.is_instant() && entry.limits_durations()));
    Found {
        for_budget: holds(&own, &|entry| entry.rule.budget.limits_times_of(id.kind.is_instant())),
        for_values: holds(&own, &|entry| entry.rule.budget.limits_values()),
        percentiles,
        reached,
    }
}
