//! A queue with one writer and one reader, in which the writer seldom looks at the reader's side.
//!
//! **States.** Each side has a place, and the items lie from the reader's up to the writer's. The writer also
//! knows an `end`, up to which it has found the slots free.
//!
//! **Invariant.** `written <= end <= N`, and no slot from `written` up to `end` holds an item. One slot always stays
//! free, so equal places mean an empty queue. The place `N` is the place 0.
//!
//! **Callers.** One writer at a time, and one reader at a time.

use crate::sync::{AtomicUsize, Ordering, UnsafeCell};

/// All zeros is an empty one, if that is a `T`. The writer's words come last, to share a cache line with what follows.
#[repr(C)]
pub struct Ring<T, const N: usize> {
    read: AtomicUsize,
    slots: [UnsafeCell<T>; N],
    written: AtomicUsize,
    end: UnsafeCell<usize>,
}

// SAFETY: writer and reader could touch one slot at once; the invariant rules that out.
unsafe impl<T: Send, const N: usize> Sync for Ring<T, N> {}

/// Items that the reader may take. They keep their slots until it is done with them all.
pub struct Batch {
    next: usize,
    left: usize,
}

impl Batch {
    #[inline(always)]
    pub fn left(&self) -> usize {
        self.left
    }
}

/// A slot that is free, until the writer writes another.
pub struct Space<'a, T> {
    slot: &'a UnsafeCell<T>,
    /// The free ones after it, as far as they are known.
    later: &'a [UnsafeCell<T>],
    written: &'a AtomicUsize,
    next: usize,
}

impl<T> Space<'_, T> {
    /// `fill` finds an old item in the slot.
    #[inline(always)]
    pub fn prepare(&mut self, fill: impl FnOnce(&mut T)) {
        // SAFETY: the reader could be in the slot; it lies before `end`, and is not yet published.
        self.slot.with_mut(|slot| fill(unsafe { &mut *slot }));
    }

    /// Does nothing unless the next slot is free too. This item is in the queue once that one is.
    #[inline(always)]
    pub fn write_before_another(mut self, fill: impl FnOnce(&mut T)) -> Option<Self> {
        let (slot, later) = self.later.split_first()?;
        self.prepare(fill);
        Some(Self { slot, later, next: self.next.wrapping_add(1), ..self })
    }

    /// As `prepare`, after which the item is in the queue.
    ///
    /// @relation(DATA-2, scope=function)
    #[inline(always)]
    pub fn write(mut self, fill: impl FnOnce(&mut T)) {
        self.prepare(fill);
        // Sync "queue-item": pairs with the Acquire in `batch`.
        self.written.store(self.next, Ordering::Release);
    }
}

impl<T: Copy, const N: usize> Ring<T, N> {
    const LAST: usize = N - 1;

    /// The next slot, if it is known to be free.
    ///
    /// # Safety
    /// The caller is the one writer, and makes no other call as such while it has the result.
    #[inline(always)]
    pub unsafe fn space(&self) -> Option<Space<'_, T>> {
        let place = self.written.load(Ordering::Relaxed);
        // SAFETY: only the writer has a use for the end.
        let end = self.end.with(|end| unsafe { *end });
        // SAFETY: they could be past the slots; the invariant says that they are not.
        let (slot, later) = unsafe { self.slots.get_unchecked(place..end) }.split_first()?;
        Some(Space { slot, later, written: &self.written, next: place.wrapping_add(1) })
    }

    /// Looks how far the reader has come, and returns how many slots are free.
    ///
    /// # Safety
    /// As for `space`.
    ///
    /// @relation(TIME-3, scope=function)
    #[inline(never)]
    pub unsafe fn find_space(&self) -> usize {
        // Sync "queue-space": pairs with the Release in `give_back`.
        let last = Self::wrapped(self.read.load(Ordering::Acquire).wrapping_add(Self::LAST));
        let place = self.written.load(Ordering::Relaxed);
        if place == N {
            // Sync "queue-item": a reader may see only this store of the place.
            self.written.store(0, Ordering::Release);
        }
        let place = Self::wrapped(place);
        // SAFETY: only the writer has a use for the end.
        self.end.with_mut(|end| unsafe { *end = if last < place { N } else { last } });
        Self::wrapped(last.wrapping_add(N).wrapping_sub(place))
    }

    /// For the writer. It may say so of a queue that the reader has just made space in.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        Self::wrapped(self.written.load(Ordering::Relaxed).wrapping_add(1))
            == self.read.load(Ordering::Relaxed)
    }

    /// All that has been written.
    pub fn batch(&self) -> Batch {
        let next = self.read.load(Ordering::Relaxed);
        // Sync "queue-item": pairs with the Release stores of the writer.
        let written = Self::wrapped(self.written.load(Ordering::Acquire));
        Batch { next, left: Self::wrapped(written.wrapping_add(N).wrapping_sub(next)) }
    }

    /// # Safety
    /// The caller is the one reader, and the batch is the latest that it has got from this queue.
    ///
    /// @relation(DATA-2, scope=function)
    #[inline(always)]
    pub unsafe fn take(&self, batch: &mut Batch) -> Option<T> {
        let (slot, left) = (self.slots.get(batch.next)?, batch.left.checked_sub(1)?);
        *batch = Batch { next: Self::wrapped(batch.next.wrapping_add(1)), left };
        // SAFETY: it could be being written; it was published, and has not been given back.
        Some(slot.with(|slot| unsafe { *slot }))
    }

    /// Frees the slots of the items that have been taken.
    ///
    /// # Safety
    /// As for `take`.
    pub unsafe fn give_back(&self, batch: &Batch) {
        // The load spares the writer's cache line a write when nothing was taken.
        if self.read.load(Ordering::Relaxed) != batch.next {
            // Sync "queue-space": pairs with the Acquire in `find_space`.
            self.read.store(batch.next, Ordering::Release);
        }
    }

    /// For a place below `2 * N`.
    #[inline(always)]
    fn wrapped(place: usize) -> usize {
        if N.is_power_of_two() { place & Self::LAST } else { place.checked_sub(N).unwrap_or(place) }
    }
}
