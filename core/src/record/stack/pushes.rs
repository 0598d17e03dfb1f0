//! A walk down one domain's pushes, from the newest.

use super::layout::{Link, Slot, Stack};
use crate::bound::{Turns, here};
use crate::model::{DomainId, RangeId};

/// The turns in which it passes a push.
const STEPS: u32 = here!();

pub(in crate::record) struct Pushes<'a> {
    stack: &'a Stack,
    link: Link,
    /// With the evicted pushes that lie on that link.
    depth: u32,
    steps: Turns<STEPS>,
}

impl Stack {
    /// The walk passes so many at most.
    #[inline(always)]
    pub fn pushes<const MOST: usize>(&self, domain: DomainId) -> Pushes<'_> {
        let (link, depth) =
            self.top(domain).map_or((Link::FIRST, 0), |top| (top.newest.get(), top.depth.get()));
        Pushes { stack: self, link, depth, steps: Turns::allow::<MOST>() }
    }
}

/// Each goes on to the push that took the domain to this depth, which may have been evicted.
impl<'a> Pushes<'a> {
    /// Adds to its children.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn credit(&mut self, depth: u32, ticks: u64) {
        self.at(depth).inspect(|slot| slot.credit(ticks));
    }

    #[inline(always)]
    pub fn row(&mut self, depth: u32) -> RangeId {
        self.at(depth).map_or(RangeId::NONE, |slot| slot.tag().row())
    }

    #[inline(never)]
    fn at(&mut self, depth: u32) -> Option<&'a Slot> {
        loop {
            let slot = self.stack.linked(self.link)?;
            let own = self.depth.checked_sub(slot.covers.get())?;
            if own <= depth {
                return (own == depth).then_some(slot);
            }
            self.steps.take();
            (self.link, self.depth) = (slot.below.get(), own.wrapping_sub(1));
        }
    }
}
