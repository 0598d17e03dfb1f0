//! Gives each distinct value one id, from any thread, without waiting. Entries are never removed.
//!
//! A thread fills an entry that only it knows of, and publishes it with one compare-and-swap on an
//! empty slot. If another thread got there first with the same value, it adopts that entry and
//! leaves its own as a spare.
//!
//! **States.** An entry is unclaimed, claimed by one thread, a spare, or published.
//!
//! **Invariant.** A published entry never changes, and no two have the same value.
//!
//! **Callers.** Any thread, also in a signal handler.

use super::{Array, Zeroed};
use crate::bound::{at_most, turns};
use crate::limits::{PROBES, SPARE_ENTRIES, rolled};
use crate::sync::{AtomicBool, AtomicU16, AtomicUsize, Ordering, UnsafeCell};
use core::mem::MaybeUninit;
use core::num::NonZeroU16;

/// The slots that keep a table of `entries` at most a quarter full.
pub const fn slots_for(entries: usize) -> usize {
    entries.saturating_mul(4).next_power_of_two()
}

/// Ids run from 1 to `N`.
pub struct Table<T, const N: usize, const SLOTS: usize> {
    slots: Array<AtomicU16, SLOTS, 16>,
    ids: Ids,
    entries: Array<Entry<T>, N, 512>,
}

/// Hands out the ids of entries. It is apart so that all tables share its code.
struct Ids {
    spares: [AtomicU16; SPARE_ENTRIES],
    claimed: AtomicUsize,
}

struct Entry<T> {
    published: AtomicBool,
    /// The value and its hash.
    content: UnsafeCell<MaybeUninit<(u64, T)>>,
}

// SAFETY: an entry of zeros is unpublished, and its content may be anything.
unsafe impl<T> Zeroed for Entry<T> {}

// SAFETY: an entry could be read while it is written. Only its claimant writes it, and only before
// it is in a slot; everyone else reads it only afterwards.
unsafe impl<T: Send + Sync, const N: usize, const SLOTS: usize> Sync for Table<T, N, SLOTS> {}

/// The id of a value, and whether this call added it.
pub struct Added {
    pub id: NonZeroU16,
    pub is_new: bool,
}

impl<T: Copy + PartialEq, const N: usize, const SLOTS: usize> Table<T, N, SLOTS> {
    pub fn find(&self, hash: u64, value: &T) -> Option<NonZeroU16> {
        self.find_by(hash, |other| other == value)
    }

    /// Finds or adds `value`. `None` says that there is no space.
    pub fn add(&self, hash: u64, value: &T) -> Option<Added> {
        self.add_by(hash, |other| other == value, || Some(*value))
    }
}

impl<T: Copy, const N: usize, const SLOTS: usize> Table<T, N, SLOTS> {
    #[allow(clippy::new_without_default, reason = "tables are built in constants only")]
    pub const fn new() -> Self {
        const { assert!(SLOTS.is_power_of_two() && N <= u16::MAX as usize) };
        Self {
            slots: Array::new(),
            ids: Ids { spares: [const { AtomicU16::new(0) }; _], claimed: AtomicUsize::new(0) },
            entries: Array::new(),
        }
    }

    /// The value with this id. Any number is safe to ask for.
    ///
    /// @relation(MEM-8, scope=function)
    #[inline(always)]
    pub fn get(&self, id: usize) -> Option<&T> {
        let entry = self.entries.get(id.wrapping_sub(1))?;
        // Sync "published": pairs with the Release in `Entry::publish`.
        // SAFETY: an unpublished entry may be unwritten or being written; this one is published.
        entry.published.load(Ordering::Acquire).then(|| unsafe { &entry.content().1 })
    }

    /// The entries that have been claimed, spares included.
    pub fn claimed(&self) -> usize {
        self.ids.claimed.load(Ordering::Relaxed)
    }

    /// Whether a search for this hash would end at once, with nothing.
    #[inline(always)]
    pub fn is_vacant(&self, hash: u64) -> bool {
        self.slots
            .get(hash as usize & SLOTS.wrapping_sub(1))
            .is_none_or(|it| it.load(Ordering::Relaxed) == 0)
    }

    /// @relation(DATA-12, scope=function)
    pub fn find_by(&self, hash: u64, is_it: impl Fn(&T) -> bool) -> Option<NonZeroU16> {
        for place in Self::probes(hash) {
            // Sync "slot": pairs with the compare-and-swap in `add_by`.
            let id = NonZeroU16::new(self.slots.get(place)?.load(Ordering::Acquire))?;
            if let Some(verdict) = self.compare(id, hash, &is_it) {
                return verdict;
            }
        }
        None
    }

    /// Like `add`, for a value that is made only if it is needed.
    ///
    /// @relation(MEM-4, TIME-3, DATA-12, scope=function)
    pub fn add_by(
        &self,
        hash: u64,
        is_it: impl Fn(&T) -> bool,
        make: impl Fn() -> Option<T>,
    ) -> Option<Added> {
        let mut own = None;
        let (mut found, fillings) = (None, turns!(1));
        for place in Self::probes(hash) {
            let Some(slot) = self.slots.claim(place) else { break };
            // Sync "slot": pairs with the compare-and-swap below.
            let mut occupant = slot.load(Ordering::Acquire);
            if occupant == 0 {
                own = own.or_else(|| {
                    fillings.take();
                    self.fill(hash, &make)
                });
                let id = own?;
                // Sync "slot": releases our entry, or acquires the winner's.
                match slot.compare_exchange(0, id.get(), Ordering::AcqRel, Ordering::Acquire) {
                    Ok(_) => {
                        self.entry(id)?.publish();
                        return Some(Added { id, is_new: true });
                    }
                    Err(winner) => occupant = winner,
                }
            }
            if let Some(verdict) = self.compare(NonZeroU16::new(occupant)?, hash, &is_it) {
                found = verdict;
                break;
            }
        }
        if let Some(id) = own {
            self.ids.leave_spare(id);
        }
        found.map(|id| Added { id, is_new: false })
    }

    /// An odd stride visits distinct slots, and differs between hashes that start at one slot.
    ///
    /// @relation(TIME-1, scope=function)
    fn probes(hash: u64) -> impl Iterator<Item = usize> {
        let (first, stride) = (hash as usize, (hash >> 32) as usize | 1);
        let place = move |probe: usize| {
            first.wrapping_add(probe.wrapping_mul(stride)) & SLOTS.wrapping_sub(1)
        };
        at_most!(PROBES, (0..rolled(PROBES)).map(place))
    }

    /// Ends the search if the entry in a slot has this hash. A different value with the same 64
    /// bits of hash is refused, so that a search compares one value at most.
    #[inline(always)]
    fn compare(
        &self,
        id: NonZeroU16,
        hash: u64,
        is_it: impl Fn(&T) -> bool,
    ) -> Option<Option<NonZeroU16>> {
        let entry = self.entry(id)?;
        // SAFETY: the entry could still be private; callers took its id from a slot, with Acquire.
        let (its_hash, its_value) = unsafe { entry.content() };
        (*its_hash == hash).then(|| {
            // Its owner may be stopped short of publishing it, and our caller will want to `get` it.
            entry.publish();
            is_it(its_value).then_some(id)
        })
    }

    fn entry(&self, id: NonZeroU16) -> Option<&Entry<T>> {
        self.entries.get(usize::from(id.get()).wrapping_sub(1))
    }

    /// Claims an entry and writes it.
    fn fill(&self, hash: u64, make: impl Fn() -> Option<T>) -> Option<NonZeroU16> {
        let id = self.ids.take(N)?;
        let entry = self.entries.claim(usize::from(id.get()).wrapping_sub(1));
        let Some((entry, value)) = entry.and_then(|entry| Some((entry, make()?))) else {
            self.ids.leave_spare(id);
            return None;
        };
        // SAFETY: others could use the entry; it is in no slot, and each id has one claimant.
        entry.content.with_mut(|content| unsafe { (*content).write((hash, value)) });
        Some(id)
    }
}

impl Ids {
    /// A spare, or else an unused one up to `most`.
    #[inline(never)]
    fn take(&self, most: usize) -> Option<NonZeroU16> {
        self.take_spare().or_else(|| self.take_unused(most))
    }

    fn take_unused(&self, most: usize) -> Option<NonZeroU16> {
        // The load keeps calls on a full table from counting `claimed` up until it wraps.
        if self.claimed.load(Ordering::Relaxed) >= most {
            return None;
        }
        let id =
            self.claimed.fetch_add(1, Ordering::Relaxed).checked_add(1).filter(|id| *id <= most)?;
        NonZeroU16::new(id as u16)
    }

    fn spares(&self) -> impl Iterator<Item = &AtomicU16> {
        at_most!(SPARE_ENTRIES, self.spares.iter().take(rolled(SPARE_ENTRIES)))
    }

    fn take_spare(&self) -> Option<NonZeroU16> {
        let filled = self.spares().filter(|spare| spare.load(Ordering::Relaxed) != 0);
        // Sync "spare": pairs with the Release in `leave_spare`.
        filled.map(|spare| spare.swap(0, Ordering::Acquire)).find_map(NonZeroU16::new)
    }

    #[inline(never)]
    fn leave_spare(&self, id: NonZeroU16) {
        for spare in self.spares() {
            // Sync "spare": pairs with the Acquire in `take_spare`.
            if spare.compare_exchange(0, id.get(), Ordering::Release, Ordering::Relaxed).is_ok() {
                return;
            }
        }
    }
}

impl<T> Entry<T> {
    /// # Safety
    /// The entry is in a slot, and the caller has synchronised with the thread that put it there.
    #[inline(always)]
    unsafe fn content(&self) -> &(u64, T) {
        // SAFETY: such an entry has been written, and is never written again.
        self.content.with(|content| unsafe { (*content).assume_init_ref() })
    }

    fn publish(&self) {
        if !self.published.load(Ordering::Relaxed) {
            // Sync "published": pairs with the Acquire in `Table::get`.
            self.published.store(true, Ordering::Release);
        }
    }
}
