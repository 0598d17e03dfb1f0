//! Registered strings, and the names of categories, threads and rules.
//!
//! @relation(DATA-12, DATA-13, DATA-14, scope=file)

use super::Names;
use super::families::Capacity;
use super::folding::Placed;
use super::tables::category_key;
use super::threads::Source;
use crate::limits::{FAMILY_MEMBERS, HAS_IDS, STRINGS};
use crate::model::{Counters, DomainId, Health, Id, Name, StringId, scope};
use core::sync::atomic::Ordering;

/// The top bits of a handle that has an id's checksum above its string. No difference of two addresses
/// has them, and so no handle of another runtime.
const WITH_ID: u64 = 0x100;

impl Names {
    pub fn add_string(&self, name: &Name, health: &Counters) -> StringId {
        string_of(&self.place_string(name, true, health))
    }

    /// It never folds.
    pub fn add_whole_string(&self, name: &Name, health: &Counters) -> StringId {
        string_of(&self.place_string(name, false, health))
    }

    /// Returns the number of its handle.
    pub fn register_string(&self, name: &Name, health: &Counters) -> usize {
        let placed = self.place_string(name, true, health);
        let string = u64::from(string_of(&placed).0);
        let with_id =
            || WITH_ID << 48 | u64::from(self.registered_ids.add(&placed.id)) << 16 | string;
        (if placed.id.is_none() { string } else { with_id() }) as usize
    }

    /// The string of a handle, and the id that it was registered with.
    pub(crate) fn registered(&self, handle: usize) -> (usize, Id) {
        if HAS_IDS && handle as u64 >> 48 == WITH_ID {
            (handle & 0xFFFF, self.registered_ids.get((handle >> 16) as u32))
        } else {
            (handle, Id::NONE)
        }
    }

    /// @relation(DATA-12, DATA-13, scope=function)
    pub fn name_category(&self, domain: DomainId, category: u32, name: &Name, health: &Counters) {
        // A category's first name never folds: each has its space among the strings.
        let is_first =
            self.category(domain, category) == StringId::NONE && self.categories.has_space();
        let name = string_of(&self.place_string(name, !is_first, health));
        if name == StringId::OVERFLOW
            || !self.categories.set(category_key(domain, category), name.0)
        {
            health.count(Health::CategoryTableFull);
        } else if category == 0 {
            self.category_zero_is_named.store(true, Ordering::Relaxed);
        }
    }

    /// @relation(DATA-5, scope=function)
    pub fn name_thread(&self, thread: u32, name: &Name, source: Source, health: &Counters) {
        if source == Source::System && self.threads.is_settled(thread) {
            return;
        }
        let name = self.add_string(name, health);
        if name == StringId::OVERFLOW || !self.threads.set(thread, name, source) {
            health.count(Health::ThreadNamesLost);
        }
    }

    /// For the name of a rule, which never folds.
    ///
    /// @relation(DET-14, scope=function)
    #[inline(never)]
    pub(crate) fn add_exact_string(&self, name: &Name) -> Option<StringId> {
        self.strings.add((0, *name), (None, true), &|_, _| None).entry.map(|id| StringId(id.get()))
    }

    /// The table is more patient than that of rows, which sees what becomes of the names and should
    /// be the one to decide.
    #[inline(never)]
    fn place_string(&self, name: &Name, may_fold: bool, health: &Counters) -> Placed {
        let table = Capacity {
            capacity: STRINGS,
            free: STRINGS.saturating_sub(self.strings.len()),
            members: FAMILY_MEMBERS + FAMILY_MEMBERS / 8,
            free_for_each: 1,
        };
        // A string has no domain yet, so any rule's pattern counts.
        let stand_in = |name: &Name, folded: &Name| {
            self.telling_pattern(name, folded, |rule| rule.scope != scope::GPU)
        };
        let placed = self.strings.add((0, *name), (may_fold.then_some(table), true), &stand_in);
        health.add(Health::NamesCut, name.is_cut().into());
        health.add(Health::NamesFolded, placed.was_misjudged.into());
        health.add(Health::StringTableFull, placed.entry.is_none().into());
        placed
    }
}

fn string_of(placed: &Placed) -> StringId {
    placed.entry.map_or(StringId::OVERFLOW, |id| StringId(id.get()))
}
