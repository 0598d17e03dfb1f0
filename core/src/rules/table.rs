//! The rules in force, and which of them each row has.
//!
//! **States.** A rule is being added, and then in force, together with all that were added with it.
//!
//! **Invariant.** Rules are never removed, and a row's ruling never changes. A name whose rule changes gets
//! another row, so each instance is judged by the budget that was in force when it began.
//!
//! **Callers.** The holder of the recorder's `configuring` lease adds rules. Any thread may read, or give a
//! row its ruling.

use super::automaton::Automaton;
use super::chains::Chains;
use super::{Position, RuleIds, Ruling};
use crate::bound::{at_most, only_for, way};
use crate::limits::{HAS_RULES, RULES};
use crate::memory::{Map, Table, slots_for};
use crate::model::fields::{self, outline};
use crate::model::{
    Configuration, Nanos, RangeId, Rate, Rule, Ticks, Timeouts, has_digit, mix, scope,
};
use crate::sync::AtomicU64;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicUsize};

/// How long a periodic range may take to run for the first time, unless that is set.
pub const DEFAULT_STARTUP: Nanos = Nanos(10_000_000_000);
pub const DEFAULT_POLL_GAP: Nanos = Nanos(100_000_000);
pub const DEFAULT_HOLD: Nanos = Nanos::SECOND;

/// The fraction of a pace, which is ticks in a nanosecond.
pub(crate) const PACE_BITS: u32 = 22;
/// That of a pattern. No name has it.
const ANY_OUTLINE: u32 = 2;

/// It has space for two keys of each rule.
pub(crate) type RuleMap = Map<{ 2 * RULES }, { slots_for(2 * RULES) }>;

pub struct Rules {
    /// Rules up to this id are in force.
    count: AtomicUsize,
    rules: Table<Rule, RULES, { slots_for(RULES) }>,
    /// When each was added, on the clock that times ranges.
    added_at: [AtomicU64; RULES],
    /// From what a rule is for, and the string of its name, to the rule.
    exact: RuleMap,
    pub(crate) patterns: Automaton,
    /// For each rule with a `#` in its name, the outline of that; and 0 for the others.
    outlines: [AtomicU32; RULES],
    /// For each rule with a digit in its name, the outline of that or else `ANY_OUTLINE`; and 0 for the others.
    numbered: [AtomicU32; RULES],
    has_names_with_ids: AtomicBool,
    has_patterns_with_ids: AtomicBool,
    /// For each [`Sort`], the id of its last budget, or 0.
    last: [AtomicU16; SORTS],
    configuration: Table<Configuration, { HAS_RULES as usize }, 1>,
    pub(crate) chains: Chains,
    /// Those that a call has set, or 0.
    timeouts: [AtomicU64; 3],
    least_default_hold: AtomicU64,
    /// Each row's ruling, or 0 until it has one.
    rows: [AtomicU32; RangeId::COUNT],
    has_row: [AtomicBool; RULES],
    /// A name that it matches has come, and has a closer rule.
    is_overruled: [AtomicBool; RULES],
    budget_count: AtomicUsize,
    /// The budgets that have no row yet. The table of rows keeps an entry back for each.
    waiting: AtomicUsize,
    rate: AtomicU64,
    least_pace: AtomicU32,
}

/// Budgets that others need to know of. One may be of several sorts.
#[derive(Clone, Copy)]
pub(crate) enum Sort {
    Pattern,
    /// A name with `#`.
    Template,
    Gpu,
    Values,
    /// It may be for a counter whose name is gone.
    LostCounters,
}

const SORTS: usize = if HAS_RULES { Sort::LostCounters as usize + 1 } else { 0 };

/// What tells two rules that are no patterns apart.
fn exact_key(scope: u8, domain: u16, name: u16, is_for_values: bool) -> u64 {
    u64::from(is_for_values) << 40
        | u64::from(scope) << 32
        | u64::from(domain) << 16
        | u64::from(name)
}

impl Rules {
    /// @relation(MEM-2, scope=function)
    pub(crate) const fn new() -> Self {
        Self {
            count: AtomicUsize::new(0),
            rules: Table::new(),
            added_at: [const { AtomicU64::new(0) }; _],
            exact: Map::new(),
            patterns: Automaton::new(),
            outlines: [const { AtomicU32::new(0) }; _],
            numbered: [const { AtomicU32::new(0) }; _],
            has_names_with_ids: AtomicBool::new(false),
            has_patterns_with_ids: AtomicBool::new(false),
            last: [const { AtomicU16::new(0) }; _],
            configuration: Table::new(),
            chains: Chains::new(),
            timeouts: [const { AtomicU64::new(0) }; _],
            least_default_hold: AtomicU64::new(0),
            rows: [const { AtomicU32::new(0) }; _],
            has_row: [const { AtomicBool::new(false) }; _],
            is_overruled: [const { AtomicBool::new(false) }; _],
            budget_count: AtomicUsize::new(0),
            waiting: AtomicUsize::new(0),
            rate: AtomicU64::new(0),
            least_pace: AtomicU32::new(0),
        }
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        // Sync "rules": pairs with the Release in `put_into_force`.
        if HAS_RULES { self.count.load(Acquire) } else { 0 }
    }

    pub fn get(&self, id: impl Into<usize>) -> Option<&Rule> {
        self.rules.get(id.into())
    }

    /// Those in force that have a limit.
    pub fn budgets(&self) -> impl Iterator<Item = &Rule> {
        self.in_force().filter(|rule| rule.budget.has_limits())
    }

    #[inline(always)]
    fn in_force(&self) -> impl Iterator<Item = &Rule> {
        at_most!(RULES, 0..self.count()).filter_map(|place| self.get(place.wrapping_add(1)))
    }

    pub(crate) fn added_at(&self, rule: &Rule) -> Ticks {
        Ticks(self.added_at.get(rule.place()).map_or(0, |time| time.load(Relaxed)))
    }

    /// The id of the last budget of this sort, or 0.
    pub(crate) fn last(&self, sort: Sort) -> usize {
        self.last.get(sort as usize).map_or(0, |id| id.load(Relaxed).into())
    }

    /// The id of the last budget that is a pattern or has a `#`, or 0.
    pub(crate) fn last_inexact(&self) -> usize {
        self.last(Sort::Pattern).max(self.last(Sort::Template))
    }

    pub(crate) fn budget_count(&self) -> usize {
        if HAS_RULES { self.budget_count.load(Relaxed) } else { 0 }
    }

    pub fn has_budgets(&self) -> bool {
        self.budget_count() != 0
    }

    pub fn has_value_budgets(&self) -> bool {
        self.last(Sort::Values) != 0
    }

    pub fn has_gpu_budgets(&self) -> bool {
        self.last(Sort::Gpu) != 0
    }

    #[inline(always)]
    pub(crate) fn of_row(&self, row: RangeId) -> Ruling {
        // Sync "row-rule": pairs with the exchange in `assign`, for the rules' sake.
        Ruling(self.rows.get(row.index()).map_or(0, |ruling| ruling.load(Acquire)))
    }

    #[inline(always)]
    pub fn supervises(&self, row: RangeId) -> bool {
        self.of_row(row).has_budget()
    }

    /// Whether an instance that moves to another row is still judged by the budget under which it began, if any.
    pub fn keeps_budget(&self, from: RangeId, to: RangeId) -> bool {
        !self.supervises(from) || self.of_row(from) == self.of_row(to)
    }

    /// The row that stands for no row is left out, too.
    pub(crate) fn leaves_out(&self, row: RangeId) -> bool {
        row == RangeId::NONE || (HAS_RULES && self.of_row(row) == Ruling::IGNORED)
    }

    /// The rule that is no pattern, and has this string for its name.
    pub(crate) fn exact(
        &self,
        scope: u8,
        domain: u16,
        name: u16,
        is_for_values: bool,
    ) -> Option<&Rule> {
        self.get(self.exact.get(exact_key(scope, domain, name, is_for_values)))
    }

    /// In the order in which they were added.
    #[inline(always)]
    pub(crate) fn each(&self, ids: &RuleIds) -> impl Iterator<Item = &Rule> {
        at_most!(RULES, ids.members()).filter_map(|id| self.get(id))
    }

    pub(crate) fn has_id(&self, rule: &Rule) -> bool {
        self.outlines.get(rule.place()).is_some_and(|it| it.load(Relaxed) != 0)
    }

    pub(crate) fn has_patterns_with_ids(&self) -> bool {
        self.has_patterns_with_ids.load(Relaxed)
    }

    /// The rules for one name with a `#` in it, which this name may match.
    #[inline(never)]
    pub(crate) fn with_ids_like(&self, name: &[u8]) -> RuleIds {
        if !self.has_names_with_ids.load(Relaxed) {
            return RuleIds::EMPTY;
        }
        only_for::<{ way::PATTERNS }>();
        self.with_outline(&self.outlines, [outline(name); 2])
    }

    /// The rules with a digit in their names, which a name like this one may match.
    pub(crate) fn with_digits_like(&self, name: &[u8]) -> RuleIds {
        self.with_outline(&self.numbered, [outline(name), ANY_OUTLINE])
    }

    #[inline(never)]
    fn with_outline(&self, outlines: &[AtomicU32; RULES], [one, other]: [u32; 2]) -> RuleIds {
        let (mut found, in_force) =
            (RuleIds::EMPTY, outlines.get(..self.count()).unwrap_or_default());
        for (place, own) in at_most!(RULES, in_force.iter().map(|it| it.load(Relaxed)).enumerate())
        {
            if own == one || own == other {
                found.insert(place.wrapping_add(1));
            }
        }
        found
    }

    /// Whether each of the ruling's budgets has a row yet.
    #[inline(always)]
    fn row_flags(&self, ruling: Ruling) -> impl Iterator<Item = &AtomicBool> {
        let ids = at_most!(2, [ruling.times(), ruling.values()]);
        ids.filter_map(|id| self.has_row.get(usize::from(id).wrapping_sub(1)))
    }

    /// Gives a row its ruling, and says whether it has that now. It keeps one that it had before.
    ///
    /// @relation(DET-14, scope=function)
    #[inline(never)]
    pub(crate) fn assign(&self, row: RangeId, ruling: Ruling) -> bool {
        let Some(place) = self.rows.get(row.index()) else { return false };
        // The load spares the readers' cache line a write for each name that has an id.
        let before = match self.of_row(row).0 {
            // Sync "row-rule": pairs with the Acquire in `of_row`.
            0 => place.compare_exchange(0, ruling.0, AcqRel, Acquire),
            other => Err(other),
        };
        self.row_flags(ruling)
            .filter(|had| before.is_ok() && !had.swap(true, Relaxed))
            .for_each(|_| _ = self.waiting.fetch_sub(1, Relaxed));
        before.is_ok() || before == Err(ruling.0)
    }

    pub(crate) fn is_overruled(&self, rule: &Rule) -> bool {
        self.is_overruled.get(rule.place()).is_some_and(|it| it.load(Relaxed))
    }

    pub(crate) fn note_overruled(&self, rule: &Rule) {
        if let Some(flag) = self.is_overruled.get(rule.place()).filter(|it| !it.load(Relaxed)) {
            flag.store(true, Relaxed);
        }
    }

    /// The entries of the table of rows that a name with this ruling must leave to others.
    ///
    /// @relation(DET-15, scope=function)
    pub(crate) fn kept_back(&self, ruling: Ruling) -> usize {
        let is_first = self.row_flags(ruling).any(|has| !has.load(Relaxed));
        if is_first { 0 } else { self.waiting.load(Relaxed) }
    }

    /// One thread at a time adds rules, with the next id. `pattern` has the place of a rule that is one.
    /// `is_lost` says that a counter of that name may have been lost.
    ///
    /// @relation(DET-14, scope=function)
    pub(crate) fn add(
        &self,
        rule: &Rule,
        (name, is_lost): (&[u8], bool),
        pattern: Option<Position>,
        now: Ticks,
    ) {
        let (budget, has_id) = (&rule.budget, fields::has_id(name));
        if let Some(place) = self.outlines.get(rule.place()).filter(|_| has_id) {
            place.store(outline(name), Relaxed);
            self.has_names_with_ids.fetch_or(!rule.is_pattern, Relaxed);
            self.has_patterns_with_ids.fetch_or(rule.is_pattern, Relaxed);
        }
        if let Some(place) = self.numbered.get(rule.place()).filter(|_| has_digit(name)) {
            place.store(if rule.is_pattern { ANY_OUTLINE } else { outline(name) }, Relaxed);
        }
        if let Some(place) = self.added_at.get(rule.place()) {
            place.store(now.0, Relaxed);
        }
        if budget.has_limits() {
            self.waiting.fetch_add(1, Relaxed);
            self.budget_count.fetch_add(1, Relaxed);
            // In the order of `Sort`.
            let sorts = [
                rule.is_pattern,
                has_id && !rule.is_pattern,
                rule.scope == scope::GPU,
                budget.limits_values(),
                (budget.limits_values() || budget.limits_times_of(true))
                    && (is_lost || has_id || rule.is_pattern),
            ];
            for (last, _) in
                at_most!(SORTS, self.last.iter().zip(sorts)).filter(|(_, is_it)| *is_it)
            {
                last.store(rule.id, Relaxed);
            }
        }
        self.rules.add(mix(rule.id.into()), rule);
        let key = exact_key(rule.scope, rule.domain, rule.name, budget.limits_values());
        match pattern {
            Some(at) => self.patterns.add(at, name, rule.id),
            None => _ = self.exact.set(key, rule.id),
        }
    }

    /// All that have been added come into force at once, so no instance meets half a configuration.
    ///
    /// @relation(DET-12, scope=function)
    pub(crate) fn put_into_force(&self) {
        // Sync "rules": pairs with the Acquire in `count`.
        self.count.store(self.rules.claimed(), Release);
    }

    pub fn configuration(&self) -> Option<&Configuration> {
        self.configuration.get(1)
    }

    pub(crate) fn set_configuration(&self, configuration: &Configuration) {
        self.configuration.add(0, configuration);
    }

    pub(crate) fn window(&self) -> Nanos {
        let configured = self.configuration().map(|it| it.settings.window_ns);
        configured.filter(|time| *time != 0).map_or(Nanos::SECOND, Nanos)
    }

    /// A time of 0 stays as it is.
    pub fn set_timeouts(&self, Timeouts { startup_ns, poll_gap_ns, hold_ns }: Timeouts) {
        let all = at_most!(3, self.timeouts.iter().zip([startup_ns, poll_gap_ns, hold_ns]));
        all.filter(|(_, time)| *time != 0).for_each(|(place, time)| place.store(time, Relaxed));
    }

    pub fn lengthen_default_hold(&self, hold: Nanos) {
        self.least_default_hold.store(hold.0, Relaxed);
    }

    /// A call's come first, and then the configuration's.
    ///
    /// @relation(DET-4, DET-9, DET-11, scope=function)
    #[inline(never)]
    pub fn timeouts(&self) -> Timeouts {
        let [startup, poll_gap, hold] = &self.timeouts;
        let settings = self.configuration().map(|it| it.settings).unwrap_or_default();
        let first = |called: &AtomicU64, configured, default: Nanos| {
            let set = |time: u64| Some(time).filter(|it| *it != 0);
            set(called.load(Relaxed)).or(set(configured)).unwrap_or(default.0)
        };
        let default_hold = DEFAULT_HOLD.max(Nanos(self.least_default_hold.load(Relaxed)));
        Timeouts {
            startup_ns: first(startup, settings.startup_ns, DEFAULT_STARTUP),
            poll_gap_ns: first(poll_gap, settings.poll_gap_ns, DEFAULT_POLL_GAP),
            hold_ns: first(hold, settings.hold_ns, default_hold),
        }
    }

    /// The clock's rate, for recording threads. It must be set before a budget can meet a sample.
    #[inline(always)]
    pub(crate) fn rate(&self) -> Rate {
        Rate::from_bits(self.rate.load(Relaxed))
    }

    /// An eighth less than the clock's was when this was set, and so one that small corrections leave true. 0 is none.
    #[inline(always)]
    pub(crate) fn least_pace(&self) -> u32 {
        self.least_pace.load(Relaxed)
    }

    /// It holds only until there is any other.
    pub fn suggest_rate(&self, rate: Rate) {
        if self.rate.compare_exchange(0, rate.to_bits(), Relaxed, Relaxed).is_ok() {
            let _ = self.least_pace.compare_exchange(0, paces(rate).1, Relaxed, Relaxed);
        }
    }

    /// Says whether the least pace was too great.
    pub(crate) fn set_rate(&self, rate: Rate) -> bool {
        if self.rate() == rate {
            return false;
        }
        self.rate.store(rate.to_bits(), Relaxed);
        let (pace, least) = paces(rate);
        !(1..=pace).contains(&self.least_pace()) && self.least_pace.swap(least, Relaxed) > pace
    }
}

/// A clock's, and the least that is taken from it.
#[inline(never)]
fn paces(rate: Rate) -> (u32, u32) {
    let pace = if HAS_RULES {
        rate.ticks(Nanos(1 << PACE_BITS)).try_into().unwrap_or(u32::MAX)
    } else {
        0
    };
    (pace, pace.wrapping_sub(pace / 8))
}
