//! Giving a name its row, and the row its rule.
//!
//! @relation(DATA-12, DATA-13, DET-15, scope=file)

use super::folding::{Allowance, Keyed, Placed};
use super::long::LongName;
use super::rules::Ruling;
use super::{DomainId, Kind, Name, Names, RangeId, RowKey, StringId, pattern};
use crate::health::{Counters, Health};
use crate::limits::{NUMBERED_NAMES, RANGES};
use core::sync::atomic::{Ordering, fence};

const ALLOWANCE: Allowance = Allowance { family: NUMBERED_NAMES, total: RANGES / 4 };
/// A name that is left out gets a row so that lanes can cache it, while there are fewer such than this.
const IGNORED_ROWS: usize = RANGES / 4;

/// A row, and whether the same name will give the same row at no cost to any health counter.
pub struct Resolved {
    pub row: RangeId,
    pub is_plain: bool,
}

impl Names {
    /// Finds or makes the row of `name`.
    pub fn add_row(&self, key: RowKey, name: &Name, health: &Counters) -> Resolved {
        let domain = key.domain();
        let known = domain == DomainId::DEFAULT || self.domain(domain).is_some();
        let made_up = !known && domain != DomainId::OTHER;
        health.add(Health::BadArguments, made_up.into());
        let key = if known { key } else { key.in_domain(DomainId::OTHER) };
        let resolved = self.place(&Keyed { key: key.0, name: *name }, health);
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
            self.place(
                &Keyed { key: RowKey::new(Kind::Kernel, DomainId::DEFAULT, long).0, name },
                health,
            )
            .row
        })
    }

    fn place(&self, entry: &Keyed, health: &Counters) -> Resolved {
        let (hash, rules_before) = (entry.hash(), self.rules.count());
        let found = self.rows.find(hash, entry).map(|id| RangeId(id.get()));
        // A row's maker may have been stopped short of giving it its rule.
        if let Some(row) = found.filter(|row| self.rules.ruling(*row) != Ruling::UNKNOWN) {
            return Resolved { row, is_plain: true };
        }
        let ruling = self.ruling_of(entry);
        let resolved = found.map_or_else(
            || self.add_new(hash, entry, ruling, health),
            |row| Resolved { row, is_plain: true },
        );
        if ![RangeId::NONE, RangeId::OVERFLOW].contains(&resolved.row) {
            // Sync "new-rule": with the fence in `apply_rules`, either we see its rule or it sees our row.
            fence(Ordering::SeqCst);
            // Others accept a row once it has a ruling, so it gets none before this. If the name has
            // folded, a new rule for it is not the row's.
            let own = self.rows.get(resolved.row.index());
            let changed = own.filter(|_| self.rules.count() != rules_before);
            self.rules.assign(resolved.row, changed.map_or(ruling, |own| self.ruling_of(own)));
        }
        resolved
    }

    fn add_new(&self, hash: u64, entry: &Keyed, ruling: Ruling, health: &Counters) -> Resolved {
        let rule = self.rules.rule(ruling);
        let is_ignored = rule.is_some_and(|rule| rule.budget.is_ignored);
        let may_fold = RowKey(entry.key).kind() != Kind::Kernel as u8
            && !is_ignored
            && rule.is_none_or(|rule| rule.is_pattern);
        let has_room = self.rows.len().saturating_add(self.rules.kept_back(ruling)) < RANGES
            && (!is_ignored || self.ignored_rows.load(Ordering::Relaxed) < IGNORED_ROWS);
        let folded_name = || rule.and_then(|rule| self.folded_name(rule));
        let (row, is_plain) = match self.rows.add(
            hash,
            entry,
            may_fold.then_some(ALLOWANCE),
            folded_name,
            has_room,
        ) {
            Placed::Exact(id) => {
                self.ignored_rows.fetch_add(is_ignored.into(), Ordering::Relaxed);
                (RangeId(id.get()), true)
            }
            Placed::Folded(id) => {
                health.count(Health::NamesFolded);
                (RangeId(id.get()), false)
            }
            Placed::Full if is_ignored => (RangeId::NONE, false),
            Placed::Full => {
                health.count(Health::RangeTableFull);
                health.add(Health::BudgetsWithoutRow, rule.is_some().into());
                (RangeId::OVERFLOW, false)
            }
        };
        Resolved { row, is_plain }
    }

    /// A kernel goes by its symbol, and by each identifier in that.
    fn ruling_of(&self, entry: &Keyed) -> Ruling {
        let key = RowKey(entry.key);
        let find = |name: &Name| self.rules.find(key, name.bytes(), self.find_string(name));
        if key.kind() == Kind::Trigger as u8 {
            Ruling::TRIGGER
        } else if self.rules.count() == 0 {
            Ruling::NONE
        } else if key.kind() == Kind::Kernel as u8 {
            let symbol = self.long_name(key).map_or(entry.name.bytes(), LongName::bytes);
            pattern::identifiers(symbol)
                .map(|it| find(&Name::new(it)))
                .fold(find(&entry.name), Ruling::max)
        } else {
            find(&entry.name)
        }
    }

    /// Holds the rows that exist against the rules, after some have been added.
    pub(crate) fn apply_rules(&self) {
        // Sync "new-rule": see `place`.
        fence(Ordering::SeqCst);
        for row in 1..=RANGES {
            if let Some(entry) = self.rows.get(row) {
                self.rules.assign(RangeId(row as u16), self.ruling_of(entry));
            }
        }
        self.rules.mark_applied();
    }
}
