//! The rules in force, and which of them each row has. Rules are added and never removed.
//!
//! A row gets its rule from the thread that makes it, so that a tally can count misses however late
//! the collector runs.
//!
//! @relation(DET-14, DET-15, scope=file)

use super::automaton::{Automaton, Position};
use super::fields::{ID, outline};
use super::{DomainId, Map, RangeId, RowKey, StringId, mix};
use crate::frame::records::{Budget, Configuration, Rule, Settings, scope};
use crate::limits::{HAS_RULES, RULES};
use crate::protocol::table::{Table, slots_for};
use crate::sync::AtomicU64;
use crate::time::{Nanos, Rate};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicUsize};

/// How long a periodic range may take to run for the first time, unless a configuration says.
pub const DEFAULT_STARTUP: Nanos = Nanos(10_000_000_000);
const DEFAULT_POLL_GAP: Nanos = Nanos(100_000_000);

/// What the rules say of a row. Of two, the greater holds: a name in its domain, then a name in any,
/// then the first pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ruling(u16);

const RANK: u16 = 1 << 12;
const _: () = assert!(RULES < RANK as usize);

impl Ruling {
    pub const UNKNOWN: Self = Self(0);
    pub const NONE: Self = Self(1);
    /// The row of a trigger, which no rule applies to.
    pub const TRIGGER: Self = Self(4 * RANK);

    fn of(rule: &Rule) -> Self {
        let rank = if rule.is_pattern {
            1
        } else if rule.scope == scope::DOMAIN {
            3
        } else {
            2
        };
        Self(RANK.wrapping_mul(rank) | (!rule.id % RANK))
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self <= Self::NONE
    }
}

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
    pub(super) const fn new() -> Self {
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

    pub(super) fn mark_applied(&self) {
        // Sync "applied": pairs with the Acquire in `applied`.
        self.applied.store(self.count(), Release);
    }

    pub fn get(&self, id: usize) -> Option<&Rule> {
        self.rules.get(id)
    }

    #[inline(always)]
    pub(crate) fn ruling(&self, row: RangeId) -> Ruling {
        // Sync "ruling": pairs with the Release in `assign`, for the rule's sake.
        self.rows.get(row.index()).map_or(Ruling::NONE, |ruling| Ruling(ruling.load(Acquire)))
    }

    #[inline(always)]
    pub(crate) fn rule(&self, ruling: Ruling) -> Option<&Rule> {
        if ruling.is_plain() { None } else { self.get(usize::from(!ruling.0 % RANK)) }
    }

    pub(crate) fn budget(&self, row: RangeId) -> Option<&Budget> {
        self.rule(self.ruling(row)).map(|rule| &rule.budget)
    }

    pub fn supervises(&self, row: RangeId) -> bool {
        self.budget(row).is_some_and(|budget| !budget.is_ignored)
    }

    /// The row that stands for no row is left out, too.
    pub(crate) fn leaves_out(&self, row: RangeId) -> bool {
        row == RangeId::NONE || self.budget(row).is_some_and(|budget| budget.is_ignored)
    }

    /// Whether the rule is for rows of this kind and domain.
    pub(super) fn applies(&self, rule: &Rule, key: RowKey) -> bool {
        let is_its_domain = usize::from(rule.domain) == key.domain().handle();
        match rule.scope {
            scope::GPU => key.is_gpu(),
            scope => !key.is_gpu() && (scope == scope::ANY_DOMAIN || is_its_domain),
        }
    }

    /// `string` is the name's id, if it has one. That of every exact rule has. A rule that only says
    /// where an id is leaves the row to the others.
    #[inline(never)]
    pub(super) fn find(&self, key: RowKey, name: &[u8], string: Option<StringId>) -> Ruling {
        let asks = |rule: &Rule| rule.budget.has_limits() || rule.budget.is_ignored;
        let exact = |scope, domain: DomainId| {
            let key = exact_key(scope, domain.handle() as u16, string?.0);
            self.get(self.exact.get(key).into()).filter(|rule| asks(rule))
        };
        let named = if key.is_gpu() {
            exact(scope::GPU, DomainId::DEFAULT)
        } else {
            exact(scope::DOMAIN, key.domain())
                .or_else(|| exact(scope::ANY_DOMAIN, DomainId::DEFAULT))
        };
        named
            .or_else(|| {
                self.find_pattern(name, None, &|rule| asks(rule) && self.applies(rule, key))
            })
            .map_or(Ruling::NONE, Ruling::of)
    }

    /// The first wanted rule whose pattern matches `name`, and not `folded`.
    #[inline(never)]
    pub(super) fn find_pattern(
        &self,
        name: &[u8],
        folded: Option<&[u8]>,
        wanted: &dyn Fn(&Rule) -> bool,
    ) -> Option<&Rule> {
        let matching = self.patterns.matches(name, folded);
        matching.filter_map(|id| self.get(id.into())).find(|rule| wanted(rule))
    }

    pub(super) fn has_id(&self, rule: &Rule) -> bool {
        self.outline(rule.id).is_some_and(|outline| outline.load(Relaxed) != 0)
    }

    pub(super) fn has_patterns_with_ids(&self) -> bool {
        self.has_patterns_with_ids.load(Relaxed)
    }

    /// The rules for one name with a `#` in it, which this name may match.
    pub(super) fn with_ids_like(&self, key: RowKey, name: &[u8]) -> impl Iterator<Item = &Rule> {
        let (count, wanted) = match self.has_names_with_ids.load(Relaxed) {
            true => (self.count(), outline(name)),
            false => (0, 0),
        };
        let alike = (1..=count).zip(&self.outlines).filter(move |it| it.1.load(Relaxed) == wanted);
        let rules = alike.filter_map(|(id, _)| self.get(id));
        rules.filter(move |rule| !rule.is_pattern && self.applies(rule, key))
    }

    fn outline(&self, rule: u16) -> Option<&AtomicU32> {
        self.outlines.get(usize::from(rule).wrapping_sub(1))
    }

    /// Whether the ruling's budget has a row yet. A rule that only leaves rows out has no such flag.
    fn row_flag(&self, ruling: Ruling) -> Option<&AtomicBool> {
        let rule = self.rule(ruling).filter(|rule| !rule.budget.is_ignored)?;
        self.has_row.get(usize::from(rule.id))
    }

    #[inline(never)]
    pub(super) fn assign(&self, row: RangeId, ruling: Ruling) {
        // Sync "ruling": pairs with the Acquire in `ruling`.
        self.rows.get(row.index()).inspect(|place| _ = place.fetch_max(ruling.0, Release));
        if self.row_flag(ruling).is_some_and(|had| !had.swap(true, Relaxed)) {
            self.waiting.fetch_sub(1, Relaxed);
        }
    }

    /// The entries of the table of rows that a name with this ruling must leave to others.
    pub(super) fn kept_back(&self, ruling: Ruling) -> usize {
        let is_first = self.row_flag(ruling).is_some_and(|has| !has.load(Relaxed));
        if is_first { 0 } else { self.waiting.load(Relaxed) }
    }

    pub(crate) fn has_exact(&self, rule: &Rule) -> bool {
        self.exact.get(exact_key(rule.scope, rule.domain, rule.name)) != 0
    }

    /// One thread at a time adds rules, with the next id. `pattern` has the place of a rule that is one.
    pub(crate) fn add(&self, rule: &Rule, name: &[u8], pattern: Option<Position>) {
        if let Some(place) = self.outline(rule.id).filter(|_| name.contains(&ID)) {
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
