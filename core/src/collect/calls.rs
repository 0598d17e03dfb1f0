//! The figures of each range by the range around it, and what is usual there.
//!
//! A tallied sample has lost its parent, and a pair may find the table full. Either is in its row's count and in
//! no pair's, so the host knows exactly how many there are.

use crate::bound::{at_most, up_to};
use crate::frame::outbox::Outbox;
use crate::frame::records::{Calls, Pair, Record};
use crate::limits::{CALLS, PROBES};
use crate::memory::{Array, Bits, slots_for, zeroed};

const SLOTS: usize = slots_for(CALLS);
/// A pair's totals are sent in one of so many windows that it is active in, and in the run's last.
const TOTALS_EVERY: u64 = 16;
/// A pair has no usual time before so many instances, and then the least of those. So a warm-up is no outlier.
const FIRST_INSTANCES: u8 = 8;
/// An outlier takes this many times the usual, and this much longer.
const OUTLIER_FACTOR: u32 = 3;
const LEAST_EXCESS: u32 = 5_000_000 >> UNIT_BITS;
const MOST_HABITUAL: u8 = 5;
/// The usual time is kept in units of 256 ns, up to 18 minutes.
const UNIT_BITS: u32 = 8;

/// A new one is all zeros.
pub(super) struct AllCalls {
    /// One more than a place in `pairs`, or 0.
    slots: Array<u16, SLOTS, 128>,
    pairs: Array<Entry, CALLS, 512>,
    used: usize,
    /// The places with calls in the open window.
    active: Bits<{ CALLS.div_ceil(64) }>,
}

struct Entry {
    pair: Pair,
    /// It rises by an eighth for each instance above it, and falls by a 32nd for any other. So it settles where
    /// one in five is above it, and a range that is often slow has no outliers.
    usual: u32,
    seen: u8,
    /// Its outliers, up to `MOST_HABITUAL`. It is halved with each sending of the totals.
    habit: u8,
    window: Calls,
    lifetime: Calls,
}

zeroed!(Entry);

impl AllCalls {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const EMPTY: Self =
        Self { slots: Array::new(), pairs: Array::new(), used: 0, active: Bits::EMPTY };

    /// The pairs stay, as their rows do.
    ///
    /// @relation(FLOW-7, scope=function)
    pub fn clear(&mut self) {
        for place in at_most!(CALLS, 0..self.used) {
            if let Some(entry) = self.pairs.get_mut(place) {
                (entry.window, entry.lifetime, entry.seen, entry.habit) = Default::default();
            }
        }
        self.active = Bits::EMPTY;
    }

    /// Returns the usual time and the habit before it, if this instance is an outlier.
    ///
    /// @relation(DATA-34, DET-28, scope=function)
    #[inline(always)]
    pub fn add(&mut self, pair: Pair, nanos: u64) -> Option<(u64, u8)> {
        let mut place =
            usize::from(self.slots.get(first_slot(pair)).map_or(0, |it| *it)).wrapping_sub(1);
        if self.pairs.get(place).is_none_or(|entry| entry.pair != pair) {
            place = self.place_of(pair)?;
        }
        let entry = self.pairs.get_mut(place)?;
        if entry.window.count == 0 {
            self.active.insert(place);
        }
        entry.window.merge(&Calls { count: 1, total_ns: nanos, max_ns: nanos });
        let (took, usual) = (u32::try_from(nanos >> UNIT_BITS).unwrap_or(u32::MAX), entry.usual);
        if entry.seen < FIRST_INSTANCES {
            entry.usual = if entry.seen == 0 { took } else { took.min(usual) };
            entry.seen = entry.seen.wrapping_add(1);
            return None;
        } else if took <= usual {
            entry.usual = usual.wrapping_sub(usual >> 5);
            return None;
        }
        entry.usual = usual.saturating_add(usual >> 3 | 1).min(took);
        if took.wrapping_sub(usual) < LEAST_EXCESS || took / OUTLIER_FACTOR <= usual {
            return None;
        }
        let habit = entry.habit;
        entry.habit = habit.wrapping_add(1).min(MOST_HABITUAL);
        Some((u64::from(usual) << UNIT_BITS, habit))
    }

    /// @relation(DATA-34, scope=function)
    #[cold]
    #[inline(never)]
    fn place_of(&mut self, pair: Pair) -> Option<usize> {
        for probe in up_to!(PROBES) {
            let slot =
                self.slots.claim_mut(first_slot(pair).wrapping_add(probe).checked_rem(SLOTS)?)?;
            let Some(place) = usize::from(*slot).checked_sub(1) else {
                let place = self.used;
                self.pairs.claim_mut(place)?.pair = pair;
                self.used = place.wrapping_add(1);
                *slot = self.used as u16;
                return Some(place);
            };
            if self.pairs.get(place)?.pair == pair {
                return Some(place);
            }
        }
        None
    }

    /// The first place from `from` on that the window has to send, and its pair. The last window sends all.
    pub fn next(&self, from: usize, is_last: bool) -> Option<(usize, Pair)> {
        let place =
            if is_last { Some(from).filter(|it| *it < self.used) } else { self.active.next(from) };
        Some((place?, self.pairs.get(place?)?.pair))
    }

    /// A forked child has its parent's pairs, and none of their figures.
    pub fn has_figures(&self, place: usize) -> bool {
        self.pairs.get(place).is_some_and(|entry| entry.seen != 0)
    }

    /// A preview leaves the figures as they are.
    ///
    /// @relation(DATA-34, scope=function)
    pub fn send(&mut self, place: usize, is_last: bool, out: &mut Outbox<'_>) {
        let Some(Entry { pair, window, lifetime, habit, .. }) = self.pairs.get_mut(place) else {
            return;
        };
        if window.count != 0 {
            out.send(&Record::WindowCalls(*pair, *window));
        }
        if out.is_preview() {
            return;
        }
        self.active.remove(place);
        lifetime.merge(&core::mem::take(window));
        let is_its_turn =
            out.header().window.wrapping_add(place as u64).is_multiple_of(TOTALS_EVERY);
        if is_last || is_its_turn {
            *habit /= 2;
            out.send(&Record::LifetimeCalls(*pair, *lifetime));
        }
    }
}

#[inline(always)]
fn first_slot(Pair { row, parent }: Pair) -> usize {
    let hash = (u64::from(row) << 16 | u64::from(parent)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 32).wrapping_mul(SLOTS as u64) >> 32) as usize
}
