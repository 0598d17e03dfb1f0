//! Giving a name its row, and the row its ruling.

use super::Names;
use super::families::Capacity;
use super::folding::Terms;
use super::long::LongName;
use crate::bound::{at_most, only_for, way};
use crate::limits::{
    BUDGET_ROWS, FAMILY_MEMBERS, HAS_RULES, IS_STARTER, LONG_KERNEL_NAMES, RANGES, ROWS,
};
use crate::model::fields;
use crate::model::{
    Counters, DomainId, Health, Kind, Name, Named, RangeId, RowKey, StringId, is_same_name,
};
use crate::rules::{Ruling, Sort};
use core::num::NonZeroU16;
use core::sync::atomic::Ordering;

/// A name that is left out gets a row so that lanes can cache it, while there are fewer such than this.
const IGNORED_ROWS: usize = RANGES / 4;
/// The rows that any name can have.
const COMMON_ROWS: usize = ROWS - BUDGET_ROWS;

/// Whether the same name will give the same row, without an id, and at no cost to any count.
pub struct Resolved {
    pub named: Named,
    pub is_plain: bool,
    /// Other names that differ only in their id may give the same row: by this family, or with 0 by a rule.
    pub(super) folds_by: Option<u16>,
}

impl Names {
    /// Finds or makes the row of `name`.
    ///
    /// @relation(MEM-8, DATA-12, scope=function)
    #[inline(never)]
    pub fn add_row(&self, key: RowKey, name: &Name, health: &Counters) -> Resolved {
        let domain = key.domain();
        let known = domain == DomainId::DEFAULT || self.domain(domain).is_some();
        let made_up = !known && domain != DomainId::OTHER;
        health.add(Health::BadArguments, made_up.into());
        let key = if known { key } else { key.in_domain(DomainId::OTHER) };
        let resolved = self.place(key, name, health);
        if key.kind() == Kind::Counter as u8
            && !is_same_name(self.text_of(resolved.named.row), name.bytes())
        {
            only_for::<{ way::NEW_NAME }>();
            self.note_lost(Some(name));
        }
        let is_in_doubt =
            name.is_cut() && self.may_have_lost_its_budget((key, resolved.named.row), name);
        health.add(Health::BudgetsWithoutRow, is_in_doubt.into());
        let costs_nothing = key.domain() != DomainId::OTHER && key.kind() != Kind::Counter as u8;
        let folds_by = resolved.folds_by.filter(|_| costs_nothing);
        Resolved { is_plain: resolved.is_plain && !made_up && !is_in_doubt, folds_by, ..resolved }
    }

    /// Finds or makes a kernel's row. `hash` is that of the whole name, of which `text` need only
    /// have one byte more than is kept.
    pub fn add_kernel(&self, text: &[u8], hash: u64, health: &Counters) -> RangeId {
        let name = Name::new(text);
        let has_budget = || self.has_budget_for_kernel(&name, text);
        let long = if name.is_cut() {
            let long = LongName::new(text, hash);
            health.add(Health::NamesCut, long.is_cut.into());
            let is_in_reserve =
                self.long_names.claimed() >= LONG_KERNEL_NAMES - LONG_KERNEL_NAMES / 16;
            let id = match is_in_reserve && self.rules.has_gpu_budgets() && !has_budget() {
                true => self.long_names.find(hash, &long),
                false => self.long_names.add(hash, &long).map(|added| added.id),
            };
            id.map(|id| StringId(id.get()))
        } else {
            Some(StringId::NONE)
        };
        let key = RowKey::new(Kind::Kernel, DomainId::DEFAULT, long.unwrap_or(StringId::NONE));
        match long {
            Some(_) => self.place(key, &name, health).named.row,
            None => self.without_row(has_budget(), health),
        }
    }

    /// Whether the row's name has a number in it, and has come only once.
    pub(crate) fn may_be_one_off(&self, row: RangeId) -> bool {
        self.rows.is_unproven(row.0)
    }

    /// The number of the row's family, from 1, or 0.
    #[inline(never)]
    pub(crate) fn family_of(&self, row: RangeId) -> usize {
        self.rows.family(row.0).into()
    }

    /// Whether new names of the row's family are taken for ids.
    pub(crate) fn is_of_ids(&self, row: RangeId) -> bool {
        self.rows.is_of_ids(row.0)
    }

    /// Whether the ids that are folded into the row come more than once each.
    pub(crate) fn has_repeating_ids(&self, row: RangeId) -> bool {
        self.rows.has_repeating_ids(row.0)
    }

    /// The rows that may be busy: all but those that may be one-offs.
    pub fn recurring_rows(&self) -> usize {
        self.rows.recurring()
    }

    /// The row for the next instance, for a caller that has kept a row and not its name: a counter, or
    /// else GPU work.
    ///
    /// @relation(DET-14, scope=function)
    #[inline(always)]
    pub fn current_row(&self, row: RangeId, is_gpu: bool, health: &Counters) -> RangeId {
        let count = self.rules.count();
        if count == 0 { row } else { self.row_under(row, count, is_gpu, health) }
    }

    #[inline(never)]
    fn row_under(&self, row: RangeId, count: usize, is_gpu: bool, health: &Counters) -> RangeId {
        self.remembered(row, count).unwrap_or_else(|| {
            let Some((key, name)) = self.row(row) else {
                health.add(Health::BudgetsWithoutRow, self.is_row_in_doubt(row, is_gpu).into());
                return row;
            };
            only_for::<{ way::NEW_NAME }>();
            let current = self.place(key, &name.to_name(), health).named.row;
            let is_folded = !is_gpu && fields::has_id(name.bytes());
            let is_in_doubt = is_folded && self.is_row_in_doubt(current, is_gpu);
            health.add(Health::BudgetsWithoutRow, is_in_doubt.into());
            self.remember(row, count, current);
            current
        })
    }

    /// Whether the row's name is known to have this very row under the first `count` rules.
    pub(super) fn is_current(&self, row: RangeId, count: usize) -> bool {
        self.remembered(row, count) == Some(row)
    }

    /// The row that this row's name has under the first `count` rules, if that is known.
    #[inline(always)]
    fn remembered(&self, row: RangeId, count: usize) -> Option<RangeId> {
        // Sync "current-row": pairs with the Release in `remember`, for the row's sake.
        let word = self.current_rows.get(row.place())?.load(Ordering::Acquire);
        ((word >> 16) as usize == count).then_some(RangeId(word as u16))
    }

    /// A store that comes too late has too small a count, and only costs another look at the rules.
    fn remember(&self, row: RangeId, count: usize, current: RangeId) {
        if let Some(place) =
            self.current_rows.claim(row.place()).filter(|_| current != RangeId::OVERFLOW)
        {
            // Sync "current-row": pairs with the Acquire in `remembered`.
            place.store((count as u32) << 16 | u32::from(current.0), Ordering::Release);
        }
    }

    /// @relation(DATA-12, DET-14, DET-19, scope=function)
    #[inline(never)]
    fn place(&self, key: RowKey, name: &Name, health: &Counters) -> Resolved {
        let count = self.rules.count();
        let found = self.rows.find(key.0, name).inspect(|entry| self.rows.note_return(*entry));
        let found = found.map(|entry| RangeId(entry.get()));
        let known = found.and_then(|row| match count {
            // Its maker may have been stopped short of giving it its ruling.
            0 => matches!(self.rules.of_row(row), Ruling::NONE | Ruling::TRIGGER).then_some(row),
            _ => self.remembered(row, count),
        });
        if let Some(row) = known {
            return Resolved { named: row.into(), is_plain: true, folds_by: None };
        }
        let (ruling, configured) = self.ruling_of(key, name, count);
        if let Some((folded, id)) = &configured {
            let Resolved { named, is_plain, .. } = self.add_new(key, folded, ruling, health);
            // So a poll need not ask whether a closer rule has the row, nor a name that is spelled with a `#`.
            if is_plain {
                self.remember(named.row, count, named.row);
            }
            let (named, folds_by) = (Named { id: *id, ..named }, is_plain.then_some(0));
            return Resolved { named, is_plain: false, folds_by };
        }
        let resolved = self.add_new(key, name, ruling, health);
        let is_its_own = |row: &RangeId| is_same_name(self.text_of(*row), name.bytes());
        let own =
            || found.filter(|_| resolved.is_plain).or(Some(resolved.named.row).filter(is_its_own));
        if let Some(row) = (count != 0).then(own).flatten() {
            self.remember(row, count, resolved.named.row);
        }
        resolved
    }

    /// @relation(DET-15, DET-20, scope=function)
    #[inline(never)]
    fn add_new(&self, key: RowKey, name: &Name, ruling: Ruling, health: &Counters) -> Resolved {
        let (is_ignored, has_budget) = (ruling == Ruling::IGNORED, ruling.has_budget());
        let own = [ruling.times(), ruling.values()];
        // The domains that found their table full share their pops and their periods.
        health
            .add(Health::BudgetsWithoutRow, (has_budget && key.domain() == DomainId::OTHER).into());
        let may_fold = key.kind() != Kind::Kernel as u8
            && !is_ignored
            && at_most!(2, own).filter_map(|id| self.rules.get(id)).all(|rule| rule.is_pattern);
        let for_patterns = if self.rules.last(Sort::Pattern) == 0 { 0 } else { RANGES / 4 };
        let reserved = self.rules.budget_count().saturating_add(for_patterns);
        let free = self.rows.free(has_budget, COMMON_ROWS, reserved, self.rules.kept_back(ruling));
        let may_add =
            free != 0 && (!is_ignored || self.ignored_rows.load(Ordering::Relaxed) < IGNORED_ROWS);
        // Names that may have ids can take half of a large table, and a quarter of a small one.
        let free_for_each = if IS_STARTER { 1 } else { 3 };
        let table = Capacity { capacity: RANGES, free, members: FAMILY_MEMBERS, free_for_each };
        // A counter keeps its row and not its name, so no later budget could find one that was folded.
        let may_fold = may_fold && (key.kind() != Kind::Counter as u8 || free < RANGES / 2);
        let terms = Terms { has_budget, folding: may_fold.then_some(table), may_add };
        let stand_in = |name: &Name, folded: &Name| {
            let telling = || self.telling_pattern(name, folded, |rule| ruling.has(rule.id));
            has_budget.then(telling).flatten()
        };
        let taken = self.rows.len();
        let placed = self.rows.add((key.0, *name), terms, stand_in);
        health.add(Health::NamesFolded, placed.was_misjudged.into());
        let entry = placed.entry.and_then(|entry| self.with_ruling(entry, ruling, terms));
        let row = match entry {
            Some(entry) => {
                if is_ignored && usize::from(entry.get()) > taken {
                    self.ignored_rows.fetch_add(1, Ordering::Relaxed);
                }
                RangeId(entry.get())
            }
            None if is_ignored => RangeId::NONE,
            None => self.without_row(has_budget, health),
        };
        Resolved {
            named: Named { row, id: placed.id },
            is_plain: placed.is_settled && entry.is_some(),
            folds_by: entry.map(|_| placed.family).filter(|family| *family != 0),
        }
    }

    /// The entry itself, unless it has another ruling.
    fn with_ruling(&self, entry: NonZeroU16, ruling: Ruling, terms: Terms) -> Option<NonZeroU16> {
        let takes_it = |entry: &NonZeroU16| self.rules.assign(RangeId(entry.get()), ruling);
        Some(entry).filter(|entry| takes_it(entry) || !HAS_RULES).or_else(|| {
            let variant = self.rows.add_variant(entry, ruling.to_bits(), terms)?;
            let first = self.first_rows.claim(RangeId(variant.get()).place());
            first.inspect(|it| it.store(entry.get(), Ordering::Relaxed));
            Some(variant).filter(takes_it)
        })
    }

    /// The row that this row's name had first, whatever budgets have come since.
    ///
    /// @relation(DET-24, scope=function)
    pub fn first_row(&self, row: RangeId) -> RangeId {
        let first = self.first_rows.get(row.place()).map(|it| it.load(Ordering::Relaxed));
        first.filter(|it| *it != 0).map_or(row, RangeId)
    }

    /// @relation(DATA-13, DET-10, scope=function)
    #[cold]
    fn without_row(&self, has_budget: bool, health: &Counters) -> RangeId {
        health.count(Health::RangeTableFull);
        health.add(Health::BudgetsWithoutRow, has_budget.into());
        self.note_full();
        RangeId::OVERFLOW
    }
}

#[cfg(test)]
#[path = "../../tests/unit/rows.rs"]
mod tests;
