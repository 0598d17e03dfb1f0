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
use super::stack::Stack;
use crate::limits::OPEN_SCOPES;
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
        let ended = open.iter().position(|scope| !self.is_open(scope));
        let unlikely = || open.iter().position(|it| it.state != State::Nested || it.row == row);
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
        let place = self.list.open().iter().position(|scope| scope.id == id)?;
        let domain = self.list.open().get(place)?.domain;
        if !self.cut_off(domain, |other, _| other > place) {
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
        let level = self.stack.depth(domain).saturating_sub(1);
        self.cut_off(domain, |_, scope| scope.depth > level);
        let own = self.list.open_mut().iter_mut().filter(|it| it.domain == domain);
        own.for_each(|scope| scope.depth = scope.depth.min(level));
        // Once those that have ended elsewhere are gone, pops take their fast path again.
        while let Some(place) = self.list.open().iter().rposition(|it| it.domain == domain)
            && self.list.open().get(place).is_some_and(|scope| !self.is_open(scope))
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

    /// For ranges that began inside one that now ends. Says whether that one is nested all the same,
    /// because they have ended elsewhere or are likely to.
    #[inline(never)]
    fn cut_off(&mut self, domain: DomainId, is_inside: impl Fn(usize, &Scope) -> bool) -> bool {
        let mut is_nested = true;
        for place in (0..self.list.count).rev() {
            let scope = self.list.open().get(place).filter(|it| it.domain == domain);
            if let Some(scope) = scope.filter(|scope| is_inside(place, scope)) {
                is_nested &= !self.is_open(scope) || self.changes_threads(scope.row);
                self.hand_down(place);
            }
        }
        is_nested
    }

    /// The range is no scope, so its children are its parent's.
    #[inline(never)]
    fn hand_down(&mut self, place: usize) {
        let Some(scope) = self.list.scopes.get_mut(place) else { return };
        (scope.state, scope.limit) = (State::Overlapping, Limit::NEVER);
        let (at, ticks) = ((scope.domain, scope.depth), core::mem::take(&mut scope.children_ticks));
        if ticks != 0 {
            self.credit(place, at, ticks);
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
        if later.len() > 1 {
            later.copy_within(1.., 0);
        }
    }

    /// Adds to the children of whatever is around a range that has so many scopes before it in the list.
    #[inline(never)]
    fn credit(&mut self, before: usize, (domain, depth): (DomainId, u32), ticks: u64) {
        let earlier = self.list.scopes.get_mut(..before).unwrap_or_default();
        match earlier
            .iter_mut()
            .rfind(|it| (it.domain, it.depth) == (domain, depth) && it.state != State::Overlapping)
        {
            Some(scope) => scope.children_ticks = scope.children_ticks.saturating_add(ticks),
            None => self.stack.credit(domain, depth, ticks),
        }
    }

    /// Gives the time of a range that has ended to its parent, and returns that.
    #[inline(never)]
    fn leave(&mut self, domain: DomainId, depth: u32, ticks: u64) -> RangeId {
        self.credit(self.list.count, (domain, depth), ticks);
        let scope = self.list.open().iter().rfind(|it| {
            (it.domain, it.depth) == (domain, depth)
                && it.state == State::Nested
                && self.is_open(it)
        });
        scope.map_or_else(|| self.stack.row_at(domain, depth), |scope| scope.row)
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
