//! Every name in the process. Any thread may add one, without waiting; none is ever removed, so
//! handles stay valid for good, also in a forked child.

use super::Epoch;
use super::folding::{FoldingTable, Keyed};
use super::long::LongName;
use super::lost::LostCounters;
use super::shared_id::RegisteredIds;
use super::threads::ThreadNames;
use crate::bound::{at_most, within};
use crate::limits::{
    ALL_DOMAINS, CATEGORIES, HAS_RULES, LABELS, LONG_KERNEL_NAMES, NAME_BYTES, ROWS, STRINGS,
};
use crate::memory::{Array, MARGIN, Map, StoredName, Table, slots_for};
use crate::model::{Alarm, DomainId, Kind, Name, RangeId, RowKey, Rule, StringId};
use crate::rules::{RuleMap, Rules};
use core::mem::offset_of;
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicUsize, Ordering};

/// The name of an event that came without a usable one.
pub const UNNAMED: &[u8] = b"(unnamed)";

/// The epoch has a cache line to itself, because every call reads it.
#[repr(C)]
pub struct Names {
    pub epoch: Epoch,
    pub rules: Rules,
    pub(super) rows: FoldingTable<ROWS, { slots_for(ROWS) }>,
    /// For each row: a number of rules, and the row that its name has under them.
    pub(super) current_rows: Array<AtomicU32, { if HAS_RULES { ROWS } else { 0 } }, 16>,
    /// For a row that a later budget has given to a name: the name's first row. Otherwise 0.
    pub(super) first_rows: Array<AtomicU16, { if HAS_RULES { ROWS } else { 0 } }, 16>,
    pub(super) lost_counters: LostCounters,
    pub(super) ignored_rows: AtomicUsize,
    pub(super) strings: FoldingTable<STRINGS, { slots_for(STRINGS) }>,
    pub(super) registered_ids: RegisteredIds,
    /// The entries of the rules' names and domains, by the hashes that handles carry.
    pub(super) by_hash: RuleMap,
    pub(super) has_lost_texts: AtomicBool,
    pub(super) domains: Table<Keyed, ALL_DOMAINS, { slots_for(ALL_DOMAINS) }>,
    pub(super) long_names: Table<LongName, LONG_KERNEL_NAMES, { slots_for(LONG_KERNEL_NAMES) }>,
    /// From a domain and a category's number to its name.
    pub(super) categories: Map<CATEGORIES, { slots_for(CATEGORIES) }>,
    /// Most events have category 0 and hardly anyone names it, so they can skip the lookup.
    pub(super) category_zero_is_named: AtomicBool,
    labels: Table<Keyed, LABELS, { slots_for(LABELS) }>,
    labels_set: AtomicU32,
    pub(crate) threads: ThreadNames,
}

// Static names have the margins of a `Spelling`.
const _: () = assert!(
    offset_of!(Names, rows) >= MARGIN
        && size_of::<Names>().wrapping_sub(offset_of!(Names, current_rows)) >= MARGIN
);

impl Names {
    /// @relation(DATA-12, scope=function)
    pub(crate) const fn new() -> Self {
        Self {
            epoch: Epoch::new(),
            rows: FoldingTable::new(),
            current_rows: Array::new(),
            first_rows: Array::new(),
            lost_counters: LostCounters::new(),
            ignored_rows: AtomicUsize::new(0),
            rules: Rules::new(),
            strings: FoldingTable::new(),
            registered_ids: RegisteredIds::new(),
            by_hash: Map::new(),
            has_lost_texts: AtomicBool::new(false),
            domains: Table::new(),
            long_names: Table::new(),
            categories: Map::new(),
            category_zero_is_named: AtomicBool::new(false),
            labels: Table::new(),
            labels_set: AtomicU32::new(0),
            threads: ThreadNames::new(),
        }
    }

    /// Its name stays until the place is needed.
    ///
    /// @relation(DATA-5, scope=function)
    pub fn mark_exited(&self, thread: u32) {
        self.threads.mark_exited(thread);
    }

    /// Adds a `key=value` text, and says whether there was space.
    ///
    /// @relation(DATA-25, scope=function)
    #[inline(never)]
    pub fn add_label(&self, label: &Name) -> bool {
        // A label that is set again needs a new id, because the greatest id of a key holds.
        let key = self.labels_set.fetch_add(1, Ordering::Relaxed);
        self.labels.add_by(label.hash(key), |_| false, || Keyed::new(key, label)).is_some()
    }

    /// Whether [`Names::category`] is sure to give none, as it does for most events.
    ///
    /// @relation(DATA-12, scope=function)
    #[inline(always)]
    pub fn is_no_category(&self, category: u32) -> bool {
        category == 0 && !self.category_zero_is_named.load(Ordering::Relaxed)
    }

    /// The category's name, or none: an unnamed category does not split a row.
    ///
    /// @relation(DATA-12, scope=function)
    #[inline]
    pub fn category(&self, domain: DomainId, category: u32) -> StringId {
        if self.is_no_category(category) {
            return StringId::NONE;
        }
        StringId(self.categories.get(category_key(domain, category)))
    }

    /// @relation(DATA-12, scope=function)
    #[inline(always)]
    pub fn row(&self, row: RangeId) -> Option<(RowKey, &StoredName)> {
        self.rows.get(row.index()).map(|entry| (RowKey(entry.key), &entry.name))
    }

    /// A row's whole name, or nothing if there is no such row.
    ///
    /// @relation(DATA-12, scope=function)
    pub fn text_of(&self, row: RangeId) -> &[u8] {
        let text = self
            .row(row)
            .map(|(key, name)| self.long_name(key).map_or(name.bytes(), LongName::bytes));
        text.unwrap_or_default()
    }

    /// @relation(DATA-12, scope=function)
    #[inline(never)]
    pub(super) fn find_string(&self, name: &Name) -> Option<StringId> {
        self.strings.find(0, &name.cut_if(false)).map(|id| StringId(id.get()))
    }

    /// @relation(DATA-12, scope=function)
    pub fn string(&self, handle: usize) -> Option<&StoredName> {
        self.strings.get(handle).map(|entry| &entry.name)
    }

    /// The domain's name and the row's, or the rule's if the alarm has no row.
    ///
    /// @relation(DET-7, scope=function)
    pub fn of_alarm(&self, alarm: &Alarm) -> [Option<&StoredName>; 2] {
        if let Some((key, name)) = self.row(alarm.row) {
            return [self.domain(key.domain()), Some(name)];
        }
        self.rules.get(alarm.rule).map_or([None; 2], |rule| self.of_rule(rule))
    }

    /// The name of its domain, unless that is the default one or any, and its own.
    ///
    /// @relation(DET-7, scope=function)
    pub fn of_rule(&self, rule: &Rule) -> [Option<&StoredName>; 2] {
        [self.domain(DomainId(rule.domain as u8)), self.string(rule.name.into())]
    }

    /// The latest value of the label that begins with `prefix`, which is its key and `=`.
    ///
    /// @relation(DET-12, scope=function)
    pub(crate) fn value_of_label(&self, prefix: &[u8]) -> Option<&[u8]> {
        let mut labels = at_most!(LABELS, (1..=LABELS).rev()).filter_map(|id| self.label(id));
        labels.find_map(|it| within!(NAME_BYTES, it.bytes().strip_prefix(prefix)))
    }

    pub(crate) fn long_name(&self, key: RowKey) -> Option<&LongName> {
        self.long_names.get(key.category().0.into()).filter(|_| key.kind() == Kind::Kernel as u8)
    }

    /// @relation(DATA-12, scope=function)
    pub(crate) fn domain(&self, domain: DomainId) -> Option<&StoredName> {
        self.domains.get(domain.handle()).map(|entry| &entry.name)
    }

    /// @relation(DATA-25, scope=function)
    pub(crate) fn label(&self, id: usize) -> Option<&StoredName> {
        self.labels.get(id).map(|entry| &entry.name)
    }
}

/// @relation(DATA-12, scope=function)
pub(super) fn category_key(domain: DomainId, category: u32) -> u64 {
    u64::from(domain.0) << 32 | u64::from(category)
}
