//! Giving a name its row, and the row its rule.
//!
//! @relation(DATA-12, DATA-13, DET-15, scope=file)

use super::Names;
use super::families::Capacity;
use super::long::LongName;
use crate::limits::{FAMILY_MEMBERS, IS_STARTER, RANGES};
use crate::model::{Counters, DomainId, Health, Kind, Name, Named, RangeId, RowKey, StringId};
use crate::rules::RankedRule;
use core::sync::atomic::{Ordering, fence};

/// A name that is left out gets a row so that lanes can cache it, while there are fewer such than this.
const IGNORED_ROWS: usize = RANGES / 4;

/// Whether the same name will give the same row, without an id, and at no cost to any count.
pub struct Resolved {
    pub named: Named,
    pub is_plain: bool,
}

impl Names {
    /// Finds or makes the row of `name`.
    #[inline(never)]
    pub fn add_row(&self, key: RowKey, name: &Name, health: &Counters) -> Resolved {
        let domain = key.domain();
        let known = domain == DomainId::DEFAULT || self.domain(domain).is_some();
        let made_up = !known && domain != DomainId::OTHER;
        health.add(Health::BadArguments, made_up.into());
        let key = if known { key } else { key.in_domain(DomainId::OTHER) };
        let resolved = self.place(key, name, health);
        Resolved { is_plain: resolved.is_plain && !made_up, ..resolved }
    }

    /// Finds or makes a kernel's row. `hash` is that of the whole name, of which `text` need only
    /// have one byte more than is kept.
    pub fn add_kernel(&self, text: &[u8], hash: u64, health: &Counters) -> RangeId {
        let name = Name::new(text);
        let long = if name.is_cut() {
            let long = LongName::new(text, hash);
            health.add(Health::NamesCut, long.is_cut.into());
            self.long_names.add(hash, &long).map(|added| StringId(added.id.get()))
        } else {
            Some(StringId::NONE)
        };
        health.add(Health::RangeTableFull, long.is_none().into());
        long.map_or(RangeId::OVERFLOW, |long| {
            self.place(RowKey::new(Kind::Kernel, DomainId::DEFAULT, long), &name, health).named.row
        })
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

    /// Whether the ids that are folded into the row come more than once each.
    pub(crate) fn has_repeating_ids(&self, row: RangeId) -> bool {
        self.rows.has_repeating_ids(row.0)
    }

    /// The rows that may be busy: all but those that may be one-offs.
    pub fn recurring_rows(&self) -> usize {
        self.rows.recurring()
    }

    fn place(&self, key: RowKey, name: &Name, health: &Counters) -> Resolved {
        let rules_before = self.rules.count();
        let found = self.rows.find(key.0, name);
        // A row's maker may have been stopped short of giving it its rule.
        if let Some(entry) =
            found.filter(|it| self.rules.of_row(RangeId(it.get())) != RankedRule::UNKNOWN)
        {
            self.rows.note_return(entry);
            return Resolved { named: RangeId(entry.get()).into(), is_plain: true };
        }
        let (ranked, configured) = self.rule_of_name(key, name, found.is_none());
        let resolved = match configured {
            None => self.add_new(key, name, ranked, health),
            Some((folded, id)) => {
                let row = self.add_new(key, &folded, ranked, health).named.row;
                Resolved { named: Named { row, id }, is_plain: false }
            }
        };
        let row = resolved.named.row;
        if ![RangeId::NONE, RangeId::OVERFLOW].contains(&row) && self.rules.of_row(row) != ranked {
            // Sync "new-rule": with the fence in `apply_rules`, either we see its rule or it sees our row.
            fence(Ordering::SeqCst);
            // Others accept a row once it has a rule, so it gets none before this. If the name has
            // folded, a new rule for it is not the row's.
            let changed = (self.rules.count() != rules_before).then(|| self.rule_of_own_name(row));
            self.rules.assign(row, changed.flatten().unwrap_or(ranked));
        }
        resolved
    }

    fn add_new(&self, key: RowKey, name: &Name, ranked: RankedRule, health: &Counters) -> Resolved {
        let rule = self.rules.rule(ranked);
        let is_ignored = rule.is_some_and(|rule| rule.budget.is_ignored);
        let may_fold = key.kind() != Kind::Kernel as u8
            && !is_ignored
            && rule.is_none_or(|rule| rule.is_pattern);
        let taken = self.rows.len();
        let free = RANGES.saturating_sub(taken.saturating_add(self.rules.kept_back(ranked)));
        let may_add =
            free != 0 && (!is_ignored || self.ignored_rows.load(Ordering::Relaxed) < IGNORED_ROWS);
        // Names that may have ids can take half of a large table, and a quarter of a small one.
        let free_for_each = if IS_STARTER { 1 } else { 3 };
        let table = Capacity { capacity: RANGES, free, members: FAMILY_MEMBERS, free_for_each };
        let stand_in = |name: &Name, folded: &Name| {
            rule.and_then(|own| self.telling_pattern(name, folded, |rule| rule.id == own.id))
        };
        let placed = self.rows.add((key.0, *name), (may_fold.then_some(table), may_add), &stand_in);
        health.add(Health::NamesFolded, placed.was_misjudged.into());
        let row = match placed.entry {
            Some(entry) => {
                if is_ignored && usize::from(entry.get()) > taken {
                    self.ignored_rows.fetch_add(1, Ordering::Relaxed);
                }
                RangeId(entry.get())
            }
            None if is_ignored => RangeId::NONE,
            None => {
                health.count(Health::RangeTableFull);
                health.add(Health::BudgetsWithoutRow, rule.is_some().into());
                RangeId::OVERFLOW
            }
        };
        let is_plain = placed.is_settled && placed.entry.is_some();
        Resolved { named: Named { row, id: placed.id }, is_plain }
    }

    #[inline(never)]
    fn rule_of_own_name(&self, row: RangeId) -> Option<RankedRule> {
        self.row(row).map(|(key, name)| self.rule_of_name(key, &name.to_name(), false).0)
    }

    /// Holds the rows that exist against the rules, after some have been added.
    pub(crate) fn apply_rules(&self) {
        // Sync "new-rule": see `place`.
        fence(Ordering::SeqCst);
        for row in (1..=RANGES as u16).map(RangeId) {
            if let Some(ranked) = self.rule_of_own_name(row) {
                self.rules.assign(row, ranked);
            }
        }
        self.rules.mark_applied();
    }
}
