//! Running totals for the samples that found their queue full.

use crate::bound::at_most;
use crate::memory::{Array, zeroed};
use crate::model::{Id, RangeId, Sample, Tag, Ticks, Values};
use core::num::NonZeroU32;

/// Durations in ticks. It is packed, because a lane has two for each row; but not where an unaligned word costs code.
#[derive(Clone, Copy)]
#[cfg_attr(target_os = "none", repr(C, packed(4)))]
#[cfg_attr(not(target_os = "none"), repr(C, packed))]
pub(crate) struct Durations {
    worst_id: Id,
    pub count: u64,
    pub total: u64,
    pub self_total: u64,
    pub min: u64,
    pub max: u64,
    pub squares: u128,
    worst_start: Ticks,
    worst_payload: u64,
    worst_tag: Tag,
    worst_thread: u32,
}

impl Durations {
    pub fn worst(&self) -> Sample {
        Sample {
            start: self.worst_start,
            duration_ticks: self.max,
            children_ticks: 0,
            payload: self.worst_payload,
            tag: self.worst_tag,
            thread: self.worst_thread,
            id: self.worst_id,
        }
    }

    #[inline(always)]
    fn is_extreme(&self, duration: u64) -> bool {
        duration < self.min || duration > self.max
    }

    /// @relation(DATA-5, scope=function)
    #[inline(always)]
    fn note_extreme(&mut self, sample: &Sample) {
        self.min = sample.duration_ticks.min(self.min);
        if sample.duration_ticks > self.max || self.count == 1 {
            (self.max, self.worst_start, self.worst_id) =
                (sample.duration_ticks, sample.start, sample.id);
            (self.worst_payload, self.worst_tag, self.worst_thread) =
                (sample.payload, sample.tag, sample.thread);
        }
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "none"), repr(C, packed))]
pub(crate) struct Instants(Values);

impl Instants {
    pub fn values(&self) -> Values {
        self.0
    }
}

/// A row is a range or an instant for good, so its tally is only ever of one sort.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Tally {
    Empty = 0,
    Range(Durations),
    Instant(Instants),
}

zeroed!(Tally);

const ROWS: usize = RangeId::COUNT - 1;

/// One lane's tallies. All zeros is an empty bank.
#[repr(C)]
pub(crate) struct Bank {
    /// A bit for each tally that is not empty, and their number. A `RowSet` would lengthen a microcontroller's critical section.
    filled: [u32; ROWS.div_ceil(32)],
    filled_count: usize,
    /// How far the reader has come.
    #[cfg(target_has_atomic = "64")]
    last_taken: RangeId,
    tallies: Array<Tally, ROWS, 512>,
}

/// What a tally takes, for a library that has to keep memory ready.
pub const TALLY_BYTES: usize = size_of::<Tally>();

impl Bank {
    /// Like `add_range`, but it does nothing if that would take more than adding to the sums.
    ///
    /// @relation(DATA-2, DATA-3, scope=function)
    #[inline(always)]
    pub(super) fn add_if_usual(&mut self, row: RangeId, duration: u64, self_ticks: u64) -> bool {
        let Some(Tally::Range(all)) = self.tallies.get_mut(row.place()) else { return false };
        let total = all.total.checked_add(duration);
        let Some(total) = total.filter(|total| *total != u64::MAX && !all.is_extreme(duration))
        else {
            return false;
        };
        // The other sums cannot pass the total, or its square.
        (all.count, all.total) = (all.count.wrapping_add(1), total);
        all.self_total = all.self_total.wrapping_add(self_ticks);
        all.squares = all.squares.wrapping_add(u128::from(duration).wrapping_mul(duration.into()));
        true
    }

    /// @relation(DATA-2, DATA-3, scope=function)
    #[inline(never)]
    pub(super) fn add_range(&mut self, sample: &Sample) {
        let duration = sample.duration_ticks;
        let square = u128::from(duration).wrapping_mul(duration.into());
        let Some(Tally::Range(all)) = self.tallies.get_mut(sample.tag.row().place()) else {
            core::hint::cold_path();
            let mut first = Durations {
                count: 1,
                total: duration,
                self_total: sample.self_ticks(),
                min: duration,
                max: 0,
                squares: square,
                worst_id: Id::NONE,
                worst_start: Ticks(0),
                worst_payload: 0,
                worst_tag: Tag(0),
                worst_thread: 0,
            };
            first.note_extreme(sample);
            return self.begin(sample.tag.row(), Tally::Range(first));
        };
        // No count reaches 2⁶⁴: that is 584 years at one sample a nanosecond.
        all.count = all.count.wrapping_add(1);
        all.total = all.total.saturating_add(duration);
        all.self_total = all.self_total.saturating_add(sample.self_ticks());
        all.squares = all.squares.saturating_add(square);
        if all.is_extreme(duration) {
            core::hint::cold_path();
            all.note_extreme(sample);
        }
    }

    /// @relation(DATA-20, scope=function)
    pub(super) fn add_instant(&mut self, sample: &Sample) {
        match self.tallies.get_mut(sample.tag.row().place()) {
            Some(Tally::Instant(all)) => {
                let mut values = all.values();
                values.merge(&sample.values());
                *all = Instants(values);
            }
            _ => self.begin(sample.tag.row(), Tally::Instant(Instants(sample.values()))),
        }
    }

    #[inline(always)]
    fn begin(&mut self, row: RangeId, first: Tally) {
        if let Some(word) = self.filled.get_mut(row.place() / 32)
            && let Some(tally) = self.tallies.claim_mut(row.place())
        {
            (*tally, *word) = (first, *word | 1 << (row.place() % 32));
            self.filled_count = self.filled_count.wrapping_add(1);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.filled_count == 0
    }

    /// Moves out the first tally whose row is after `last`, and returns that row.
    ///
    /// @relation(DATA-2, scope=function)
    #[inline(always)]
    pub fn take_after(&mut self, last: RangeId, taken: &mut Tally) -> Option<RangeId> {
        let mut mask = u32::MAX << (last.index() % 32);
        let mut words = at_most!(ROWS.div_ceil(32), last.index() / 32..self.filled.len());
        let place = words.find_map(|index| {
            let word = self.filled.get_mut(index)?;
            let bit = NonZeroU32::new(*word & core::mem::replace(&mut mask, u32::MAX))?;
            *word &= !(1 << bit.trailing_zeros());
            Some(index.wrapping_mul(32) | bit.trailing_zeros() as usize)
        })?;
        self.filled_count = self.filled_count.wrapping_sub(1);
        let tally = self.tallies.get_mut(place)?;
        *taken = *tally;
        *tally = Tally::Empty;
        Some(RangeId((place as u16).wrapping_add(1)))
    }
}

/// For a reader that has the bank to itself.
#[cfg(target_has_atomic = "64")]
impl Bank {
    pub fn take(&mut self, taken: &mut Tally) -> Option<RangeId> {
        let row = self.take_after(self.last_taken, taken);
        self.last_taken = row.filter(|_| !self.is_empty()).unwrap_or(RangeId::NONE);
        row
    }
}
