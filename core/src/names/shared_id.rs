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
/// A string's handle has its id's checksum, so an id that has been displaced is not taken for it.
pub(super) struct RegisteredIds(Array<SharedId, REGISTERED_IDS, 16>);

impl RegisteredIds {
    pub const fn new() -> Self {
        Self(Array::new())
    }

    /// Returns the checksum.
    pub fn add(&self, id: &Id) -> u32 {
        let sum = checksum(id);
        if let Some(place) = self.0.claim(place(sum)) {
            place.store(id);
        }
        sum
    }

    pub fn get(&self, sum: u32) -> Id {
        let id = self.0.get(place(sum)).map(SharedId::load);
        id.filter(|id| checksum(id) == sum).unwrap_or(Id::NONE)
    }
}

fn checksum(id: &Id) -> u32 {
    id.0.iter().fold(0, |sum, word| mix(sum ^ u64::from(*word))) as u32
}

fn place(sum: u32) -> usize {
    (sum as usize).checked_rem(REGISTERED_IDS).unwrap_or(0)
}
