//! The rules in force, and which of them each row has.
//!
//! A row gets its rule from the thread that makes it, so that a tally can count misses however late
//! the collector runs.
//!
//! **States.** A rule is being added, then in force (`count`), then held against the older rows (`applied`).
//!
//! **Invariant.** Rules are never removed, and a row's rule only rises in rank.
//!
//! **Callers.** The holder of the recorder's `configuring` lease adds rules. Any thread may read, or give a
//! row its rule.
//!
//! @relation(DET-14, DET-15, scope=file)

use super::Position;
use super::automaton::Automaton;
use super::choice::RankedRule;
use crate::limits::{HAS_RULES, RULES};
use crate::memory::{Map, Table, slots_for};
use crate::model::fields::{ID, outline};
use crate::model::{Budget, Configuration, Nanos, RangeId, Rate, Rule, Settings, mix, scope};
use crate::sync::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicUsize};

/// How long a periodic range may take to run for the first time, unless a configuration says.
pub const DEFAULT_STARTUP: Nanos = Nanos(10_000_000_000);
const DEFAULT_POLL_GAP: Nanos = Nanos(100_000_000);

pub struct Rules {
    rules: Table<Rule, RULES, { slots_for(RULES) }>,
    /// Rules up to this id are in force.
    count: AtomicUsize,
    /// Rules up to this id have been held against the rows that came before them.
    applied: AtomicUsize,
    /// From a scope and the string of a name to its rule.
    exact: Map<RULES, { slots_for(RULES) }>,
    patterns: Automaton,
    /// For each rule with a `#` in its name, the outline of that; and 0 for the others.
    outlines: [AtomicU32; RULES],
    has_names_with_ids: AtomicBool,
    has_patterns_with_ids: AtomicBool,
    configuration: Table<Configuration, { HAS_RULES as usize }, 1>,
    rows: [AtomicU16; RangeId::COUNT],
    has_row: [AtomicBool; RULES + 1],
    /// The budgets that have no row yet. The table of rows keeps an entry back for each.
    waiting: AtomicUsize,
    has_budgets: AtomicBool,
    has_gpu_budgets: AtomicBool,
    is_refused: AtomicBool,
    rate: AtomicU64,
}

fn exact_key(scope: u8, domain: u16, name: u16) -> u64 {
    u64::from(scope) << 32 | u64::from(domain) << 16 | u64::from(name)
}

impl Rules {
    pub(crate) const fn new() -> Self {
        Self {
            rules: Table::new(),
            count: AtomicUsize::new(0),
            applied: AtomicUsize::new(0),
            exact: Map::new(),
            patterns: Automaton::new(),
            outlines: [const { AtomicU32::new(0) }; _],
            has_names_with_ids: AtomicBool::new(false),
            has_patterns_with_ids: AtomicBool::new(false),
            configuration: Table::new(),
            rows: [const { AtomicU16::new(0) }; _],
            has_row: [const { AtomicBool::new(false) }; _],
            waiting: AtomicUsize::new(0),
            has_budgets: AtomicBool::new(false),
            has_gpu_budgets: AtomicBool::new(false),
            is_refused: AtomicBool::new(false),
            rate: AtomicU64::new(0),
        }
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        // Sync "rules": pairs with the Release in `add`.
        if HAS_RULES { self.count.load(Acquire) } else { 0 }
    }

    pub(crate) fn applied(&self) -> usize {
        // Sync "applied": pairs with the Release in `mark_applied`.
        self.applied.load(Acquire)
    }

    pub(crate) fn mark_applied(&self) {
        // Sync "applied": pairs with the Acquire in `applied`.
        self.applied.store(self.count(), Release);
    }

    pub fn get(&self, id: usize) -> Option<&Rule> {
        self.rules.get(id)
    }

    #[inline(always)]
    pub(crate) fn of_row(&self, row: RangeId) -> RankedRule {
        // Sync "row-rule": pairs with the Release in `assign`, for the rule's sake.
        self.rows
            .get(row.index())
            .map_or(RankedRule::NONE, |ranked| RankedRule(ranked.load(Acquire)))
    }

    #[inline(always)]
    pub(crate) fn rule(&self, ranked: RankedRule) -> Option<&Rule> {
        self.get(ranked.id()?)
    }

    pub(crate) fn budget(&self, row: RangeId) -> Option<&Budget> {
        self.rule(self.of_row(row)).map(|rule| &rule.budget)
    }

    pub fn supervises(&self, row: RangeId) -> bool {
        self.budget(row).is_some_and(|budget| !budget.is_ignored)
    }

    /// The row that stands for no row is left out, too.
    pub(crate) fn leaves_out(&self, row: RangeId) -> bool {
        row == RangeId::NONE || self.budget(row).is_some_and(|budget| budget.is_ignored)
    }

    /// The rule that is no pattern, and has this string for its name.
    #[inline(never)]
    pub(crate) fn exact(&self, scope: u8, domain: u16, name: u16) -> Option<&Rule> {
        self.get(self.exact.get(exact_key(scope, domain, name)).into())
    }

    /// The first wanted rule whose pattern matches `name`, and not `folded`.
    #[inline(never)]
    pub(crate) fn find_pattern(
        &self,
        name: &[u8],
        folded: Option<&[u8]>,
        wanted: &mut dyn FnMut(&Rule) -> bool,
    ) -> Option<&Rule> {
        let matching = self.patterns.matches(name, folded);
        matching.filter_map(|id| self.get(id.into())).find(|rule| wanted(rule))
    }

    pub(crate) fn has_patterns_with_ids(&self) -> bool {
        self.has_patterns_with_ids.load(Relaxed)
    }

    /// The rules for one name with a `#` in it, which this name may match.
    pub(crate) fn with_ids_like(&self, name: &[u8]) -> impl Iterator<Item = &Rule> {
        let (count, wanted) = match self.has_names_with_ids.load(Relaxed) {
            true => (self.count(), outline(name)),
            false => (0, 0),
        };
        let alike = (1..=count).zip(&self.outlines).filter(move |it| it.1.load(Relaxed) == wanted);
        alike.filter_map(|(id, _)| self.get(id)).filter(|rule| !rule.is_pattern)
    }

    /// Whether the rule's budget has a row yet. A rule that only leaves rows out has no such flag.
    fn row_flag(&self, ranked: RankedRule) -> Option<&AtomicBool> {
        let rule = self.rule(ranked).filter(|rule| !rule.budget.is_ignored)?;
        self.has_row.get(usize::from(rule.id))
    }

    #[inline(never)]
    pub(crate) fn assign(&self, row: RangeId, ranked: RankedRule) {
        if let Some(place) = self.rows.get(row.index()) {
            // Sync "row-rule": pairs with the Acquire in `of_row`.
            place.fetch_max(ranked.0, Release);
        }
        if self.row_flag(ranked).is_some_and(|had| !had.swap(true, Relaxed)) {
            self.waiting.fetch_sub(1, Relaxed);
        }
    }

    /// The entries of the table of rows that a name with this rule must leave to others.
    pub(crate) fn kept_back(&self, ranked: RankedRule) -> usize {
        let is_first = self.row_flag(ranked).is_some_and(|has| !has.load(Relaxed));
        if is_first { 0 } else { self.waiting.load(Relaxed) }
    }

    /// One thread at a time adds rules, with the next id. `pattern` has the place of a rule that is one.
    pub(crate) fn add(&self, rule: &Rule, name: &[u8], pattern: Option<Position>) {
        let place = self.outlines.get(usize::from(rule.id).wrapping_sub(1));
        if let Some(place) = place.filter(|_| name.contains(&ID)) {
            place.store(outline(name), Relaxed);
            self.has_names_with_ids.fetch_or(!rule.is_pattern, Relaxed);
            self.has_patterns_with_ids.fetch_or(rule.is_pattern, Relaxed);
        }
        if rule.budget.has_limits() {
            self.waiting.fetch_add(1, Relaxed);
            self.has_budgets.store(true, Relaxed);
            self.has_gpu_budgets.fetch_or(rule.scope == scope::GPU, Relaxed);
        }
        self.rules.add(mix(rule.id.into()), rule);
        match pattern {
            Some(at) => self.patterns.add(at, name, rule.id),
            None => _ = self.exact.set(exact_key(rule.scope, rule.domain, rule.name), rule.id),
        }
        // Sync "rules": pairs with the Acquire in `count`.
        self.count.store(rule.id.into(), Release);
    }

    pub fn configuration(&self) -> Option<&Configuration> {
        self.configuration.get(1)
    }

    pub(crate) fn set_configuration(&self, configuration: &Configuration) {
        self.configuration.add(0, configuration);
    }

    fn setting(&self, field: fn(&Settings) -> u64, default: Nanos) -> Nanos {
        self.configuration()
            .map(|it| field(&it.settings))
            .filter(|time| *time != 0)
            .map_or(default, Nanos)
    }

    pub(crate) fn window(&self) -> Nanos {
        self.setting(|settings| settings.window_ns, Nanos::SECOND)
    }

    pub(crate) fn startup(&self) -> Nanos {
        self.setting(|settings| settings.startup_ns, DEFAULT_STARTUP)
    }

    pub(crate) fn poll_gap(&self) -> Nanos {
        self.setting(|settings| settings.poll_gap_ns, DEFAULT_POLL_GAP)
    }

    pub fn has_budgets(&self) -> bool {
        HAS_RULES && self.has_budgets.load(Relaxed)
    }

    pub(crate) fn has_gpu_budgets(&self) -> bool {
        self.has_gpu_budgets.load(Relaxed)
    }

    /// Whether something that the application asked to have supervised is not.
    pub(crate) fn is_refused(&self) -> bool {
        self.is_refused.load(Relaxed)
    }

    pub(crate) fn refuse(&self) {
        self.is_refused.store(true, Relaxed);
    }

    /// The clock's rate, for recording threads. It must be set before a budget can meet a sample.
    pub(crate) fn rate(&self) -> Rate {
        Rate::from_bits(self.rate.load(Relaxed))
    }

    /// It holds only until there is any other.
    pub fn suggest_rate(&self, rate: Rate) {
        let _ = self.rate.compare_exchange(0, rate.to_bits(), Relaxed, Relaxed);
    }

    pub(crate) fn set_rate(&self, rate: Rate) {
        if self.rate() != rate {
            self.rate.store(rate.to_bits(), Relaxed);
        }
    }
}
