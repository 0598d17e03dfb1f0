//! Ids where more than one thread can see them.

use crate::bound::at_most;
use crate::limits::{ID_WORDS, REGISTERED_IDS};
use crate::memory::{Array, zeroed};
use crate::model::{Id, mix};
use crate::sync::AtomicU64;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

/// Its reader finds out by other means whether it has changed meanwhile.
pub(crate) struct SharedId([AtomicU64; ID_WORDS.div_ceil(2)]);

zeroed!(SharedId);

impl SharedId {
    #[inline(always)]
    pub fn store(&self, id: &Id) {
        let [first, second, third] = id.to_pairs();
        let store = |index: usize, pair| self.0.get(index).map(|place| place.store(pair, Relaxed));
        _ = (store(0, first), store(1, second), store(2, third));
    }

    #[inline(always)]
    pub fn load(&self) -> Id {
        let pair = |index: usize| self.0.get(index).map_or(0, |pair| pair.load(Relaxed));
        Id::of_pairs([pair(0), pair(1), pair(2)])
    }
}

/// The ids of the strings that were registered last. Python registers every name, just before its use.
/// Each lies under the hash of its string's text, and has a seal that shows when it has been displaced.
pub(super) struct RegisteredIds(Array<Sealed, REGISTERED_IDS, 16>);

struct Sealed {
    id: SharedId,
    /// The id's checksum and the hash, in one.
    seal: AtomicU32,
}

zeroed!(Sealed);

impl RegisteredIds {
    pub const fn new() -> Self {
        Self(Array::new())
    }

    /// @relation(DATA-30, scope=function)
    pub fn add(&self, hash: u32, id: &Id) {
        if !id.is_none()
            && let Some(place) = self.0.claim(place(hash))
        {
            place.id.store(id);
            place.seal.store(checksum(id) ^ hash, Relaxed);
        }
    }

    /// @relation(DATA-30, scope=function)
    pub fn get(&self, hash: u32) -> Id {
        let found = self.0.get(place(hash)).map(|it| (it.id.load(), it.seal.load(Relaxed)));
        found.filter(|(id, seal)| checksum(id) ^ hash == *seal).map_or(Id::NONE, |(id, _)| id)
    }
}

fn checksum(id: &Id) -> u32 {
    at_most!(ID_WORDS, &id.0).fold(0, |sum, word| mix(sum ^ u64::from(*word))) as u32
}

fn place(hash: u32) -> usize {
    (hash as usize).checked_rem(REGISTERED_IDS).unwrap_or(0)
}

#[cfg(test)]
#[path = "../../tests/unit/shared_id.rs"]
mod tests;
