//! A lane: all that one recording thread shares with the collector.
//!
//! A thread that exits leaves its samples in the lane, and the next thread carries on behind them.
//! Reuse therefore never waits for the collector.
//!
//! **States.** A lane is unused, then ready for good. A ready one is free, or held by one thread.
//!
//! **Invariant.** Its queue has one producer and one consumer. A sample is in the queue or in a tally, never both.
//!
//! **Callers.** The thread that holds it records, and the collector visits.
#![allow(unsafe_code)]

use super::cache::Cache;
use super::scope_list::List;
use super::stack::{Stack, View};
use super::tally::Bank;
use crate::bound::{Turns, at_most, here};
use crate::limits::{LANES, QUEUE_SLOTS};
use crate::memory::{Array, Zeroed};
use crate::model::{Id, Queued, Sample};
use crate::sync::Apart;
use crate::sync::lease::Lease;
use crate::sync::ring::{Ring, Space};
use core::cell::{Cell, UnsafeCell};
use core::marker::PhantomData;
use core::mem::{MaybeUninit, offset_of};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

core::cfg_select! {
    target_has_atomic = "64" => {
        use crate::sync::handover::{Handover, Reader};
        type Lent<'a> = Bank;
    }
    _ => { use super::one_bank::{Handover, Lent, Reader}; }
}

/// The queue's end and the stack's beginning share the one cache line that every call needs.
#[repr(C)]
pub(crate) struct Lane {
    queue: Ring<Queued, QUEUE_SLOTS>,
    index: u32,
    /// These three belong to the holder of `producing`.
    stack: Stack,
    scopes: UnsafeCell<List>,
    cache: UnsafeCell<Cache>,
    producing: Lease<()>,
    consuming: Apart<Lease<Consuming>>,
    tallies: Apart<Handover<Bank>>,
}

// SAFETY: three fields are not `Sync`. Only a `HeldLane` reaches them, but for a `View` of the stack's atomics.
unsafe impl Sync for Lane {}

/// The collector's side.
struct Consuming {
    /// That of the next sample.
    id: Id,
    reader: Reader,
}

pub(crate) struct Lanes {
    claimed: AtomicUsize,
    ready: [AtomicBool; LANES],
    lanes: Array<UnsafeCell<MaybeUninit<Lane>>, LANES, LANES>,
}

// SAFETY: it may hold anything.
unsafe impl Zeroed for UnsafeCell<MaybeUninit<Lane>> {}

// SAFETY: a lane could be read while `open` writes it; it is read only once `ready` says so.
unsafe impl Sync for Lanes {}

impl Lanes {
    pub(super) const fn new() -> Self {
        Self {
            claimed: AtomicUsize::new(0),
            ready: [const { AtomicBool::new(false) }; LANES],
            lanes: Array::new(),
        }
    }

    /// No lane from this index on has ever been used.
    pub fn in_use(&self) -> usize {
        self.claimed.load(Ordering::Relaxed).min(LANES)
    }

    pub fn get(&self, index: usize) -> Option<&Lane> {
        // Sync "lane-ready": pairs with the Release in `open`.
        let ready = self.ready.get(index)?.load(Ordering::Acquire);
        let lane = self.lanes.get(index).filter(|_| ready)?;
        // SAFETY: the lane could be uninitialised; `ready` says that it is not.
        Some(unsafe { (*lane.get()).assume_init_ref() })
    }

    #[inline(always)]
    pub fn all(&self) -> impl Iterator<Item = &Lane> {
        at_most!(LANES, 0..self.in_use()).filter_map(|index| self.get(index))
    }

    /// Prefers a used lane, so that memory follows the threads alive at one time.
    ///
    /// @relation(DATA-18, DATA-19, scope=function)
    pub(super) fn take(&'static self) -> Option<HeldLane> {
        self.all()
            .find(|lane| lane.producing.take())
            .or_else(|| self.open())
            .map(|lane| HeldLane(lane, PhantomData))
    }

    /// Builds a new lane in place, which touches all its pages, and returns it taken.
    ///
    /// @relation(MEM-2, scope=function)
    fn open(&'static self) -> Option<&'static Lane> {
        // A lane that cannot be had must not use up an index, because its thread will ask again.
        self.lanes.map(self.in_use())?;
        let index = self.claimed.fetch_add(1, Ordering::Relaxed);
        let lane = self.lanes.map(index)?.get().cast::<Lane>();
        // SAFETY: no other thread has this index, and `ready` is still false. Zeros are valid, and mean "empty",
        // for all but the collector's side, which is written before a reference to the whole is made.
        let lane = unsafe {
            lane.write_bytes(0, 1);
            (*lane).index = index as u32;
            let consuming = Consuming { id: Id::NONE, reader: Reader::NEW };
            (&raw mut (*lane).consuming).write(Apart(Lease::new(consuming)));
            &*lane
        };
        lane.producing.take();
        lane.stack.clear();
        // Sync "lane-ready": pairs with the Acquire in `get`.
        self.ready.get(index)?.store(true, Ordering::Release);
        Some(lane)
    }

    /// Forgets every lane.
    ///
    /// # Safety
    /// No lane is in use, or ever used again through an earlier reference.
    pub(super) unsafe fn clear(&self) {
        for ready in at_most!(LANES, &self.ready) {
            ready.store(false, Ordering::Relaxed);
        }
        self.claimed.store(0, Ordering::Relaxed);
    }
}

/// Proof that its owner is the one thread that records into a lane. Threads cannot share it.
pub(super) struct HeldLane(&'static Lane, PhantomData<Cell<()>>);

impl HeldLane {
    #[inline(always)]
    pub fn stack(&self) -> &'static Stack {
        &self.0.stack
    }

    #[inline(always)]
    pub fn index(&self) -> usize {
        self.0.index as usize
    }

    #[inline(always)]
    pub fn known(&self) -> &Cache {
        // SAFETY: it could be being written; `self` holds the lease, and writes only through `&mut`.
        unsafe { &*self.0.cache.get() }
    }

    #[inline(always)]
    pub fn cache(&mut self) -> &mut Cache {
        // SAFETY: a second reference could exist; `self` holds the lease, and is borrowed meanwhile.
        unsafe { &mut *self.0.cache.get() }
    }

    #[inline(always)]
    pub fn scopes(&mut self) -> &mut List {
        // SAFETY: a second reference could exist; `self` holds the lease, and is borrowed meanwhile.
        unsafe { &mut *self.0.scopes.get() }
    }

    /// The queue's next slot, if that is known to be free; and the scopes, which an end needs with it.
    #[inline(always)]
    pub fn space(&mut self) -> Option<(Space<'_, Queued>, &mut List)> {
        // SAFETY: there could be a second writer; `self` holds the lease, and is borrowed meanwhile.
        unsafe { Some((self.0.queue.space()?, &mut *self.0.scopes.get())) }
    }

    #[inline(always)]
    pub fn is_queue_full(&self) -> bool {
        self.0.queue.is_full()
    }

    #[inline(always)]
    fn find_space(&mut self) -> usize {
        // SAFETY: as above.
        unsafe { self.0.queue.find_space() }
    }

    /// Puts the sample into the queue or else into a tally: always into exactly one of them.
    ///
    /// @relation(TIME-3, DATA-2, scope=function)
    #[inline(never)]
    pub fn submit(&mut self, sample: &Sample) {
        let slots = if sample.id.is_none() { 1 } else { 2 };
        if (slots == 2 || self.space().is_none()) && self.find_space() < slots {
            return self.tally(|bank| {
                if sample.tag.is_instant() {
                    bank.add_instant(sample)
                } else {
                    bank.add_range(sample)
                }
            });
        }
        if let Some((space, _)) = self.space().filter(|_| slots == 2) {
            space.write(|slot| slot.hold_id(&sample.id));
            // That may have been the last slot before the queue wraps.
            self.find_space();
        }
        if let Some((space, _)) = self.space() {
            space.write(|slot| *slot = sample.with_id(()));
        }
    }

    #[inline(always)]
    pub fn tally<R>(&mut self, update: impl FnOnce(&mut Bank) -> R) -> R {
        // SAFETY: writes could overlap; only the lease's holder makes them, through `&mut`.
        unsafe { self.0.tallies.0.write(update) }
    }

    pub fn give_back(self) {
        // SAFETY: `self` was the holder, and is gone.
        unsafe { self.0.producing.give_back() }
    }

    /// It points at the stack, because aarch64's instructions reach only a short way from an address.
    #[inline(always)]
    pub fn into_raw(self) -> NonNull<()> {
        // SAFETY: it stays inside the lane.
        unsafe { NonNull::from(self.0).byte_add(offset_of!(Lane, stack)) }.cast()
    }

    /// # Safety
    /// `raw` came from `into_raw`, and is turned back once only.
    #[inline(always)]
    pub unsafe fn from_raw(raw: NonNull<()>) -> Self {
        // SAFETY: the caller promises that it points into a lane, and lanes are static.
        Self(unsafe { raw.byte_sub(offset_of!(Lane, stack)).cast().as_ref() }, PhantomData)
    }
}

/// The turns in which a poll takes the queues' slots.
pub(crate) const SLOTS: u32 = here!();

/// The collector's access to a lane.
pub(crate) struct Visit<'a> {
    side: &'a mut Consuming,
    queue: &'a Ring<Queued, QUEUE_SLOTS>,
    tallies: &'a Handover<Bank>,
}

impl Lane {
    pub(super) fn stack(&self) -> View<'_> {
        View::of(&self.stack)
    }

    /// `None` if another collector is visiting.
    pub fn visit<R>(&self, visitor: impl FnOnce(&mut Visit<'_>) -> R) -> Option<R> {
        let (queue, tallies) = (&self.queue, &self.tallies.0);
        self.consuming.0.try_with(|side| visitor(&mut Visit { side, queue, tallies }))
    }
}

impl Visit<'_> {
    /// The slots that are waiting. A sample with an id has two.
    pub fn queued(&self) -> usize {
        self.queue.batch().left()
    }

    /// Gives `take` the samples in so many slots at most, for as long as it wants more. Returns how many of
    /// those slots are left.
    ///
    /// @relation(DATA-2, DATA-30, scope=function)
    #[inline(always)]
    pub fn dequeue(
        &mut self,
        slots: usize,
        turns: &Turns<SLOTS>,
        mut take: impl FnMut(Sample) -> bool,
    ) -> usize {
        let mut batch = self.queue.batch();
        let later = batch.left().saturating_sub(slots);
        while batch.left() > later
            // SAFETY: there could be a second reader; the lane's one reader is behind a lease.
            && let Some(slot) = unsafe { self.queue.take(&mut batch) }
        {
            turns.take();
            let mut sample = slot.with_id(Id::NONE);
            if let Some(id) = slot.to_id() {
                core::hint::cold_path();
                self.side.id = id;
                continue;
            } else if !self.side.id.is_none() {
                sample.id = core::mem::replace(&mut self.side.id, Id::NONE);
            }
            if !take(sample) {
                break;
            }
        }
        // SAFETY: as above.
        unsafe { self.queue.give_back(&batch) };
        batch.left().wrapping_sub(later)
    }

    /// See [`Handover::read`].
    pub fn read_tallies(&mut self, drain: impl FnOnce(&mut Lent<'_>) -> bool) {
        // SAFETY: reads could overlap or mix readers; the lane's one reader is behind a lease.
        unsafe { self.tallies.read(&mut self.side.reader, drain) }
    }

    pub fn tallies_are_held_up(&self) -> bool {
        self.side.reader.is_held_up()
    }
}
