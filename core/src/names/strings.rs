//! Registered strings, and the names of categories, threads and rules.

use super::Names;
use super::families::Capacity;
use super::folding::{Placed, Terms};
use super::handles::Space;
use super::tables::category_key;
use super::threads::Source;
use crate::limits::{CATEGORIES, COMMON_STRINGS, FAMILY_MEMBERS, RULES};
use crate::model::{Counters, DomainId, Health, Name, StringId, scope};
use core::sync::atomic::Ordering;

impl Names {
    pub fn add_string(&self, name: &Name, health: &Counters) -> StringId {
        self.place_string(name, true, false, health).string()
    }

    /// For the name of a scope, which never folds.
    pub fn add_scope_string(&self, name: &Name, health: &Counters) -> StringId {
        self.place_string(name, false, false, health).string()
    }

    /// It never folds, and may become the name of a row.
    pub fn add_whole_string(&self, name: &Name, health: &Counters) -> StringId {
        let [_, has_budget] = self.budgets_of_string(name, DomainId::DEFAULT, self.rules.count());
        self.place_string(name, false, has_budget, health).string()
    }

    /// @relation(DATA-12, DATA-13, scope=function)
    pub fn name_category(&self, domain: DomainId, category: u32, name: &Name, health: &Counters) {
        // A category's first name never folds: each has its space among the strings.
        let before = self.category(domain, category);
        let is_first = before == StringId::NONE && self.categories.keys() < CATEGORIES;
        let name = self.place_string(name, !is_first, false, health).string();
        if name == before {
            return;
        } else if name == StringId::OVERFLOW
            || !self.categories.set(category_key(domain, category), name.0)
        {
            return health.count(Health::CategoryTableFull);
        } else if category == 0 {
            self.category_zero_is_named.store(true, Ordering::Relaxed);
        }
        self.epoch.advance();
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
        let entry = self.strings.add_for_rule(name)?;
        self.file_by_hash(Space::Strings, name, entry.get());
        Some(StringId(entry.get()))
    }

    /// As [`Names::may_get_budget`]. A string that has its entry needs none of the reserve.
    #[inline(never)]
    pub(super) fn budgets_of_string(
        &self,
        name: &Name,
        domain: DomainId,
        count: usize,
    ) -> [bool; 2] {
        let is_new = count != 0 && self.strings.find(0, name).is_none();
        if is_new { self.may_get_budget(name, domain, count) } else { [false; 2] }
    }

    /// The table is more patient than that of rows, which sees what becomes of the names and should be the one
    /// to decide.
    ///
    /// @relation(DATA-13, DET-15, scope=function)
    #[inline(never)]
    pub(super) fn place_string(
        &self,
        name: &Name,
        may_fold: bool,
        has_budget: bool,
        health: &Counters,
    ) -> Placed {
        let for_later_rules = RULES.saturating_sub(self.rules.count());
        let free = self.strings.free(has_budget, COMMON_STRINGS, 0, for_later_rules);
        let members = FAMILY_MEMBERS + FAMILY_MEMBERS / 8;
        let table = Capacity { capacity: COMMON_STRINGS, free, members, free_for_each: 1 };
        let terms = Terms { has_budget, folding: may_fold.then_some(table), may_add: free != 0 };
        // A string may be used in any domain, so any rule's pattern counts.
        let stand_in = |name: &Name, folded: &Name| {
            self.telling_pattern(name, folded, |rule| rule.scope != scope::GPU)
        };
        let placed = self.strings.add((0, *name), terms, stand_in);
        health.add(Health::NamesCut, name.is_cut().into());
        health.add(Health::NamesFolded, placed.was_misjudged.into());
        health.add(Health::StringTableFull, placed.entry.is_none().into());
        health.add(Health::BudgetsWithoutRow, (has_budget && placed.entry.is_none()).into());
        placed
    }
}
