//! A lane's short cut from a name's address or handle to its row, which spares it the hashing.

use crate::health::{Counters, Health};
use crate::limits::CACHED_NAMES;
use crate::names::{Name, Names, RangeId, RowKey, StringId, UNNAMED};

/// Text in the application's memory, valid for one call.
pub trait Text: Copy {
    /// A hint only: the same address may hold another text next time.
    fn address(self) -> usize;
    fn to_name(self) -> Name;
    /// Whether this is exactly the text of `name`, which is not a cut one.
    fn spells(self, name: &Name) -> bool;
}

/// Names that cost a health counter are never cached, so that each of
/// their calls is counted.
#[repr(C)]
pub(super) struct Cache {
    /// A string's handle and a key in the upper 48 bits, and their row in the rest.
    registered: [u64; CACHED_NAMES],
    /// Guesses, checked against the row's key and text on every use.
    plain: [RangeId; CACHED_NAMES],
}

impl Cache {
    pub const EMPTY: Self =
        Self { registered: [0; CACHED_NAMES], plain: [RangeId::NONE; CACHED_NAMES] };

    #[inline(always)]
    pub fn registered(
        &mut self,
        key: RowKey,
        handle: usize,
        names: &Names,
        health: &Counters,
    ) -> RangeId {
        let Ok(string) = u16::try_from(handle) else {
            return add_registered(key, handle, names, health).0;
        };
        let wanted = u64::from(string) << 32 | u64::from(key.0);
        let Some(entry) = self.registered.get_mut(place(wanted)) else { return RangeId::OVERFLOW };
        if *entry >> 16 == wanted {
            return RangeId(*entry as u16);
        }
        let (row, cacheable) = add_registered(key, handle, names, health);
        if cacheable {
            *entry = wanted << 16 | u64::from(row.0);
        }
        row
    }

    #[inline(always)]
    pub fn plain(
        &mut self,
        key: RowKey,
        text: impl Text,
        names: &Names,
        health: &Counters,
    ) -> RangeId {
        let hint = text.address() as u64 ^ u64::from(key.0) << 32;
        let Some(guess) = self.plain.get_mut(place(hint)) else { return RangeId::OVERFLOW };
        match names.row(*guess) {
            Some((its_key, name)) if its_key == key && text.spells(name) => *guess,
            _ => add_plain(guess, key, text, names, health),
        }
    }
}

/// The top bits of a product with 2⁶⁴ / φ, which keep neighbouring words apart.
#[inline(always)]
fn place(word: u64) -> usize {
    (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> const { 64 - CACHED_NAMES.ilog2() }) as usize
}

#[cold]
#[inline(never)]
fn add_registered(key: RowKey, handle: usize, names: &Names, health: &Counters) -> (RangeId, bool) {
    if let Some(name) = names.string(handle) {
        let resolved = names.add_row(key, name, health);
        (resolved.row, resolved.is_plain)
    } else if handle == usize::from(StringId::OVERFLOW.0) {
        health.count(Health::RangeTableFull);
        (RangeId::OVERFLOW, false)
    } else {
        health.count(Health::BadArguments);
        (names.add_row(key, &Name::new(UNNAMED), health).row, false)
    }
}

#[cold]
#[inline(never)]
fn add_plain(
    guess: &mut RangeId,
    key: RowKey,
    text: impl Text,
    names: &Names,
    health: &Counters,
) -> RangeId {
    let name = text.to_name();
    health.add(Health::NamesCut, name.is_cut().into());
    let resolved = names.add_row(key, &name, health);
    if resolved.is_plain && !name.is_cut() {
        *guess = resolved.row;
    }
    resolved.row
}
