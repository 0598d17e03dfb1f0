//! What recording threads tell supervision: each miss, and each instance whose order matters.
//!
//! Statistics go their own way, through the lanes. So no call without a budget takes a slot here, or stands
//! before a sample that has one. A sample that finds no slot is noted in its row: that some were lost, how many
//! of those missed, and the worst.
//!
//! **States.** A sample is in a slot or in its row's overflow, until the collector takes it.
//!
//! **Invariant.** Each miss is counted once. A thread that is stopped here holds up its own sample, and at most
//! the misses of its row that have overflowed too.
//!
//! **Callers.** Any attached thread posts, and the collector takes.

use crate::bound::up_to;
use crate::limits::{HAS_RULES, INBOX_SLOTS};
use crate::memory::{Array, zeroed};
use crate::model::{Miss, RangeId, Sample};
use crate::sync::AtomicU64;
use crate::sync::lease::Lease;
use crate::sync::places::{Places, next_set};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const WORDS: usize = INBOX_SLOTS / 64;
/// A miss that needs no order loses nothing by overflowing, so it leaves the last third to the others.
const WORDS_FOR_MISSES: usize = WORDS - WORDS / 3;
const ROWS: usize = if HAS_RULES { RangeId::COUNT } else { 0 };

pub(crate) struct Inbox {
    places: Places<WORDS>,
    slots: Array<Slot, INBOX_SLOTS, 1>,
    /// A bit for each row that has had a sample without a slot.
    overflowed: [AtomicU64; ROWS.div_ceil(64)],
    /// For each row, those over its budget and those under it.
    misses: Array<[Misses; 2], ROWS, 256>,
}

/// Only the owner of its place asks for it, so it is never found taken.
struct Slot(Lease<Sample>);

struct Misses {
    count: AtomicU64,
    /// A thread that finds it taken only counts.
    worst: Lease<Worst>,
}

struct Worst {
    sample: Sample,
    /// The collector has not seen it.
    is_new: bool,
}

zeroed!(Slot, Misses);

impl Inbox {
    pub(super) const fn new() -> Self {
        Self {
            places: Places::new(),
            slots: Array::new(),
            overflowed: [const { AtomicU64::new(0) }; _],
            misses: Array::new(),
        }
    }

    /// For a thread that may make system calls. Later calls then depend on no reserve of memory.
    pub fn map(&self) {
        self.slots.map(0);
    }

    /// Says whether the sample is accounted for. Only a lack of memory can prevent that.
    ///
    /// @relation(TIME-3, DET-1, DET-20, scope=function)
    pub(super) fn post(&self, sample: &Sample, miss: Option<Miss>, needs_order: bool) -> bool {
        let place = self.places.take(if needs_order { WORDS } else { WORDS_FOR_MISSES });
        let Some(place) = place else { return self.overflow(sample, miss) };
        let is_kept =
            self.slots.get(place).and_then(|Slot(slot)| slot.try_with(|it| *it = *sample));
        self.places.send_off(place);
        is_kept.is_some()
    }

    /// @relation(DET-6, scope=function)
    #[cold]
    #[inline(never)]
    fn overflow(&self, sample: &Sample, miss: Option<Miss>) -> bool {
        let row = sample.tag.row().index();
        if let Some(miss) = miss {
            let misses = self.misses.claim(row).and_then(|both| both.get(miss as usize));
            let Some(Misses { count, worst }) = misses else { return false };
            worst.try_with(|worst| {
                if !worst.is_new || sample.is_worse(&worst.sample, miss) {
                    *worst = Worst { sample: *sample, is_new: true };
                }
            });
            // Sync "miss-count": pairs with the Acquire in `take_misses`, so that a count has a worst.
            count.fetch_add(1, Release);
        }
        self.note_overflow(row);
        true
    }

    fn note_overflow(&self, row: usize) {
        if let Some(word) = self.overflowed.get(row / 64) {
            // Sync "overflow": pairs with the Acquire in `take_overflow`.
            word.fetch_or(1 << (row % 64), Release);
        }
    }

    /// The first sample from this slot on, and its slot.
    ///
    /// @relation(DET-1, scope=function)
    pub fn take(&self, from: usize) -> Option<(usize, Option<Sample>)> {
        let place = self.places.next_sent(from)?;
        let sample = self.slots.get(place).and_then(|Slot(slot)| slot.try_with(|it| *it));
        self.places.free(place);
        Some((place, sample))
    }

    /// The first row from `from` on that has lost a sample since it was last returned.
    ///
    /// @relation(DET-11, scope=function)
    pub fn take_overflow(&self, from: usize) -> Option<RangeId> {
        let row = next_set(&self.overflowed, from)?;
        // Sync "overflow": pairs with the Release in `note_overflow`.
        self.overflowed.get(row / 64)?.fetch_and(!(1 << (row % 64)), Acquire);
        Some(RangeId(row as u16))
    }

    /// The count of such a row's misses on one side, and the worst that was kept. If a thread is just now
    /// keeping one, they all wait for the next round.
    ///
    /// @relation(DET-6, scope=function)
    pub fn take_misses(&self, row: RangeId, miss: Miss) -> Result<Option<(u64, Sample)>, Busy> {
        let misses = self.misses.get(row.index()).and_then(|both| both.get(miss as usize));
        // Sync "miss-count": pairs with the Release in `overflow`.
        let Some(Misses { count, worst }) = misses.filter(|it| it.count.load(Acquire) != 0) else {
            return Ok(None);
        };
        let taken = worst.try_with(|worst| {
            worst.is_new = false;
            Some((count.swap(0, Relaxed), worst.sample))
        });
        taken.ok_or(Busy).inspect_err(|_| self.note_overflow(row.index()))
    }

    /// Forgets all. Pages that were never used are not written.
    ///
    /// # Safety
    /// No other thread is here, or ever goes on with what it was doing here.
    ///
    /// @relation(FLOW-7, scope=function)
    #[allow(unsafe_code)]
    pub(super) unsafe fn clear(&self) {
        self.places.clear();
        up_to!(ROWS.div_ceil(64))
            .filter_map(|index| self.overflowed.get(index))
            .for_each(|word| word.store(0, Relaxed));
        for Slot(slot) in up_to!(INBOX_SLOTS).filter_map(|index| self.slots.get(index)) {
            // SAFETY: the caller promises that its holder is gone.
            unsafe { slot.take_back() };
        }
        for Misses { count, worst } in
            up_to!(2 * ROWS).filter_map(|place| self.misses.get(place / 2)?.get(place % 2))
        {
            // SAFETY: as above.
            unsafe { worst.take_back() };
            if count.load(Relaxed) != 0 {
                count.store(0, Relaxed);
                worst.try_with(|worst| worst.is_new = false);
            }
        }
    }
}

/// A thread is in the middle of an overflow.
pub(crate) struct Busy;

#[cfg(test)]
#[path = "../../tests/unit/inbox.rs"]
mod tests;
