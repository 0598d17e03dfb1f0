//! Registered strings, and the names of categories, threads and rules.
//!
//! @relation(DATA-12, DATA-13, DATA-14, scope=file)

use super::families::Room;
use super::folding::Placed;
use super::{Name, Names, StringId};
use crate::frame::records::{Id, scope};
use crate::health::{Counters, Health};
use crate::limits::{FAMILY_MEMBERS, HAS_IDS, STRINGS};
use crate::memory::Kept;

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
    pub(super) fn place_string(&self, name: &Name, may_fold: bool, health: &Counters) -> Placed {
        let room = Room {
            capacity: STRINGS,
            free: STRINGS.saturating_sub(self.strings.len()),
            members: FAMILY_MEMBERS + FAMILY_MEMBERS / 8,
            free_for_each: 1,
        };
        // A string has no domain yet, so any rule's pattern counts.
        let stand_in = |name: &Name, folded: &Name| {
            self.telling_pattern(name, folded, |rule| rule.scope != scope::GPU)
        };
        let placed = self.strings.add((0, *name), (may_fold.then_some(room), true), &stand_in);
        health.add(Health::NamesCut, name.is_cut().into());
        health.add(Health::NamesFolded, placed.was_misjudged.into());
        health.add(Health::StringTableFull, placed.entry.is_none().into());
        placed
    }

    #[inline(never)]
    pub(super) fn find_string(&self, name: &Name) -> Option<StringId> {
        self.strings.find(0, &name.cut_if(false)).map(|id| StringId(id.get()))
    }

    pub fn string(&self, handle: usize) -> Option<&Kept> {
        self.strings.get(handle).map(|entry| &entry.name)
    }
}

pub(super) fn string_of(placed: &Placed) -> StringId {
    placed.entry.map_or(StringId::OVERFLOW, |id| StringId(id.get()))
}
