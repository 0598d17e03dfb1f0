//! Decides when the members of a family stop getting entries of their own.
//!
//! A name that has run once may be a thing at warm-up or carry an id, and only time can tell. So it gets
//! an entry, and the host later folds those that never came again. A family is recognised as one of ids
//! when it has `FAMILY_MEMBERS`, or earlier if the table is in danger:
//!
//! - When the members that have not come again take their share of what is free, every family that exists
//!   then is crowded: it is recognised at its next new member, if it has more than a few such.
//! - The table's last eighth is kept from all but the first few members of a family.
//!
//! The names that are folded are remembered for a while. If the family was recognised early, it may be one of
//! things after all, and a name that comes again gets its entry then. In a large family it must come four
//! times, and most must not. Counts here are only estimates under a race, which moves a decision by a member
//! and loses nothing.
//!
//! **States.** A family is open, then perhaps crowded, and then recognised for good.
//!
//! **Invariant.** Once recognised, a family folds by the same fields, and no entry is ever taken back.
//!
//! **Callers.** Any thread that meets a new name.

use super::trend::{Trend, choose_ids};
use crate::bound::{at_most, turns};
use crate::limits::{FAMILIES, FIELDS, NAME_BYTES, REMEMBERED_NAMES};
use crate::memory::{Array, Table, slots_for, zeroed};
use crate::model::fields::{Choice, Fields};
use crate::model::{hash_of, mix, two_bits};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicUsize};

/// "A few" members are this many, or fewer in a small table.
const MOST_FEW: usize = 16;
/// The places where a folded name may be remembered.
const WAYS: usize = 4;
/// A remembered name's lowest bits count how often it has come, up to this.
const MOST_SIGHTINGS: u32 = 3;
/// With one field there is nothing to choose, and so no need to know its values.
const VALUE_WORDS: usize = if FIELDS == 1 { 0 } else { 4 * FAMILIES };

/// The state of the table that a new name asks to enter.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub capacity: usize,
    pub free: usize,
    /// Entries for one family.
    pub members: usize,
    /// Members that have not come again may take one entry for so many free ones.
    pub free_for_each: usize,
}

pub(super) enum Decision {
    /// It gets an entry, as a member of the family with this id, or of none.
    Keep(u16),
    /// `repeats` says that most members came more than once, so that the ids do too.
    Fold { family: u16, ids: Choice, repeats: bool },
}

pub(super) struct Families {
    names: Table<u64, FAMILIES, { slots_for(FAMILIES) }>,
    families: Array<Family, FAMILIES, 64>,
    /// Two bits for each value that a field of a family has had. A new one may seem known, rarely.
    values: Array<AtomicU32, VALUE_WORDS, 16>,
    /// Hashes of the names that were folded. A later one may displace one.
    folded: Array<Ways, { REMEMBERED_NAMES / WAYS }, 64>,
    /// Members since the last crowding that have not come again.
    unproven: AtomicUsize,
    /// Families up to this id are crowded.
    crowded: AtomicUsize,
}

struct Family {
    members: AtomicU16,
    /// Members that have come again, as far as that matters.
    returned: AtomicU16,
    /// The fields that are ids, once it has been recognised.
    ids: AtomicU16,
    is_hexadecimal: AtomicBool,
    /// Each field's [`Trend`].
    values: [AtomicU16; FIELDS],
    grew_at: [AtomicU16; FIELDS],
}

struct Ways([AtomicU32; WAYS]);

zeroed!(Family);
zeroed!(Ways);

impl Family {
    /// Whether it has `most` members; and whether most of those have come again, so that its ids repeat.
    #[inline(always)]
    fn state(&self, most: usize) -> (bool, bool) {
        let members = usize::from(self.members.load(Relaxed));
        let is_large = members >= most;
        (is_large, is_large && usize::from(self.returned.load(Relaxed)) >= members / 2)
    }
}

impl Families {
    pub const fn new() -> Self {
        Self {
            names: Table::new(),
            families: Array::new(),
            values: Array::new(),
            folded: Array::new(),
            unproven: AtomicUsize::new(0),
            crowded: AtomicUsize::new(0),
        }
    }

    /// For a name without an entry, whose hash is `hash`. `was_misjudged` is set if it has been folded before.
    ///
    /// @relation(MEM-4, DATA-14, scope=function)
    #[inline(never)]
    pub fn judge(
        &self,
        (key, fields, hash): (u32, &Fields<'_>, u64),
        table: Capacity,
        was_misjudged: &mut bool,
    ) -> Decision {
        let is_short = table.free <= table.capacity / 8;
        let is_numbered = fields.chosen(Choice::ALL).any(|field| !field.is_word());
        let family_hash = fields.family().hash(key);
        let id = if is_numbered {
            self.names.add(family_hash, &family_hash).map(|added| added.id)
        } else {
            self.names.find(family_hash, &family_hash)
        };
        let Some((id, family)) = id.and_then(|id| Some((id.get(), self.family(id.get())?))) else {
            let everything = Decision::Fold { family: 0, ids: Choice::ALL, repeats: false };
            return if is_numbered && is_short { everything } else { Decision::Keep(0) };
        };
        let mut ids = Choice(family.ids.load(Relaxed));
        if ids.0 == 0 {
            if !is_numbered {
                return Decision::Keep(0);
            }
            let found = self.observe(family, family_hash, fields);
            if !self.is_due(id, family, found, table) {
                return Decision::Keep(id);
            }
            let first = family.ids.compare_exchange(0, found.0, Relaxed, Relaxed);
            ids = first.map_or_else(Choice, |_| found);
        }
        let is_word = || fields.chosen(ids).any(|field| field.is_word());
        if !family.is_hexadecimal.load(Relaxed) && is_word() {
            return Decision::Keep(0);
        }
        let (is_large, repeats) = family.state(table.members);
        let sightings =
            if self.folds_as_new(id, hash, table.members) { 0 } else { self.count_again(hash) };
        if sightings == 1 {
            family.returned.fetch_add(1, Relaxed);
        }
        if sightings >= if is_large { MOST_SIGHTINGS } else { 1 } {
            *was_misjudged = true;
            if !is_short {
                return Decision::Keep(0);
            }
        }
        Decision::Fold { family: id, ids, repeats }
    }

    /// For a name of a recognised family: remembers it, unless it has come before. Where all its places are taken,
    /// what is in them chooses one, so that two names do not displace each other for ever.
    ///
    /// @relation(DATA-14, scope=function)
    #[inline(always)]
    pub fn folds_as_new(&self, id: u16, hash: u64, most_members: usize) -> bool {
        let Some(family) = self.family(id) else { return false };
        let (is_large, repeats) = family.state(most_members);
        if let Some((Ways(ways @ [a, b, c, d]), print)) = self.ways(hash).filter(|_| !repeats) {
            let (mut turn, mut used) = (print, 0_usize);
            let mut has_it = |place: &AtomicU32| {
                let held = place.load(Relaxed);
                (turn, used) = (turn ^ held, used.wrapping_add((held != 0).into()));
                held ^ print <= MOST_SIGHTINGS
            };
            if has_it(a) || has_it(b) || has_it(c) || has_it(d) {
                core::hint::cold_path();
                return false;
            }
            // They fill up from the first.
            let way = if used < WAYS { used } else { (turn >> 8) as usize % WAYS };
            ways.get(way).inspect(|place| place.store(print | 1, Relaxed));
        }
        if !is_large {
            family.members.fetch_add(1, Relaxed);
        }
        true
    }

    /// Returns how often a name that is remembered has come before.
    fn count_again(&self, hash: u64) -> u32 {
        let Some((Ways(ways), print)) = self.ways(hash) else { return 0 };
        let mut all = at_most!(WAYS, ways).map(|place| (place, place.load(Relaxed) ^ print));
        all.find(|it| it.1 <= MOST_SIGHTINGS).map_or(0, |(place, sightings)| {
            place.store(print | sightings.wrapping_add(1).min(MOST_SIGHTINGS), Relaxed);
            sightings
        })
    }

    /// Where a name may be remembered, and as what.
    #[inline(always)]
    fn ways(&self, hash: u64) -> Option<(&Ways, u32)> {
        let ways = self.folded.claim(place(hash, REMEMBERED_NAMES) / WAYS)?;
        Some((ways, (hash >> 32) as u32 & !MOST_SIGHTINGS))
    }

    /// Adds a name's values to its family's trends, and returns the fields that now look like ids.
    ///
    /// @relation(DATA-14, scope=function)
    fn observe(&self, family: &Family, family_hash: u64, fields: &Fields<'_>) -> Choice {
        let members = family.members.load(Relaxed).wrapping_add(1);
        let (mut trends, mut count) = ([Trend::default(); FIELDS], 0);
        let turns = turns!(NAME_BYTES);
        fields.chosen(Choice::ALL).for_each(|field| {
            count = field.place.wrapping_add(1);
            if field.is_hexadecimal() {
                family.is_hexadecimal.store(true, Relaxed);
            }
            let hash =
                mix(hash_of(turns.of(field.text)) ^ family_hash.wrapping_add(field.place as u64));
            let bits = two_bits(hash);
            let word = self.values.claim(place(hash, VALUE_WORDS));
            // On x86-64, asking the update for the bits before would make it a loop that retries.
            let is_new = word.is_none_or(|word| word.load(Relaxed) & bits != bits);
            word.inspect(|word| _ = word.fetch_or(bits, Relaxed));
            let own = family.values.get(field.place).zip(family.grew_at.get(field.place));
            if let Some(((values, grew_at), trend)) = own.zip(trends.get_mut(field.place)) {
                if is_new {
                    values.fetch_add(1, Relaxed);
                    grew_at.store(members, Relaxed);
                }
                *trend = Trend { values: values.load(Relaxed), grew_at: grew_at.load(Relaxed) };
            }
        });
        if FIELDS == 1 {
            Choice::ALL
        } else {
            choose_ids(trends.get(..count).unwrap_or_default(), members)
        }
    }

    /// Whether to recognise the family now, with these ids.
    ///
    /// @relation(DATA-14, scope=function)
    fn is_due(&self, id: u16, family: &Family, ids: Choice, table: Capacity) -> bool {
        if self.unproven.load(Relaxed).saturating_mul(table.free_for_each) > table.free {
            self.unproven.store(0, Relaxed);
            self.crowded.store(self.names.claimed(), Relaxed);
        }
        let few = (table.capacity / 256).clamp(2, MOST_FEW);
        // In a family's first members, a camera's number is as new as a timestamp.
        let is_ambiguous = FIELDS != 1 && ids.0.count_ones() > 1;
        let enough = if is_ambiguous { few.wrapping_mul(3) } else { few };
        let (members, returned) =
            (usize::from(family.members.load(Relaxed)), usize::from(family.returned.load(Relaxed)));
        let unproven = members.saturating_sub(returned);
        members >= table.members
            || (members >= few && table.free <= table.capacity / 8)
            || (unproven >= enough && usize::from(id) <= self.crowded.load(Relaxed))
    }

    /// A name that was to be kept has got its entry.
    pub fn count_member(&self, id: u16) {
        if let Some(family) = self.family(id) {
            family.members.fetch_add(1, Relaxed);
            self.unproven.fetch_add(1, Relaxed);
        }
    }

    /// A member that has been counted has come for the second time.
    #[inline(never)]
    pub fn count_return(&self, id: u16) {
        if let Some(family) = self.family(id) {
            family.returned.fetch_add(1, Relaxed);
            self.unproven.store(self.unproven.load(Relaxed).saturating_sub(1), Relaxed);
        }
    }

    pub fn is_recognised(&self, id: u16) -> bool {
        self.family(id).is_some_and(|family| family.ids.load(Relaxed) != 0)
    }

    #[inline(always)]
    fn family(&self, id: u16) -> Option<&Family> {
        self.families.claim(usize::from(id).wrapping_sub(1))
    }
}

fn place(hash: u64, places: usize) -> usize {
    (hash as usize).checked_rem(places).unwrap_or(0)
}

#[cfg(test)]
#[path = "../../tests/unit/families.rs"]
mod tests;
