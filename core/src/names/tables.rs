//! Every name in the process. Any thread may add one, without waiting; none is ever removed, so
//! handles stay valid for good, also in a forked child.

use super::folding::{FoldingTable, Keyed};
use super::long::LongName;
use super::shared_id::RegisteredIds;
use super::threads::ThreadNames;
use crate::limits::{CATEGORIES, DOMAINS, LABELS, LONG_KERNEL_NAMES, RANGES, STRINGS};
use crate::memory::{Map, StoredName, Table, slots_for};
use crate::model::{Alarm, Counters, DomainId, Health, Kind, Name, RangeId, RowKey, StringId};
use crate::rules::Rules;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};

/// The name of an event that came without a usable one.
pub const UNNAMED: &[u8] = b"(unnamed)";

pub struct Names {
    pub(super) rows: FoldingTable<RANGES, { slots_for(RANGES) }>,
    pub(super) ignored_rows: AtomicUsize,
    pub rules: Rules,
    pub(super) strings: FoldingTable<STRINGS, { slots_for(STRINGS) }>,
    pub(super) registered_ids: RegisteredIds,
    domains: Table<Keyed, DOMAINS, { slots_for(DOMAINS) }>,
    pub(super) long_names: Table<LongName, LONG_KERNEL_NAMES, { slots_for(LONG_KERNEL_NAMES) }>,
    /// From a domain and a category's number to its name.
    pub(super) categories: Map<CATEGORIES, { slots_for(CATEGORIES) }>,
    /// Most events have category 0 and hardly anyone names it, so they can skip the lookup.
    pub(super) category_zero_is_named: AtomicBool,
    labels: Table<Keyed, LABELS, { slots_for(LABELS) }>,
    labels_set: AtomicU32,
    pub(crate) threads: ThreadNames,
}

impl Names {
    /// @relation(DATA-12, scope=function)
    pub(crate) const fn new() -> Self {
        Self {
            rows: FoldingTable::new(),
            ignored_rows: AtomicUsize::new(0),
            rules: Rules::new(),
            strings: FoldingTable::new(),
            registered_ids: RegisteredIds::new(),
            domains: Table::new(),
            long_names: Table::new(),
            categories: Map::new(),
            category_zero_is_named: AtomicBool::new(false),
            labels: Table::new(),
            labels_set: AtomicU32::new(0),
            threads: ThreadNames::new(),
        }
    }

    /// @relation(DATA-12, DATA-13, scope=function)
    #[inline(never)]
    pub fn add_domain(&self, name: &Name, health: &Counters) -> DomainId {
        health.add(Health::NamesCut, name.is_cut().into());
        let added = self.domains.add_by(name.hash(0), |it| it.is(0, name), || Keyed::new(0, name));
        health.add(Health::DomainTableFull, added.is_none().into());
        added.map_or(DomainId::OTHER, |added| DomainId(added.id.get() as u8))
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
        let rule = self.rules.get(alarm.rule.into());
        let domain = rule.and_then(|rule| self.domain(DomainId::from_handle(rule.domain.into())?));
        [domain, rule.and_then(|rule| self.string(rule.name.into()))]
    }

    /// @relation(DATA-29, scope=function)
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
