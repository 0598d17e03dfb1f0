//! The range that a pop closes, and the push around it.

use super::layout::{Link, Slot, Stack, Top};
use crate::limits::HAS_RULES;
use crate::model::{Described, DomainId, Id, Tag, Ticks};
use crate::record::limit::Limit;
use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

/// The newest range of a domain, which is still on its stack.
pub(in crate::record) struct Newest<'a> {
    stack: &'a Stack,
    top: &'a Top,
    link: Link,
}

impl Stack {
    /// The range that a pop would close, unless that has been evicted.
    ///
    /// @relation(DATA-15, scope=function)
    #[inline(always)]
    pub fn last_pushed(&self, domain: DomainId) -> Option<Newest<'_>> {
        self.newest(domain).filter(|it| it.link != Link::FIRST && !it.is_covered())
    }

    /// It may be covered, or the floor. Its limit then admits nothing.
    #[inline(always)]
    pub fn newest(&self, domain: DomainId) -> Option<Newest<'_>> {
        self.top(domain).map(|top| Newest { stack: self, top, link: top.newest.get() })
    }
}

impl Newest<'_> {
    #[inline(always)]
    fn slot(&self) -> &Slot {
        self.stack.slot(self.link)
    }

    #[inline(always)]
    pub fn start(&self) -> Ticks {
        Ticks(self.slot().start.load(Relaxed))
    }

    /// It has no parent, and may say that the range has an id.
    #[inline(always)]
    pub fn tag(&self) -> Tag {
        self.slot().tag()
    }

    #[inline(always)]
    pub fn thread(&self) -> u32 {
        self.stack.thread.load(Relaxed)
    }

    #[inline(always)]
    pub fn payload(&self) -> u64 {
        self.slot().payload.load(Relaxed)
    }

    /// For a range whose tag says that it has one.
    #[inline(always)]
    pub fn id(&self) -> Id {
        self.stack.id(self.link)
    }

    #[inline(always)]
    pub fn described(&self) -> Described {
        self.stack.described(self.link)
    }

    /// Their ticks.
    #[inline(always)]
    pub fn children(&self) -> &Cell<u64> {
        &self.slot().children_ticks
    }

    #[inline(always)]
    pub fn limit(&self) -> Limit {
        self.slot().limit.get()
    }

    #[inline(always)]
    pub fn is_covered(&self) -> bool {
        self.slot().covers.get() != 0
    }

    /// The push below it, or the floor.
    #[inline(always)]
    pub fn below(&self) -> Self {
        Self { link: self.slot().below.get(), ..*self }
    }

    /// Adds to its children's time.
    #[inline(always)]
    pub fn credit(&self, ticks: u64) {
        self.slot().credit(ticks);
    }

    /// For a range that is about to be closed, with a limit that says whether it has a budget.
    ///
    /// @relation(DET-22, scope=function)
    #[inline(always)]
    pub fn note_limit(&self, limit: Limit) {
        if HAS_RULES {
            self.top.closed_limits.update(|it| it & limit.0 as u8);
        }
    }

    /// As [`Stack::count_scopes`], for one less in its domain.
    #[inline(always)]
    pub fn count_scope_out(&self) {
        self.top.scopes.update(|it| it.wrapping_sub(1));
    }

    pub fn amend(&self, change: impl FnOnce(Described) -> Described) {
        self.stack.describe(self.link, &change(self.described()), Limit::NEVER);
    }

    /// Takes it off the stack, once its sample has been submitted, and returns its level.
    ///
    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn close(&self, below: &Self) -> i32 {
        self.top.newest.set(below.link);
        self.stack.release(self.slot());
        // The depth is never less than the slots in use.
        let level = self.top.depth.get().wrapping_sub(1);
        self.top.depth.set(level);
        level.cast_signed()
    }
}
