//! What becomes of pushes when the slots run out.

use super::layout::{Link, Stack};
use crate::bound::{at_most, turns};
use crate::limits::{HAS_RULES, OPEN_PUSHES, rolled};
use crate::model::{DomainId, Tag};
use crate::record::limit::Limit;
use core::sync::atomic::Ordering::Relaxed;

const ALL_TAKEN: u64 = u64::MAX >> (64 - OPEN_PUSHES);

impl Stack {
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.taken.load(Relaxed) == ALL_TAKEN
    }

    /// For a push that gets no slot. Returns its level.
    ///
    /// @relation(FLOW-12, scope=function)
    pub fn push_evicted(&self, domain: DomainId) -> i32 {
        self.top(domain).map_or(0, |top| {
            self.cover(top.newest.get(), 1);
            top.deepen()
        })
    }

    /// For a domain whose last push has no slot: pops that, and returns its level.
    ///
    /// @relation(FLOW-12, scope=function)
    pub fn pop_evicted(&self, domain: DomainId) -> Option<i32> {
        let top = self.top(domain)?;
        let level = top.depth.get().checked_sub(1)?;
        top.depth.set(level);
        self.cover(top.newest.get(), -1);
        Some(level.cast_signed())
    }

    /// Gives up the oldest range of the domain that holds most slots. A domain that leaks thus pays for it,
    /// and a long range in another domain survives. Ranges that are to be kept do not count. Says whether
    /// there was any other.
    ///
    /// @relation(MEM-4, DATA-17, DET-20, scope=function)
    #[cold]
    #[inline(never)]
    pub fn evict(&self, is_kept: impl Fn(Tag, u64) -> bool) -> bool {
        // The stacks share the slots.
        let (mut victim, slots) = ((0, None), turns!(OPEN_PUSHES));
        for top in at_most!(DomainId::COUNT, self.domains.iter().take(rolled(DomainId::COUNT))) {
            let (mut held, mut links, mut link) = (0_usize, 0..OPEN_PUSHES, &top.newest);

            while let Some(slot) = self.linked(link.get()).filter(|_| links.next().is_some()) {
                slots.take();
                let (tag, payload) = slot.glance();
                held = held.wrapping_add((!is_kept(tag, payload)).into());
                if held > victim.0 {
                    victim = (held, Some((link, slot)));
                }
                link = &slot.below;
            }
        }
        let Some((link, slot)) = victim.1 else { return false };
        self.cover(slot.below.get(), slot.covers.take().wrapping_add(1).cast_signed());
        self.release(slot);
        link.set(slot.below.get());
        true
    }

    /// Those on the floor need no count: they are what is left of the depth.
    #[inline(never)]
    fn cover(&self, link: Link, more: i32) {
        if let Some(slot) = self.linked(link).filter(|_| HAS_RULES) {
            slot.covers.update(|it| it.saturating_add_signed(more));
            slot.limit.set(Limit::NEVER);
        }
    }
}
