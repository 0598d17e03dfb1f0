//! A thread's open push/pop ranges: one stack for each domain, linked through shared slots.
//!
//! Only the lane's thread writes here. What the collector looks at is atomic, so that it need not wait; on x86-64
//! those loads and stores compile to plain moves.
//!
//! **States.** A push holds a slot, or has been evicted from it and counts only in its domain's depth. A
//! range with a budget outlives those above it, and then counts how many of them lie on it.
//!
//! **Invariant.** A domain's depth is its pushes less its pops, so every pop finds its own push or none.
//!
//! **Callers.** The lane's thread. The collector has only a [`View`].

mod eviction;
mod layout;
mod newest;
mod pushes;
mod view;

pub(super) use layout::Stack;
pub(super) use newest::Newest;
pub(super) use pushes::Pushes;
pub(super) use view::View;

use super::limit::Limit;
use crate::bound::{at_most, up_to};
use crate::limits::{HAS_RULES, HAS_SCOPES, OPEN_PUSHES, rolled};
use crate::model::{Described, DomainId, RangeId, Ticks};
use core::num::NonZeroU64;
use core::sync::atomic::Ordering::{Relaxed, Release};
use core::sync::atomic::fence;
use layout::Link;

impl Stack {
    /// The row and start of each open range, in any domain.
    #[inline(always)]
    pub fn open_ranges(&self) -> impl Iterator<Item = (RangeId, Ticks)> {
        let mut taken = self.taken.load(Relaxed);
        core::iter::from_fn(move || {
            let slot = self.slot(Self::link_of(NonZeroU64::new(taken)?.trailing_zeros())?);
            taken &= taken.wrapping_sub(1);
            Some((slot.tag().row(), Ticks(slot.start.load(Relaxed))))
        })
    }

    /// Opens a range and returns its level. The clock is read last, so that our own work stays out
    /// of the duration. A full stack has no slot to give.
    ///
    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn push(
        &self,
        domain: DomainId,
        (range, limit): (&Described, Limit),
        now: impl FnOnce() -> Ticks,
    ) -> Option<i32> {
        let taken = self.taken.load(Relaxed);
        let first_free = NonZeroU64::new(taken.wrapping_add(1))?;
        let (top, link) = (self.top(domain)?, Self::link_of(first_free.trailing_zeros())?);
        let (slot, taken) = (self.slot(link), taken | first_free.get());
        // Sync "slot-reused": pairs with the fence in `look`.
        fence(Release);
        self.describe(link, range, limit);
        slot.children_ticks.set(0);
        slot.below.set(top.newest.replace(link));
        let level = top.deepen();
        // Sync "slot-start": pairs with the Acquire in `look`.
        slot.start.store(now().0, Release);
        // Sync "slot-taken": pairs with the Acquire in `taken`.
        self.taken.store(taken, Release);
        Some(level)
    }

    /// The domain's pushes that have not been popped.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn depth(&self, domain: DomainId) -> u32 {
        self.top(domain).map_or(0, |top| top.depth.get())
    }

    /// How many of the lane's scopes are of the domain.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn scopes(&self, domain: DomainId) -> u8 {
        self.top(domain).filter(|_| HAS_SCOPES).map_or(0, |top| top.scopes.get())
    }

    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn count_scopes(&self, domain: DomainId, more: i8) {
        self.top(domain).inspect(|top| top.scopes.update(|it| it.wrapping_add_signed(more)));
    }

    /// For an unmatched pop: whether an earlier one too many may have cut a range with a budget short.
    ///
    /// @relation(DET-22, scope=function)
    pub fn may_have_cut_budget(&self, domain: DomainId) -> bool {
        HAS_RULES && self.top(domain).is_some_and(|top| top.closed_limits.replace(1) == 0)
    }

    /// Empties every stack, and says how many ranges were open.
    ///
    /// @relation(DATA-18, scope=function)
    #[inline(never)]
    pub fn clear(&self) -> u32 {
        let open = self.taken.load(Relaxed).count_ones();
        // Sync "slot-taken": whoever sees the stacks empty finds the samples of the ranges that ended.
        self.taken.store(0, Release);
        for (slot, bit) in self.slots.iter().skip(1).zip(up_to!(OPEN_PUSHES)) {
            slot.covers.set(0);
            slot.others.first().inspect(|others| others.set(!1_u64.rotate_left(bit as u32)));
        }
        for top in at_most!(DomainId::COUNT, self.domains.iter().take(rolled(DomainId::COUNT))) {
            top.depth.set(0);
            top.newest.set(Link::FIRST);
            top.scopes.set(0);
            top.closed_limits.set(1);
        }
        open
    }
}
