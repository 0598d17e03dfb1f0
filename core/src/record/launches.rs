//! Counts of GPU work, by row. Any thread adds to them, and the collector reads them when a window
//! closes, so they are exact without passing through a queue.

use crate::bound::{at_most, up_to};
use crate::limits::{HAS_GPU, OPEN_PUSHES};
use crate::memory::{Array, zeroed};
use crate::model::{Launches, RangeId, Ticks};
use crate::sync::AtomicU64;
use crate::sync::places::next_set;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

/// Where and when GPU work was launched. It is kept until the work's duration is known.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Origin {
    pub(super) ticks: u64,
    pub(super) bytes: u64,
    pub(super) thread: u32,
    pub(super) row: u16,
    /// The innermost open range.
    pub(super) parent: u16,
    /// The first `range_count` of `ranges` are the distinct rows that were open.
    pub(super) range_count: usize,
    pub(super) ranges: [u16; OPEN_PUSHES],
}

impl Origin {
    pub const EMPTY: Self = Self {
        ticks: 0,
        bytes: 0,
        thread: 0,
        row: 0,
        parent: 0,
        range_count: 0,
        ranges: [0; OPEN_PUSHES],
    };

    /// For a thread that has no lane.
    pub fn without_thread(row: RangeId, bytes: u64, now: Ticks) -> Self {
        Self { row: row.0, bytes, ticks: now.0, ..Self::EMPTY }
    }

    pub fn row(&self) -> RangeId {
        RangeId(self.row)
    }

    pub(super) fn ranges(&self) -> &[u16] {
        self.ranges.get(..self.range_count).unwrap_or_default()
    }
}

const ROWS: usize = if HAS_GPU { RangeId::COUNT } else { 0 };

struct Counts {
    count: AtomicU64,
    bytes: AtomicU64,
    timed: AtomicU64,
    timed_ns: AtomicU64,
}

zeroed!(Counts);

/// The sums wrap, but 2⁶⁴ is centuries of nanoseconds, and half a year of copying at 1 TB/s.
pub struct LaunchCounts {
    /// The rows that have ever been counted.
    used: [AtomicU64; ROWS.div_ceil(64)],
    rows: Array<Counts, ROWS, 64>,
    /// Timed launches with a budget whose times have not come, and the harvests so far. Both wrap.
    awaited: AtomicU32,
    harvests: AtomicU32,
}

impl LaunchCounts {
    pub(super) const fn new() -> Self {
        Self {
            used: [const { AtomicU64::new(0) }; _],
            rows: Array::new(),
            awaited: AtomicU32::new(0),
            harvests: AtomicU32::new(0),
        }
    }

    /// For a launch with a budget that is being timed.
    pub fn await_time(&self) {
        self.awaited.fetch_add(1, Relaxed);
    }

    pub(super) fn time_has_come(&self) {
        self.awaited.fetch_sub(1, Relaxed);
    }

    pub fn awaits_any(&self) -> bool {
        HAS_GPU && self.awaited.load(Relaxed) != 0
    }

    /// For a harvest that has looked at all the work in flight.
    pub fn count_harvest(&self) {
        self.harvests.fetch_add(1, Relaxed);
    }

    pub(crate) fn harvests(&self) -> u32 {
        self.harvests.load(Relaxed)
    }

    /// Counts a launch of a GPU row, or one inside a range.
    #[inline(always)]
    pub fn count(&self, row: RangeId, bytes: u64) {
        let Some(counts) = self.rows.claim(row.index()) else { return };
        if bytes != 0 {
            counts.bytes.fetch_add(bytes, Relaxed);
        }
        counts.count.fetch_add(1, Relaxed);
        // The thread that counted first may be stopped short of setting it.
        let bit = 1 << (row.index() % 64);
        if let Some(word) = self.used.get(row.index() / 64)
            && word.load(Relaxed) & bit == 0
        {
            word.fetch_or(bit, Relaxed);
        }
    }

    /// Credits a launch's duration to a range that it was launched in.
    pub(super) fn credit(&self, row: RangeId, nanos: u64) {
        if let Some(counts) = self.rows.get(row.index()) {
            counts.timed_ns.fetch_add(nanos, Relaxed);
            counts.timed.fetch_add(1, Relaxed);
        }
    }

    /// The first row from `from` on that has launches, and its totals.
    pub(crate) fn next(&self, from: usize) -> Option<(RangeId, Launches)> {
        let index = next_set(&self.used, from)?;
        let Counts { count, bytes, timed, timed_ns } = self.rows.get(index)?;
        let (timed, timed_ns) = (timed.load(Relaxed), timed_ns.load(Relaxed));
        let (count, bytes) = (count.load(Relaxed), bytes.load(Relaxed));
        Some((RangeId(index as u16), Launches { count, bytes, timed, timed_ns }))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (RangeId, Launches)> {
        core::iter::successors(self.next(0), |(row, _)| self.next(row.index().wrapping_add(1)))
    }

    /// While no other thread is here. A fork may have come between a row's count and its bit, so all
    /// rows are read. Pages that were never used are not written.
    pub(super) fn clear(&self) {
        self.awaited.store(0, Relaxed);
        let clear = |word: &AtomicU64| {
            if word.load(Relaxed) != 0 {
                word.store(0, Relaxed);
            }
        };
        for it in up_to!(ROWS).filter_map(|index| self.rows.get(index)) {
            at_most!(4, [&it.count, &it.bytes, &it.timed, &it.timed_ns]).for_each(clear);
        }
        up_to!(ROWS.div_ceil(64)).filter_map(|index| self.used.get(index)).for_each(clear);
    }
}
