//! A table of names that an id in a name ("step 48213") cannot fill. Once `families` has recognised the
//! id, further names become one with `#` in its place ("step #").
//!
//! Names with a budget are counted and judged by themselves, as if there were no others, and the others
//! leave them a reserve. So no flood of other names changes where one of them goes.

use super::families::{Capacity, Decision, Families};
use crate::bound::{only_for, turns, way};
use crate::limits::{FAMILIES, FIELDS, HAS_RULES};
use crate::memory::{Added, Array, StoredName, Table};
use crate::model::{Id, Name, StringId, is_same_name, mix};
use core::num::NonZeroU16;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU16, AtomicUsize};

/// What is left of a name may have a slower id, such as a batch's beside a frame's.
const FOLDS: usize = if FIELDS == 1 { 1 } else { 3 };
/// An entry's mark has the number of its family, or of the one that is folded into it.
const FAMILY: u16 = BUDGETED - 1;
/// That is a family of names with a budget.
const BUDGETED: u16 = 1 << 13;
const _: () = assert!(FAMILIES < BUDGETED as usize);
/// It is a member that has come only once.
const UNPROVEN: u16 = 1 << 14;
/// The ids that are folded into it come more than once.
const REPEATS: u16 = 1 << 15;

fn family_in(mark: u16) -> u16 {
    mark & FAMILY
}

/// A name, and whatever else tells two entries apart.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Keyed {
    pub key: u32,
    pub name: StoredName,
}

impl Keyed {
    pub fn new(key: u32, name: &Name) -> Option<Self> {
        Some(Self { key, name: StoredName::new(name)? })
    }

    pub fn is(&self, key: u32, name: &Name) -> bool {
        self.key == key
            && self.name.is_cut() == name.is_cut()
            && is_same_name(self.name.bytes(), name.bytes())
    }
}

/// Where a name went.
pub(super) struct Placed {
    /// `None` if there was no space.
    pub entry: Option<NonZeroU16>,
    pub id: Id,
    pub is_folded: bool,
    /// The name has an entry of its own, and need not be seen again.
    pub is_settled: bool,
    /// It has come again, after it was folded for lack of space.
    pub was_misjudged: bool,
    /// The family by which it has joined an entry that was there, or 0.
    pub family: u16,
}

impl Placed {
    pub fn string(&self) -> StringId {
        self.entry.map_or(StringId::OVERFLOW, |id| StringId(id.get()))
    }
}

/// On what terms a name comes to the table.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub has_budget: bool,
    /// Without it, the name never folds.
    pub folding: Option<Capacity>,
    /// If not, it can only join an entry that is there.
    pub may_add: bool,
}

/// The names without a budget, or those with one.
struct Class {
    entries: AtomicUsize,
    families: Families,
}

pub(super) struct FoldingTable<const N: usize, const SLOTS: usize> {
    names: Table<Keyed, N, SLOTS>,
    others: Class,
    budgeted: [Class; HAS_RULES as usize],
    marks: Array<AtomicU16, N, 16>,
    /// How many are marked so.
    unproven: AtomicUsize,
}

impl Class {
    const fn new() -> Self {
        Self { entries: AtomicUsize::new(0), families: Families::new() }
    }
}

impl<const N: usize, const SLOTS: usize> FoldingTable<N, SLOTS> {
    pub const fn new() -> Self {
        Self {
            names: Table::new(),
            others: Class::new(),
            budgeted: [const { Class::new() }; _],
            marks: Array::new(),
            unproven: AtomicUsize::new(0),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: usize) -> Option<&Keyed> {
        self.names.get(id)
    }

    pub fn len(&self) -> usize {
        self.names.claimed()
    }

    fn class(&self, has_budget: bool) -> &Class {
        self.budgeted.first().filter(|_| has_budget).unwrap_or(&self.others)
    }

    fn families(&self, family: u16) -> &Families {
        &self.class(family & BUDGETED != 0).families
    }

    /// How many entries a name may take for free. Each class goes by a table of `common` entries, of which
    /// the others leave `reserved`. Any name leaves `kept_back` of the real table.
    ///
    /// @relation(DET-15, scope=function)
    pub fn free(
        &self,
        has_budget: bool,
        common: usize,
        reserved: usize,
        kept_back: usize,
    ) -> usize {
        let unused = N.saturating_sub(self.len().saturating_add(kept_back));
        let own = common.saturating_sub(self.class(has_budget).entries.load(Relaxed));
        match has_budget {
            false => own.saturating_sub(reserved).min(unused),
            // Only when the reserve runs out do they notice the others.
            true if unused <= N.saturating_sub(common) / 4 => unused,
            true => own.max(1),
        }
    }

    /// Without those that have a number in them, and have come only once.
    pub fn recurring(&self) -> usize {
        self.len().saturating_sub(self.unproven.load(Relaxed))
    }

    /// It does not count as a use of the name.
    #[inline(never)]
    pub fn find(&self, key: u32, name: &Name) -> Option<NonZeroU16> {
        self.names.find_by(name.hash(key), |entry| entry.is(key, name))
    }

    /// Whether no name with this hash has an entry.
    #[inline(always)]
    pub fn lacks(&self, hash: u64) -> bool {
        self.names.is_vacant(hash) || self.probe(hash).is_none()
    }

    #[inline(never)]
    fn probe(&self, hash: u64) -> Option<NonZeroU16> {
        self.names.find_by(hash, |_| true)
    }

    /// For a name without an entry, which is like one that `add` has folded by this family. Says whether
    /// it folds too, for the plain reason that it has not come before. If not, nothing has changed.
    #[inline(always)]
    pub fn folds_as_new(&self, family: u16, hash: u64, members: usize) -> bool {
        self.families(family).folds_as_new(family_in(family), hash, members)
    }

    /// Notes that an entry's name has come again.
    #[inline(never)]
    pub fn note_return(&self, entry: NonZeroU16) {
        // Nothing else changes such a mark, so the exchange fails only if another thread has noted the same.
        if let Some(mark) = self.marks.get(usize::from(entry.get()).wrapping_sub(1))
            && let before = mark.load(Relaxed)
            && before & UNPROVEN != 0
            && mark.compare_exchange(before, before & !UNPROVEN, Relaxed, Relaxed).is_ok()
        {
            self.families(before).count_return(family_in(before));
            self.unproven.fetch_sub(1, Relaxed);
        }
    }

    /// Whether it has a number in it, and has come only once.
    pub fn is_unproven(&self, entry: u16) -> bool {
        self.mark(entry) & UNPROVEN != 0
    }

    /// 0 is none.
    pub fn family(&self, entry: u16) -> u16 {
        family_in(self.mark(entry))
    }

    /// Whether further members of its family are folded.
    pub fn is_of_ids(&self, entry: u16) -> bool {
        self.families(self.mark(entry)).is_recognised(self.family(entry))
    }

    pub fn has_repeating_ids(&self, entry: u16) -> bool {
        self.mark(entry) & REPEATS != 0
    }

    fn mark(&self, entry: u16) -> u16 {
        self.marks.get(usize::from(entry).wrapping_sub(1)).map_or(0, |mark| mark.load(Relaxed))
    }

    /// Finds or makes the name's entry. `stand_in` sees a name and its folded form, and may give another.
    ///
    /// @relation(DATA-14, DATA-30, scope=function)
    #[inline(never)]
    pub fn add(
        &self,
        (key, mut name): (u32, Name),
        terms: Terms,
        stand_in: impl Fn(&Name, &Name) -> Option<Name>,
    ) -> Placed {
        let mut placed = Placed {
            entry: None,
            id: Id::NONE,
            is_folded: false,
            is_settled: true,
            was_misjudged: false,
            family: 0,
        };
        let (mut mark, mut folds_left) = (if terms.has_budget { BUDGETED } else { 0 }, FOLDS);
        // Each turn but the last uses up a fold.
        let turns = turns!(FOLDS);
        loop {
            let (hash, is_it) = (name.hash(key), |entry: &Keyed| entry.is(key, &name));
            if let Some(entry) = self.names.find_by(hash, is_it) {
                self.note_return(entry);
                let family = if family_in(mark) == 0 { 0 } else { mark & !REPEATS };
                return Placed { entry: Some(entry), family, ..placed };
            }
            only_for::<{ way::NEW_NAME }>();
            let fields = name.fields();
            let decision =
                terms.folding.filter(|_| folds_left != 0).map_or(Decision::Keep(0), |table| {
                    self.families(mark).judge(
                        (key, &fields, hash),
                        table,
                        &mut placed.was_misjudged,
                    )
                });
            let (family, ids, repeats) = match decision {
                Decision::Fold { family, ids, repeats } => (family, ids, repeats),
                Decision::Keep(family) => {
                    let added = self.insert(hash, (key, &name), terms);
                    if let Some(added) = added.as_ref().filter(|added| added.is_new) {
                        self.begin(added.id, family, mark);
                    }
                    let is_settled = placed.is_settled && family == 0;
                    return Placed { entry: added.map(|added| added.id), is_settled, ..placed };
                }
            };
            turns.take();
            if placed.id.is_none() {
                placed.id = Id::new(fields.id(ids));
            }
            let folded = fields.folded(ids);
            (name, folds_left) = stand_in(&name, &folded)
                .map_or((folded, folds_left.wrapping_sub(1)), |other| (other, 0));
            (placed.is_folded, placed.is_settled) = (true, false);
            mark = mark & BUDGETED | family | if repeats { REPEATS } else { 0 };
        }
    }

    /// The same for the name of a rule, which never folds and always has a claim to space.
    pub fn add_for_rule(&self, name: &Name) -> Option<NonZeroU16> {
        let terms = Terms { has_budget: true, folding: None, may_add: true };
        let entry = self.insert(name.hash(0), (0, name), terms)?.id;
        self.note_return(entry);
        Some(entry)
    }

    /// Finds or makes a further entry for the name of one that is there. `variant` tells them apart.
    ///
    /// @relation(DET-14, scope=function)
    #[inline(never)]
    pub fn add_variant(&self, entry: NonZeroU16, variant: u32, terms: Terms) -> Option<NonZeroU16> {
        let Keyed { key, name } = self.get(entry.get().into())?;
        let name = name.to_name();
        let hash = mix(name.hash(*key) ^ u64::from(variant));
        let found = self.names.find_by(hash, |entry| entry.is(*key, &name));
        found.or_else(|| Some(self.insert(hash, (*key, &name), terms)?.id))
    }

    #[inline(never)]
    fn insert(&self, hash: u64, (key, name): (u32, &Name), terms: Terms) -> Option<Added> {
        let add = || self.names.add_by(hash, |entry| entry.is(key, name), || Keyed::new(key, name));
        let added = terms.may_add.then(add).flatten()?;
        self.class(terms.has_budget).entries.fetch_add(added.is_new.into(), Relaxed);
        Some(added)
    }

    /// The family counts the member first, so that a return never finds it uncounted.
    #[inline(never)]
    fn begin(&self, entry: NonZeroU16, family: u16, mark: u16) {
        self.families(mark).count_member(family);
        self.unproven.fetch_add((family != 0).into(), Relaxed);
        let mark = if family == 0 { mark } else { mark & !FAMILY | UNPROVEN | family };
        let place = (family_in(mark) != 0)
            .then(|| self.marks.claim(usize::from(entry.get()).wrapping_sub(1)));
        if let Some(place) = place.flatten() {
            place.store(mark, Relaxed);
        }
    }
}

#[cfg(test)]
#[path = "../../tests/unit/folding.rs"]
mod tests;
