//! The collector's look at a stack. It reads only what is atomic.

use super::layout::Stack;
use crate::model::{Sample, Tag, Ticks};
use core::sync::atomic::Ordering::{Acquire, Relaxed};
use core::sync::atomic::fence;

#[derive(Clone, Copy)]
pub(in crate::record) struct View<'a>(&'a Stack);

impl<'a> View<'a> {
    pub fn of(stack: &'a Stack) -> Self {
        Self(stack)
    }

    pub fn thread(self) -> u32 {
        self.0.thread.load(Relaxed)
    }

    /// A bit for each slot with a range.
    pub fn taken(self) -> u64 {
        // Sync "slot-taken": pairs with the Release stores in `push`, `release` and `clear`.
        self.0.taken.load(Acquire)
    }

    /// The range at a bit of `taken`, unless it has changed meanwhile.
    ///
    /// @relation(DET-2, scope=function)
    pub fn look(self, bit: usize) -> Option<Sample> {
        let link = Stack::link_of(bit as u32)?;
        let slot = self.0.slot(link);
        // Sync "slot-start": pairs with the Release in `push`, so the fields are at least as new.
        let start = slot.start.load(Acquire);
        let found = self.0.described(link).sample(Ticks(start), self.thread());
        // Sync "slot-reused": if a field is a later range's, the loads below see the slot free or restarted.
        fence(Acquire);
        // Sync "slot-start": whoever sees the slot restarted finds the sample of its last range.
        let is_same = self.taken() >> (bit % 64) & 1 == 1 && slot.start.load(Acquire) == start;
        is_same.then_some(found)
    }

    /// The tag and payload at a bit of `taken`, which may be those of two ranges.
    #[inline(always)]
    pub fn glance(self, bit: usize) -> (Tag, u64) {
        Stack::link_of(bit as u32).map_or((Tag(0), 0), |link| self.0.slot(link).glance())
    }
}
