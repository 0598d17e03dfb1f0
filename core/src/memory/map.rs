//! A wait-free map from a word to a small number, which is zero until it is set.

use super::{Array, Table};
use crate::model::mix;
use core::sync::atomic::{AtomicU16, Ordering};

pub struct Map<const N: usize, const SLOTS: usize> {
    keys: Table<u64, N, SLOTS>,
    values: Array<AtomicU16, N, 4>,
}

impl<const N: usize, const SLOTS: usize> Map<N, SLOTS> {
    #[allow(clippy::new_without_default, reason = "maps are built in constants only")]
    pub const fn new() -> Self {
        Self { keys: Table::new(), values: Array::new() }
    }

    #[inline(never)]
    pub fn get(&self, key: u64) -> u16 {
        let value = self.keys.find(mix(key), &key).and_then(|id| self.value(id.get()));
        // Sync "map": a value may be the id of a table entry, which its reader will `get`.
        value.map_or(0, |value| value.load(Ordering::Acquire))
    }

    pub fn keys(&self) -> usize {
        self.keys.claimed()
    }

    /// Whether there was space.
    pub fn set(&self, key: u64, value: u16) -> bool {
        // Sync "map": pairs with the Acquire in `get`.
        self.place(key).map(|place| place.store(value, Ordering::Release)).is_some()
    }

    /// Returns the value before, or `None` if there was no space.
    pub(crate) fn replace(&self, key: u64, value: u16) -> Option<u16> {
        self.place(key).map(|place| place.swap(value, Ordering::Relaxed))
    }

    #[inline(never)]
    fn place(&self, key: u64) -> Option<&AtomicU16> {
        self.value(self.keys.add(mix(key), &key)?.id.get())
    }

    fn value(&self, id: u16) -> Option<&AtomicU16> {
        self.values.claim(usize::from(id).wrapping_sub(1))
    }
}
