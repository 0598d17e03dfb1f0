//! Ids where more than one thread can see them.
//!
//! @relation(DATA-30, scope=file)

use crate::limits::{ID_WORDS, REGISTERED_IDS};
use crate::memory::{Array, zeroed};
use crate::model::{Id, mix};
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

/// Its reader finds out by other means whether it has changed meanwhile.
pub(crate) struct SharedId([AtomicU32; ID_WORDS]);

zeroed!(SharedId);

impl SharedId {
    #[inline(always)]
    pub fn store(&self, id: &Id) {
        self.0.iter().zip(id.0).for_each(|(place, word)| place.store(word, Relaxed));
    }

    #[inline(always)]
    pub fn load(&self) -> Id {
        Id(self.0.each_ref().map(|word| word.load(Relaxed)))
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

    pub fn add(&self, hash: u32, id: &Id) {
        if !id.is_none()
            && let Some(place) = self.0.claim(place(hash))
        {
            place.id.store(id);
            place.seal.store(checksum(id) ^ hash, Relaxed);
        }
    }

    pub fn get(&self, hash: u32) -> Id {
        let found = self.0.get(place(hash)).map(|it| (it.id.load(), it.seal.load(Relaxed)));
        found.filter(|(id, seal)| checksum(id) ^ hash == *seal).map_or(Id::NONE, |(id, _)| id)
    }
}

fn checksum(id: &Id) -> u32 {
    id.0.iter().fold(0, |sum, word| mix(sum ^ u64::from(*word))) as u32
}

fn place(hash: u32) -> usize {
    (hash as usize).checked_rem(REGISTERED_IDS).unwrap_or(0)
}
