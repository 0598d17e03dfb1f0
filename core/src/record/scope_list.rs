//! A lane's list of the start/end ranges that may be scopes. `scopes.rs` keeps it in order.

use super::limit::Limit;
use super::starts::Starts;
use crate::limits::OPEN_SCOPES;
use crate::model::{DomainId, RangeId, Ticks};

/// A thread's latest open starts, in their order. Only that thread looks. All zeros is an empty list.
pub(super) struct List {
    pub count: usize,
    pub scopes: [Scope; OPEN_SCOPES],
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub id: u64,
    pub children_ticks: u64,
    /// The pushes of its domain that it is inside. None of them has been popped.
    pub depth: u32,
    /// `Limit::NEVER` unless it is nested, has no id in its name, and its row's last instance kept to its thread.
    pub limit: Limit,
    pub row: RangeId,
    pub domain: DomainId,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum State {
    Nested = 0,
    /// Its row's last instance changed threads. It is nobody's parent, and in nobody's way.
    MayChangeThreads,
    /// A range that began before it has ended.
    Overlapping,
}

impl Scope {
    /// It is no scope after all. Returns the time of its children, who are its parent's.
    #[inline(always)]
    pub fn give_up(&mut self) -> u64 {
        (self.state, self.limit) = (State::Overlapping, Limit::NEVER);
        core::mem::take(&mut self.children_ticks)
    }
}

impl List {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    pub fn open(&self) -> &[Scope] {
        self.scopes.get(..self.count).unwrap_or_default()
    }

    pub fn open_mut(&mut self) -> &mut [Scope] {
        self.scopes.get_mut(..self.count).unwrap_or_default()
    }

    /// The row and start of each range that work on this thread is inside.
    pub fn enclosing(&self, starts: &Starts) -> impl Iterator<Item = (RangeId, Ticks)> {
        let nested = self.open().iter().filter(|scope| scope.state == State::Nested);
        nested.filter_map(|scope| Some((scope.row, starts.start_of(scope.id)?)))
    }
}
