//! The open start/end ranges of the process. Any thread may end what another started.
//!
//! An id is a slot and a generation. A slot's state is the id of its range while that is open, so
//! one compare-and-swap decides between two ends of a range, or between an end and an eviction.
//!
//! **States.** A slot is free, claimed, open, or closing while its sample is being submitted.
//!
//! **Invariant.** Each range is closed once, by an end or an eviction, and a stale id closes nothing.
//!
//! **Callers.** Any attached thread starts and ends. The collector only looks.

use crate::bound::{at_most, up_to};
use crate::limits::{EVICTION_CANDIDATES, OPEN_STARTS, rolled};
use crate::memory::Array;
use crate::model::{Described, Id, RangeId, Sample, Tag, Ticks};
use crate::names::SharedId;
use crate::sync::places::number_of;
use crate::sync::{Apart, AtomicU64};
use core::num::NonZeroU64;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering, fence};

const WORDS: usize = OPEN_STARTS.div_ceil(64);
/// The slots that a word stands for.
const WORD_SLOTS: usize = OPEN_STARTS / WORDS;
/// Races for a free slot that a start may lose and still search the whole table.
const LOST_RACES: usize = 16;
/// Evictions that a start tries before it gives up.
const EVICTIONS: usize = 2;
/// The same for a start with a budget. Only its last try may take a range that has one too.
const EVICTIONS_FOR_BUDGET: usize = 8;
const GENERATION: u64 = OPEN_STARTS as u64;
/// Set in a slot's state while no range is open in it. No id has this bit.
const CLOSED: u64 = 1 << 63;
/// Set while a range has ended, and its sample is not yet submitted. No id has this bit either.
const CLOSING: u64 = 1 << 62;

/// The id of a start that was not recorded. Its end is no misuse.
pub const UNRECORDED_START: u64 = 1;

pub(super) struct Starts {
    /// A bit for each slot that some range owns. Each lane begins its search at another word.
    taken: [Apart<AtomicU64>; WORDS],
    eviction_cursor: AtomicUsize,
    slots: [Slot; OPEN_STARTS],
    /// Apart from the slots, because few ranges have one. A slot's tag says whether it has.
    ids: Array<SharedId, OPEN_STARTS, 64>,
}

#[cfg_attr(not(target_os = "none"), repr(align(32)))]
struct Slot {
    state: AtomicU64,
    start: AtomicU64,
    payload: AtomicU64,
    tag: AtomicU32,
    thread: AtomicU32,
}

impl Starts {
    /// @relation(DATA-16, scope=function)
    pub const fn new() -> Self {
        Self {
            taken: [const { Apart(AtomicU64::new(0)) }; WORDS],
            eviction_cursor: AtomicUsize::new(0),
            slots: [const {
                Slot {
                    state: AtomicU64::new(0),
                    start: AtomicU64::new(0),
                    payload: AtomicU64::new(0),
                    tag: AtomicU32::new(0),
                    thread: AtomicU32::new(0),
                }
            }; OPEN_STARTS],
            ids: Array::new(),
        }
    }

    /// Takes a free slot, searching from the word `hint` on.
    ///
    /// @relation(TIME-1, DATA-16, scope=function)
    #[inline(never)]
    pub fn claim(&self, hint: usize) -> Option<usize> {
        let mut word = hint;
        for _ in up_to!(WORDS + LOST_RACES) {
            match self.claim_in(word) {
                Ok(index) => return Some(index),
                Err(is_full) => word = word.wrapping_add(is_full.into()),
            }
        }
        None
    }

    /// One try in one word. It fails because that is full, or else by losing a race.
    ///
    /// @relation(TIME-1, DATA-16, scope=function)
    #[inline(always)]
    pub fn claim_in(&self, word: usize) -> Result<usize, bool> {
        let Apart(taken) = self.taken.get(word % WORDS).ok_or(true)?;
        let free = NonZeroU64::new(taken.load(Ordering::Relaxed).wrapping_add(1))
            .map(NonZeroU64::trailing_zeros);
        let free = free.filter(|it| (*it as usize) < WORD_SLOTS).ok_or(true)?;
        let bit = 1_u64 << (free & 63);
        // Sync "start-slot": pairs with the Release in `close`.
        let is_ours = taken.fetch_or(bit, Ordering::Acquire) & bit == 0;
        is_ours.then_some(number_of(word % WORDS, free)).ok_or(false)
    }

    /// Takes the slot of an old range. If one row has most of the candidates, that is the one that
    /// leaks, and a long range of another row survives. Also says whether the range had a budget.
    ///
    /// @relation(MEM-4, DATA-17, DET-20, scope=function)
    #[cold]
    #[inline(never)]
    pub fn evict(
        &self,
        is_for_budget: bool,
        has_budget: impl Fn(Tag, u64) -> bool,
    ) -> Option<(usize, bool)> {
        let tries = if is_for_budget { EVICTIONS_FOR_BUDGET } else { EVICTIONS };
        at_most!(EVICTIONS_FOR_BUDGET, 1..=rolled(tries)).find_map(|attempt| {
            let first = self.eviction_cursor.fetch_add(1, Ordering::Relaxed);
            let open = |candidate| self.candidate(first, candidate);
            let leaking = majority(
                up_to!(EVICTION_CANDIDATES).filter_map(open).map(|(_, slot, _)| slot.row()),
            );
            let mut best = None;
            for candidate in up_to!(EVICTION_CANDIDATES) {
                let Some((index, slot, id)) = open(candidate) else { continue };
                let (tag, payload) = self.glance(index);
                let class =
                    u8::from(has_budget(tag, payload)) << 1 | u8::from(Some(tag.row()) != leaking);
                let rank = (class, slot.start.load(Ordering::Relaxed));
                if best.is_none_or(|(least, _)| rank < least) {
                    best = Some((rank, (index, slot, id)));
                }
            }
            let ((class, _), (index, slot, id)) = best?;
            let had_budget = class >= 2;
            let may_take = !had_budget || attempt == EVICTIONS_FOR_BUDGET;
            (may_take && slot.retire(id, CLOSED)).then_some((index, had_budget))
        })
    }

    /// A slot's tag and payload, which may be those of two ranges.
    ///
    /// @relation(DET-20, scope=function)
    #[inline(always)]
    pub fn glance(&self, index: usize) -> (Tag, u64) {
        self.slots.get(index).map_or((Tag(0), 0), |slot| {
            (Tag(slot.tag.load(Ordering::Relaxed)), slot.payload.load(Ordering::Relaxed))
        })
    }

    /// An open range, with its index and id. They lie far apart, so that ranges which started together
    /// are not all compared with each other.
    #[inline(always)]
    fn candidate(&self, first: usize, number: usize) -> Option<(usize, &Slot, u64)> {
        let index = number.wrapping_mul(OPEN_STARTS / EVICTION_CANDIDATES).wrapping_add(first)
            % OPEN_STARTS;
        let slot = self.slots.get(index)?;
        // Sync "start-open": pairs with the Release in `open`.
        let id = slot.state.load(Ordering::Acquire);
        is_id(id).then_some((index, slot, id))
    }

    /// The id of the next range in a slot from `claim` or `evict`.
    ///
    /// @relation(DATA-16, scope=function)
    #[inline(always)]
    pub fn next_id(&self, index: usize) -> u64 {
        let last = self.slots.get(index).map_or(0, |slot| slot.state.load(Ordering::Relaxed));
        // A slot that has been used has its index in its last id.
        let id = (last | index as u64).wrapping_add(GENERATION) & !(CLOSED | CLOSING);
        if id < GENERATION {
            core::hint::cold_path();
            return id | GENERATION;
        }
        id
    }

    /// Opens the range in a slot, with the id that `next_id` gave.
    ///
    /// @relation(DATA-16, scope=function)
    #[inline(always)]
    pub fn open(
        &self,
        (index, id): (usize, u64),
        range: &Described,
        thread: u32,
        now: impl FnOnce() -> Ticks,
    ) {
        let Some(slot) = self.slots.get(index) else { return };
        // Sync "start-reused": pairs with the fence in `look`.
        fence(Ordering::Release);
        slot.thread.store(thread, Ordering::Relaxed);
        slot.payload.store(range.payload, Ordering::Relaxed);
        let place = (!range.id.is_none()).then(|| self.ids.claim(index)).flatten();
        if let Some(place) = place {
            place.store(&range.id);
        }
        let has_id = if place.is_some() { Tag::HAS_ID } else { 0 };
        slot.tag.store(range.tag.0 | has_id, Ordering::Relaxed);
        slot.start.store(now().0, Ordering::Relaxed);
        // Sync "start-open": pairs with the Acquire in `retire`, `candidate` and `look`.
        slot.state.store(id, Ordering::Release);
    }

    /// When the range with this id began, if it is open. Only its starter's thread can rely on the time.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn start_of(&self, id: u64) -> Option<Ticks> {
        let slot = self.slots.get((id % GENERATION) as usize)?;
        let is_open = slot.state.load(Ordering::Relaxed) == id;
        is_open.then(|| Ticks(slot.start.load(Ordering::Relaxed)))
    }

    /// For the thread that is about to end the range.
    ///
    /// @relation(DATA-12, scope=function)
    pub fn row_of(&self, id: u64) -> Option<RangeId> {
        self.start_of(id).and(self.slots.get((id % GENERATION) as usize)).map(Slot::row)
    }

    /// When the range in this id's slot began, which may be another range.
    ///
    /// @relation(DATA-16, scope=function)
    #[inline(always)]
    pub fn latest_start(&self, id: u64) -> Ticks {
        Ticks(
            self.slots
                .get((id % GENERATION) as usize)
                .map_or(0, |it| it.start.load(Ordering::Relaxed)),
        )
    }

    /// Closes the range with this id and has `submit` take it, with its start and the thread that
    /// started it. Says whether it was open.
    ///
    /// @relation(DATA-15, DATA-16, scope=function)
    #[inline(always)]
    pub fn close(&self, id: u64, submit: impl FnOnce(Described, Ticks, u32)) -> bool {
        is_id(id)
            && self.close_with(
                id,
                #[inline(always)]
                |slot, index| {
                    let (range, start, thread) = self.range(slot, index);
                    submit(range, start, thread);
                },
            )
    }

    /// The same for an id that `next_id` gave, of a range without one in its name. `submit` gets its tag and payload.
    ///
    /// @relation(DATA-16, scope=function)
    #[inline(always)]
    pub fn close_own(&self, id: u64, submit: impl FnOnce((Tag, u64))) -> bool {
        self.close_with(
            id,
            #[inline(always)]
            |_, index| submit(self.glance(index)),
        )
    }

    #[inline(always)]
    fn close_with(&self, id: u64, submit: impl FnOnce(&Slot, usize)) -> bool {
        let index = (id % GENERATION) as usize;
        let (Some(slot), Some(Apart(taken))) = (self.slots.get(index), self.taken.get(index / 64))
        else {
            return false;
        };
        if !slot.retire(id, CLOSING) {
            return false;
        }
        submit(slot, index);
        // Sync "start-open": whoever sees the slot closed finds its sample.
        slot.state.store(id | CLOSED, Ordering::Release);
        // Sync "start-slot": pairs with the Acquire in `claim_in` and `taken`.
        taken.fetch_and(!(1 << (index % 64)), Ordering::Release);
        true
    }

    /// For the collector: a bit for each slot of this word that some range owns.
    ///
    /// @relation(DET-2, scope=function)
    pub fn taken(&self, word: usize) -> u64 {
        // Sync "start-slot": pairs with the Release in `close`.
        self.taken.get(word).map_or(0, |Apart(taken)| taken.load(Ordering::Acquire))
    }

    /// For the collector: a slot's range, unless it has changed meanwhile.
    ///
    /// @relation(DET-2, scope=function)
    pub fn look(&self, index: usize) -> Option<Sample> {
        let slot = self.slots.get(index)?;
        // Sync "start-open": pairs with the Release stores in `open` and `close`.
        let id = || slot.state.load(Ordering::Acquire) & !CLOSING;
        let (before, (range, start, thread)) = (id(), self.range(slot, index));
        // Sync "start-reused": if a field is a later range's, the load below sees this one closed.
        fence(Ordering::Acquire);
        (is_id(before) && id() == before).then(|| range.sample(start, thread))
    }

    #[inline(always)]
    fn range(&self, slot: &Slot, index: usize) -> (Described, Ticks, u32) {
        let (start, tag) = (slot.start.load(Ordering::Relaxed), slot.tag.load(Ordering::Relaxed));
        let id = (tag & Tag::HAS_ID != 0)
            .then(|| self.ids.get(index))
            .flatten()
            .map_or(Id::NONE, SharedId::load);
        let (payload, tag) = (slot.payload.load(Ordering::Relaxed), Tag(tag & !Tag::HAS_ID));
        (Described { payload, tag, id }, Ticks(start), slot.thread.load(Ordering::Relaxed))
    }

    /// Closes every range, while no other thread is here. Their ids stay stale.
    ///
    /// @relation(FLOW-7, scope=function)
    pub fn clear(&self) {
        for (Apart(taken), slots) in
            at_most!(WORDS, self.taken.iter().zip(self.slots.as_chunks::<WORD_SLOTS>().0))
        {
            if taken.load(Ordering::Relaxed) != 0 {
                taken.store(0, Ordering::Relaxed);
                for Slot { state, .. } in at_most!(WORD_SLOTS, slots) {
                    state.store(state.load(Ordering::Relaxed) | CLOSED, Ordering::Relaxed);
                }
            }
        }
    }
}

impl Slot {
    fn row(&self) -> RangeId {
        Tag(self.tag.load(Ordering::Relaxed)).row()
    }

    /// Whether the caller was the one to take the range `id` out of this slot.
    #[inline(always)]
    fn retire(&self, id: u64, mark: u64) -> bool {
        // Sync "start-open": pairs with the Release in `open`.
        self.state.compare_exchange(id, id | mark, Ordering::Acquire, Ordering::Relaxed).is_ok()
    }
}

fn is_id(state: u64) -> bool {
    (GENERATION..CLOSING).contains(&state)
}

/// Boyer and Moore's vote. A row with a clear majority wins, and one that occurs only once cannot.
fn majority(rows: impl Iterator<Item = RangeId>) -> Option<RangeId> {
    let (leader, lead) = rows.fold((RangeId::NONE, 0_usize), |(leader, lead), row| match lead {
        _ if row == leader => (leader, lead.wrapping_add(1)),
        0 => (row, 1),
        _ => (leader, lead.wrapping_sub(1)),
    });
    (lead > 1).then_some(leader)
}

#[cfg(test)]
#[path = "../../tests/unit/starts.rs"]
mod tests;
