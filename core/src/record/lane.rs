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
//!
//! @relation(TIME-3, DATA-2, scope=file)
#![allow(unsafe_code)]

use super::cache::Cache;
use super::scope_list::List;
use super::stack::Stack;
use super::tally::Bank;
use crate::limits::{LANES, QUEUE_SLOTS};
use crate::memory::{Array, Zeroed};
use crate::model::{Id, Queued, Sample};
use crate::sync::Apart;
use crate::sync::lease::Lease;
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering, fence};
use heapless::spsc::{Consumer, Producer, Queue};

core::cfg_select! {
    target_has_atomic = "64" => {
        use crate::sync::handover::{Handover, Reader};
        type Lent<'a> = Bank;
    }
    _ => { use super::one_bank::{Handover, Lent, Reader}; }
}

#[repr(C)]
pub(crate) struct Lane {
    pub(super) stack: Stack,
    producing: Lease<Producing>,
    /// These two belong to the holder of `producing`.
    cache: UnsafeCell<Cache>,
    scopes: UnsafeCell<List>,
    consuming: Apart<Lease<Consuming>>,
    tallies: Apart<Handover<Bank>>,
    /// Reached only through the producer and the consumer.
    queue: Apart<UnsafeCell<Queue<Queued, QUEUE_SLOTS>>>,
}

// SAFETY: three fields are not `Sync`. Nothing touches `queue` after `Lanes::open`, and only a `HeldLane`
// reaches `cache` and `scopes`.
unsafe impl Sync for Lane {}

/// The recording thread's side.
#[repr(C)]
pub(super) struct Producing {
    queue: Producer<'static, Queued>,
    pub index: u32,
}

/// The collector's side.
struct Consuming {
    queue: Consumer<'static, Queued>,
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

    /// Prefers a used lane, so that memory follows the threads alive at one time.
    pub(super) fn take(&'static self) -> Option<HeldLane> {
        let mut used = (0..self.in_use()).filter_map(|index| self.get(index));
        used.find(|lane| lane.producing.take()).or_else(|| self.open()).map(HeldLane)
    }

    /// Builds a new lane in place, which touches all its pages, and returns it taken.
    fn open(&'static self) -> Option<&'static Lane> {
        // A lane that cannot be had must not use up an index, because its thread will ask again.
        self.lanes.map(self.in_use())?;
        let index = self.claimed.fetch_add(1, Ordering::Relaxed);
        let lane = self.lanes.map(index)?.get().cast::<Lane>();
        // SAFETY: no other thread has this index, and `ready` is still false. Zeros are valid, and
        // mean "empty", for the stack, the cache, the scopes, the banks and the queue's two indices. The two
        // sides hold references, and are written before a reference to the whole is made.
        let lane = unsafe {
            lane.write_bytes(0, 1);
            let (producer, consumer) = (*(*lane).queue.0.get()).split();
            let producing = Producing { queue: producer, index: index as u32 };
            (&raw mut (*lane).producing).write(Lease::new(producing));
            let consuming = Consuming { queue: consumer, id: Id::NONE, reader: Reader::NEW };
            (&raw mut (*lane).consuming).write(Apart(Lease::new(consuming)));
            &*lane
        };
        lane.producing.take();
        // Sync "lane-ready": pairs with the Acquire in `get`.
        self.ready.get(index)?.store(true, Ordering::Release);
        Some(lane)
    }

    /// Forgets every lane.
    ///
    /// # Safety
    /// No lane is in use, or ever used again through an earlier reference.
    pub(super) unsafe fn clear(&self) {
        for ready in &self.ready {
            ready.store(false, Ordering::Relaxed);
        }
        self.claimed.store(0, Ordering::Relaxed);
    }
}

/// Proof that its owner is the one thread that records into a lane.
pub(super) struct HeldLane(&'static Lane);

impl HeldLane {
    #[inline(always)]
    pub fn stack(&self) -> &'static Stack {
        &self.0.stack
    }

    #[inline(always)]
    pub fn side(&mut self) -> &mut Producing {
        // SAFETY: a second reference could exist; `self` holds the lease, and is borrowed meanwhile.
        unsafe { &mut *self.0.producing.with_held(core::ptr::from_mut) }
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

    /// Puts the sample into the queue or else into a tally: always into exactly one of them.
    #[inline(always)]
    pub fn submit(&mut self, sample: Sample, tally: impl FnOnce(&mut Bank, &Sample)) {
        let has_space = sample.id.is_none() || self.enqueue_id(&sample.id);
        if !(has_space && self.enqueue(|| sample.with_id(()))) {
            self.tally(
                #[inline(always)]
                |bank| tally(bank, &sample),
            );
        }
    }

    /// Whether there was space for it and for its sample.
    #[cold]
    #[inline(never)]
    fn enqueue_id(&mut self, id: &Id) -> bool {
        let queue = &self.side().queue;
        queue.len().saturating_add(2) <= queue.capacity() && self.enqueue(|| Queued::of_id(id))
    }

    /// Whether there was space. Only then is the sample made.
    #[inline(always)]
    pub fn enqueue(&mut self, sample: impl FnOnce() -> Queued) -> bool {
        let queue = &mut self.side().queue;
        let has_space = queue.ready();
        if has_space {
            // Sync "queue-space": `ready` only glances. This pairs with the Release in heapless's `dequeue`.
            fence(Ordering::Acquire);
            // SAFETY: the queue could be full; we are its one producer, and it has just said that it is not.
            unsafe { queue.enqueue_unchecked(sample()) };
        }
        has_space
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

    #[inline(always)]
    pub fn into_raw(self) -> NonNull<()> {
        NonNull::from(self.0).cast()
    }

    /// # Safety
    /// `raw` came from `into_raw`, and is turned back once only.
    #[inline(always)]
    pub unsafe fn from_raw(raw: NonNull<()>) -> Self {
        // SAFETY: the caller promises that it points to a lane, and lanes are static.
        Self(unsafe { raw.cast().as_ref() })
    }
}

/// The collector's access to a lane.
pub(crate) struct Visit<'a> {
    side: &'a mut Consuming,
    tallies: &'a Handover<Bank>,
}

impl Lane {
    /// `None` if another collector is visiting.
    pub fn visit<R>(&self, visitor: impl FnOnce(&mut Visit<'_>) -> R) -> Option<R> {
        self.consuming.0.try_with(|side| visitor(&mut Visit { side, tallies: &self.tallies.0 }))
    }
}

impl Visit<'_> {
    /// No more samples than this are waiting.
    pub fn queued(&self) -> usize {
        self.side.queue.len()
    }

    #[inline(always)]
    pub fn dequeue(&mut self) -> Option<Sample> {
        let mut slot = self.side.queue.dequeue()?;
        if let Some(id) = slot.to_id() {
            core::hint::cold_path();
            self.side.id = id;
            slot = self.side.queue.dequeue()?;
        }
        if self.side.id.is_none() {
            return Some(slot.with_id(Id::NONE));
        }
        Some(slot.with_id(core::mem::replace(&mut self.side.id, Id::NONE)))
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
