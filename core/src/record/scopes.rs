//! Start/end ranges as scopes. Where ranges of one domain begin and end on one thread in nested order,
//! they are each other's parents and children, whether they are pushed or started.
//!
//! Whether a started range is a scope is known only when it ends. So it collects the time of its children
//! like one, and hands that down to its own parent if it turns out to overlap another range or to end on
//! another thread.
//!
//! **States.** A range in the list is nested, likely to change threads, or overlapping. The last is for good.
//!
//! **Invariant.** A range's time is credited to one parent at most, so self time is never taken off twice.
//!
//! **Callers.** The lane's thread.

use super::Recorder;
use super::limit::Limit;
use super::scope_list::{List, Scope, State};
use super::stack::{Pushes, Stack};
use crate::bound::{at_most, within};
use crate::limits::{OPEN_PUSHES, OPEN_SCOPES};
use crate::model::{DomainId, RangeId};

/// Where a scope was when it ended.
pub(super) struct Nesting {
    pub children_ticks: u64,
    pub parent: RangeId,
}

pub(super) struct Scopes<'a> {
    pub list: &'a mut List,
    pub stack: &'a Stack,
    pub recorder: &'a Recorder,
}

impl Scopes<'_> {
    /// A full list gives up a range that has ended elsewhere, or else the oldest that seems no scope.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn begin(&mut self, id: u64, (row, limit): (RangeId, Limit), domain: DomainId) {
        if self.list.count == OPEN_SCOPES {
            self.make_space(row);
        }
        let state = if self.changes_threads(row) { State::MayChangeThreads } else { State::Nested };
        let limit = if self.recorder.thread_changes.stays(row) && state == State::Nested {
            limit
        } else {
            Limit::NEVER
        };
        let depth = self.stack.depth(domain);
        if let Some(place) = self.list.scopes.get_mut(self.list.count) {
            *place = Scope { id, children_ticks: 0, depth, limit, row, domain, state };
            self.list.count = self.list.count.wrapping_add(1);
            self.stack.count_scopes(domain, 1);
        }
    }

    #[cold]
    #[inline(never)]
    fn make_space(&mut self, row: RangeId) {
        let open = self.list.open();
        let ended = at_most!(OPEN_SCOPES, open).position(|scope| !self.is_open(scope));
        let unlikely = || {
            at_most!(OPEN_SCOPES, open).position(|it| it.state != State::Nested || it.row == row)
        };
        self.forget(ended.or_else(unlikely).unwrap_or(0));
    }

    /// For a range that this thread ends. `None` says that it was no scope.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(never)]
    pub fn end(&mut self, id: u64, duration_ticks: u64) -> Option<Nesting> {
        if self.list.open().last()?.id != id {
            self.make_last(id)?;
        }
        let place = self.list.count.wrapping_sub(1);
        let scope = *self.list.open().last()?;
        if scope.state == State::Overlapping || scope.depth != self.stack.depth(scope.domain) {
            self.forget(place);
            return None;
        }
        self.list.count = place;
        self.stack.count_scopes(scope.domain, -1);
        let parent = self.leave(scope.domain, scope.depth, duration_ticks);
        Some(Nesting { children_ticks: scope.children_ticks, parent })
    }

    /// For a range that ends before some that began after it. Those of its domain are no scopes, and so
    /// have no order to keep.
    #[cold]
    #[inline(never)]
    fn make_last(&mut self, id: u64) -> Option<()> {
        let place = at_most!(OPEN_SCOPES, self.list.open()).position(|scope| scope.id == id)?;
        let domain = self.list.open().get(place)?.domain;
        if !self.cut_off(domain, place) {
            self.hand_down(place);
        }
        let scope = *self.list.open().get(place)?;
        self.move_up(place);
        *self.list.open_mut().last_mut()? = scope;
        Some(())
    }

    /// Comes before a pop in a domain with scopes. Those that began inside the push overlap it.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(never)]
    pub fn before_pop(&mut self, domain: DomainId) {
        let (depth, mut ticks, mut last) = (self.stack.depth(domain), 0_u64, None);
        let all = at_most!(OPEN_SCOPES, self.list.open_mut().iter_mut().enumerate());
        for (place, scope) in all.filter(|(_, it)| it.domain == domain) {
            if depth != 0 && scope.depth >= depth {
                ticks = ticks.saturating_add(scope.give_up());
                scope.depth = depth.wrapping_sub(1);
            }
            last = Some(place);
        }
        self.stack.pushes::<0>(domain).credit(depth, ticks);
        // Each pop forgets one that has ended elsewhere. Once those are gone, pops take their short way again.
        if let Some(place) =
            last.filter(|it| self.list.open().get(*it).is_some_and(|it| !self.is_open(it)))
        {
            self.forget(place);
        }
    }

    /// For the domain's newest push: gives its time to its parent, and returns that.
    ///
    /// @relation(DATA-31, scope=function)
    pub fn pop(&mut self, domain: DomainId, duration_ticks: u64) -> RangeId {
        self.leave(domain, self.stack.depth(domain).saturating_sub(1), duration_ticks)
    }

    /// For the ranges after one that now ends. Says whether that one is nested all the same,
    /// because they have ended elsewhere or are likely to.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(never)]
    fn cut_off(&mut self, domain: DomainId, ending: usize) -> bool {
        // Their children's time goes down from one to the next, and to the push below the last of each depth.
        let (mut is_nested, mut pushes) = (true, self.stack.pushes::<OPEN_PUSHES>(domain));
        let (mut depth, mut ticks) = (0, 0_u64);
        for place in at_most!(OPEN_SCOPES, (ending.wrapping_add(1)..self.list.count).rev()) {
            let Some(scope) = self.list.open().get(place).filter(|it| it.domain == domain) else {
                continue;
            };
            is_nested &= !self.is_open(scope) || self.changes_threads(scope.row);
            let (own_depth, own) =
                (scope.depth, self.list.open_mut().get_mut(place).map_or(0, Scope::give_up));
            if own != 0 && own_depth != depth && ticks != 0 {
                pushes.credit(depth, core::mem::take(&mut ticks));
            }
            if own != 0 {
                (depth, ticks) = (own_depth, ticks.saturating_add(own));
            }
        }
        if ticks != 0 {
            self.credit(ending.wrapping_add(1), (domain, depth), ticks, &mut pushes);
        }
        is_nested
    }

    /// The range is no scope, so its children are its parent's.
    #[inline(never)]
    fn hand_down(&mut self, place: usize) {
        let Some(scope) = self.list.scopes.get_mut(place) else { return };
        let (at, ticks) = ((scope.domain, scope.depth), scope.give_up());
        if ticks != 0 {
            self.credit(place, at, ticks, &mut self.stack.pushes::<OPEN_PUSHES>(at.0));
        }
    }

    #[cold]
    #[inline(never)]
    fn forget(&mut self, place: usize) {
        self.hand_down(place);
        if let Some(domain) = self.list.open().get(place).map(|scope| scope.domain) {
            self.move_up(place);
            self.list.count = self.list.count.wrapping_sub(1);
            self.stack.count_scopes(domain, -1);
        }
    }

    /// The scopes after `place` close up over it.
    #[inline(always)]
    fn move_up(&mut self, place: usize) {
        let later = self.list.open_mut().get_mut(place..).unwrap_or_default();
        if let [_, _, ..] = later {
            within!(size_of::<[Scope; OPEN_SCOPES]>(), later.copy_within(1.., 0));
        }
    }

    /// Adds to the children of whatever is around a range that has so many scopes before it in the list.
    #[inline(never)]
    fn credit(
        &mut self,
        before: usize,
        (domain, depth): (DomainId, u32),
        ticks: u64,
        pushes: &mut Pushes<'_>,
    ) {
        let earlier = self.list.scopes.get_mut(..before).unwrap_or_default();
        match at_most!(OPEN_SCOPES, earlier.iter_mut().rev())
            .find(|it| (it.domain, it.depth) == (domain, depth) && it.state != State::Overlapping)
        {
            Some(scope) => scope.children_ticks = scope.children_ticks.saturating_add(ticks),
            None => pushes.credit(depth, ticks),
        }
    }

    /// Gives the time of a range that has ended to its parent, and returns that.
    #[inline(never)]
    fn leave(&mut self, domain: DomainId, depth: u32, ticks: u64) -> RangeId {
        // Only the range itself may lie above its parent.
        let mut pushes = self.stack.pushes::<1>(domain);
        self.credit(self.list.count, (domain, depth), ticks, &mut pushes);
        let scope = at_most!(OPEN_SCOPES, self.list.open().iter().rev()).find(|it| {
            (it.domain, it.depth) == (domain, depth)
                && it.state == State::Nested
                && self.is_open(it)
        });
        scope.map_or_else(|| pushes.row(depth), |scope| scope.row)
    }

    #[inline(always)]
    fn is_open(&self, scope: &Scope) -> bool {
        self.recorder.starts.start_of(scope.id).is_some()
    }

    #[inline(always)]
    fn changes_threads(&self, row: RangeId) -> bool {
        self.recorder.thread_changes.changes_threads(row, &self.recorder.names)
    }
}
