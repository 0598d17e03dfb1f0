//! A lane's short cut from a name's address or handle to its row, which spares it the hashing.
//!
//! @relation(MEM-7, TIME-1, scope=file)

use crate::limits::{CACHED_NAMES, HAS_RULES};
use crate::memory::StoredName;
use crate::model::{Counters, Health, Name, Named, RangeId, RowKey, StringId};
use crate::names::{Names, Resolved, UNNAMED};

/// Text in the application's memory, valid for one call.
pub trait Text: Copy {
    /// A hint only: the same address may hold another text next time.
    fn address(self) -> usize;
    fn to_name(self) -> Name;
    /// Whether this is exactly the text of `name`, which is not a cut one.
    fn spells(self, name: &StoredName) -> bool;
}

/// Names that have an id or cost a count are never cached, so that each of their calls is seen. All
/// zeros is an empty cache.
///
/// An entry has a row in its lowest 16 bits. For a registered string, the rest is its handle and the
/// row's key. For a text it is zero: the row is a guess, checked against its key and text on every use.
#[repr(C)]
pub(super) struct Cache {
    /// The number of rules under which the entries hold. A new rule may give any name another row.
    rules: usize,
    entries: [u64; CACHED_NAMES],
}

impl Cache {
    #[inline(always)]
    fn entry(&self, place: usize, names: &Names) -> Option<u64> {
        self.entries.get(place).copied().filter(|_| !HAS_RULES || self.rules == names.rules.count())
    }

    /// Comes before a row is asked for. If a rule comes after this, the next call drops that row's entry.
    fn catch_up(&mut self, names: &Names) {
        let rules = names.rules.count();
        if HAS_RULES && core::mem::replace(&mut self.rules, rules) != rules {
            self.entries.fill(0);
        }
    }

    #[inline(always)]
    pub fn registered(&self, key: RowKey, handle: usize, names: &Names) -> Option<RangeId> {
        let wanted = registered_word(key, handle)?;
        let entry = self.entry(place(wanted), names)?;
        (entry >> 16 == wanted).then_some(RangeId(entry as u16))
    }

    #[inline(always)]
    pub fn plain(&self, key: RowKey, text: impl Text, names: &Names) -> Option<RangeId> {
        let guess = RangeId(self.entry(plain_place(key, text), names)? as u16);
        let (its_key, name) = names.row(guess)?;
        (its_key == key && text.spells(name)).then_some(guess)
    }

    #[inline(never)]
    pub fn add_registered(
        &mut self,
        key: RowKey,
        handle: usize,
        names: &Names,
        health: &Counters,
    ) -> Named {
        self.catch_up(names);
        let (string, id) = names.registered(handle);
        let named = self.of_string(key, string, names, health);
        health.add(
            Health::BudgetsWithoutRow,
            names.is_handle_in_doubt(key, handle, named.row).into(),
        );
        if named.id.is_none() { Named { id, ..named } } else { named }
    }

    fn of_string(&mut self, key: RowKey, string: usize, names: &Names, health: &Counters) -> Named {
        if let Some(row) = self.registered(key, string, names) {
            return row.into();
        }
        let Some(name) = names.string(string) else {
            if string == usize::from(StringId::OVERFLOW.0) {
                health.count(Health::RangeTableFull);
                return RangeId::OVERFLOW.into();
            }
            health.count(Health::BadArguments);
            return names.add_row(key, &Name::new(UNNAMED), health).named;
        };
        let Resolved { named, is_plain } = names.add_row(key, &name.to_name(), health);
        if let Some(word) = registered_word(key, string).filter(|_| is_plain)
            && let Some(entry) = self.entries.get_mut(place(word))
        {
            *entry = word << 16 | u64::from(named.row.0);
        }
        named
    }

    #[inline(never)]
    pub fn add_plain(
        &mut self,
        key: RowKey,
        text: impl Text,
        names: &Names,
        health: &Counters,
    ) -> Named {
        self.catch_up(names);
        let name = text.to_name();
        health.add(Health::NamesCut, name.is_cut().into());
        let resolved = names.add_row(key, &name, health);
        if let Some(guess) = self.entries.get_mut(plain_place(key, text))
            && resolved.is_plain
            && !name.is_cut()
        {
            *guess = resolved.named.row.0.into();
        }
        resolved.named
    }
}

#[inline(always)]
fn registered_word(key: RowKey, handle: usize) -> Option<u64> {
    Some(u64::from(u16::try_from(handle).ok()?) << 32 | u64::from(key.0))
}

#[inline(always)]
fn plain_place(key: RowKey, text: impl Text) -> usize {
    place(text.address() as u64 ^ u64::from(key.0) << 32)
}

/// The top bits of a product with 2⁶⁴ / φ, which keep neighbouring words apart.
#[inline(always)]
fn place(word: u64) -> usize {
    (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> const { 64 - CACHED_NAMES.ilog2() }) as usize
}
