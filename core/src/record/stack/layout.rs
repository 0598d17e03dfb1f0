//! What a stack is made of.

use crate::limits::{HAS_IDS, IS_MICROCONTROLLER, OPEN_PUSHES};
use crate::memory::Place;
use crate::model::{Described, DomainId, Id, Tag};
use crate::names::SharedId;
use crate::record::limit::Limit;
use crate::sync::AtomicU64;
use core::cell::Cell;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Relaxed, Release};

/// With one for each value of a byte, a domain needs no check.
const TOPS: usize = if IS_MICROCONTROLLER { DomainId::COUNT } else { 256 };

/// The first slot is the floor. It lies under every stack, so that a pop need not ask whether there is a parent.
pub(super) type Link = Place<Slot, { OPEN_PUSHES + 1 }>;

/// All zeros is an empty one, once it has been cleared.
#[repr(C)]
pub(in crate::record) struct Stack {
    /// Bit n is set while slot n + 1 holds a range.
    pub(super) taken: AtomicU64,
    /// The operating system's id of the lane's thread.
    pub thread: AtomicU32,
    pub(super) slots: [Slot; OPEN_PUSHES + 1],
    pub(super) domains: [Top; TOPS],
    /// Apart from the slots, because few ranges have one.
    ids: [SharedId; OPEN_PUSHES + 1],
}

pub(super) struct Top {
    /// Pushes not yet popped, evicted ones included.
    pub depth: Cell<u32>,
    pub newest: Cell<Link>,
    /// The domain's ranges in the lane's list of scopes.
    pub scopes: Cell<u8>,
    /// The bits that all limits have had, of the ranges that pops have closed since the last unmatched one.
    /// A budget's is even.
    pub closed_limits: Cell<u8>,
}

pub(super) struct Slot {
    pub start: AtomicU64,
    pub payload: AtomicU64,
    tag: AtomicU32,
    /// `Limit::NEVER` for the floor, and for a range that has an id or has been amended or covered.
    pub limit: Cell<Limit>,
    pub children_ticks: Cell<u64>,
    /// The bits of all other slots. A microcontroller has no space for them, and works them out.
    pub others: [Cell<u64>; !IS_MICROCONTROLLER as usize],
    /// The evicted pushes that lie on it. A free slot has none.
    pub covers: Cell<u32>,
    pub below: Cell<Link>,
}

impl Top {
    /// Returns the level of the push.
    ///
    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn deepen(&self) -> i32 {
        let level = self.depth.get().cast_signed();
        // Levels stop short of the sign bit: a push leaked for ever must not look like an error.
        match level.checked_add(1) {
            Some(depth) => self.depth.set(depth.cast_unsigned()),
            None => core::hint::cold_path(),
        }
        level
    }
}

impl Slot {
    /// It has no parent, and may say that the range has an id.
    #[inline(always)]
    pub fn tag(&self) -> Tag {
        Tag(self.tag.load(Relaxed))
    }

    #[inline(always)]
    pub fn glance(&self) -> (Tag, u64) {
        (self.tag(), self.payload.load(Relaxed))
    }

    #[inline(always)]
    pub fn credit(&self, ticks: u64) {
        self.children_ticks.update(|it| it.saturating_add(ticks));
    }
}

impl Stack {
    #[inline(always)]
    pub(super) fn top(&self, domain: DomainId) -> Option<&Top> {
        self.domains.get(domain.handle())
    }

    /// For a bit of `taken`.
    #[inline(always)]
    pub(super) fn link_of(bit: u32) -> Option<Link> {
        Link::new((bit as usize).wrapping_add(1))
    }

    #[inline(always)]
    pub(super) fn slot(&self, link: Link) -> &Slot {
        link.of(&self.slots)
    }

    /// `None` for the floor.
    #[inline(always)]
    pub(super) fn linked(&self, link: Link) -> Option<&Slot> {
        (link != Link::FIRST).then(|| self.slot(link))
    }

    #[inline(always)]
    pub(super) fn describe(&self, link: Link, range: &Described, limit: Limit) {
        let slot = self.slot(link);
        slot.payload.store(range.payload, Relaxed);
        slot.tag.store(range.tag.0 | if range.id.is_none() { 0 } else { Tag::HAS_ID }, Relaxed);
        slot.limit.set(limit);
        if !range.id.is_none() {
            link.beside(&self.ids).store(&range.id);
        }
    }

    #[inline(always)]
    pub(super) fn described(&self, link: Link) -> Described {
        let (Tag(tag), payload) = self.slot(link).glance();
        let id = if HAS_IDS && tag & Tag::HAS_ID != 0 { self.id(link) } else { Id::NONE };
        Described { payload, tag: Tag(tag & !Tag::HAS_ID), id }
    }

    #[inline(always)]
    pub(super) fn id(&self, link: Link) -> Id {
        link.beside(&self.ids).load()
    }

    /// @relation(DET-2, scope=function)
    #[inline(always)]
    pub(super) fn release(&self, slot: &Slot) {
        let offset = || core::ptr::from_ref(slot).addr().wrapping_sub(self.slots.as_ptr().addr());
        let bit = || offset().checked_div(size_of::<Slot>()).unwrap_or(0).wrapping_sub(1) as u32;
        let others = slot.others.first().map_or_else(|| !1_u64.rotate_left(bit()), Cell::get);
        // Sync "slot-taken": whoever sees the slot free finds its sample.
        self.taken.store(self.taken.load(Relaxed) & others, Release);
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/stack.rs"]
mod tests;
