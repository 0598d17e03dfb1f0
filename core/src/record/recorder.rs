//! The state that recording threads share with each other and with the collector.

use super::budgets::Budgets;
use super::heartbeat::Heartbeat;
use super::inbox::Inbox;
use super::lane::Lanes;
use super::launches::LaunchCounts;
use super::refusals::Refusals;
use super::starts::Starts;
use super::thread_changes::ThreadChanges;
use crate::model::{Counters, Health};
use crate::names::Names;
use crate::sync::lease::Lease;

/// A new one is all zeros, so a static one costs no file size, and no memory until it is used.
pub struct Recorder {
    pub names: Names,
    pub health: Counters,
    pub launches: LaunchCounts,
    pub heartbeat: Heartbeat,
    pub(crate) inbox: Inbox,
    pub(crate) budgets: Budgets,
    pub(crate) refusals: Refusals,
    /// Held by the one thread that adds rules.
    pub(crate) configuring: Lease<()>,
    pub(super) starts: Starts,
    pub(super) thread_changes: ThreadChanges,
    pub(crate) lanes: Lanes,
}

impl Recorder {
    /// @relation(MEM-2, scope=function)
    #[allow(clippy::new_without_default, reason = "it is too large for a stack")]
    pub const fn new() -> Self {
        Self {
            names: Names::new(),
            health: Counters::new(),
            launches: LaunchCounts::new(),
            heartbeat: Heartbeat::new(),
            inbox: Inbox::new(),
            budgets: Budgets::new(),
            refusals: Refusals::new(),
            configuring: Lease::new(()),
            starts: Starts::new(),
            thread_changes: ThreadChanges::new(),
            lanes: Lanes::new(),
        }
    }

    /// For each lane that has been used, the id of its latest thread.
    ///
    /// @relation(DATA-5, scope=function)
    pub fn threads(&self) -> impl ExactSizeIterator<Item = Option<u32>> {
        let lanes = (0..self.lanes.in_use()).map(|index| self.lanes.get(index));
        lanes.map(|lane| Some(lane?.stack().thread()))
    }

    /// Whether the thread in this lane has pushed a range that it has not popped.
    pub fn has_pushed(&self, lane: usize) -> bool {
        self.lanes.get(lane).is_some_and(|lane| lane.stack().taken() != 0)
    }

    /// @relation(DET-16, scope=function)
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.names.epoch.is_recording()
    }

    /// @relation(DET-16, scope=function)
    pub fn set_recording(&self, on: bool) {
        self.health.add(Health::SwitchedOff, self.names.epoch.set_recording(on).into());
    }

    /// For a configuration or a budget that could not even be read.
    ///
    /// @relation(DET-13, scope=function)
    pub fn refuse_configuration(&self) {
        self.health.count(Health::ConfigurationsRefused);
        self.refusals.refuse();
    }

    /// Forgets all but the names and rules, for a new run in a forked child.
    ///
    /// # Safety
    /// No thread is recording or collecting, and no earlier [`Thread`] is ever used again.
    ///
    /// @relation(FLOW-7, DET-13, scope=function)
    #[allow(unsafe_code)]
    pub unsafe fn restart(&self) {
        // SAFETY: the caller's promise is the same.
        unsafe {
            self.lanes.clear();
            self.inbox.clear();
            self.names.rules.chains.text.take_back();
        }
        self.budgets.clear();
        self.heartbeat.restart();
        self.starts.clear();
        self.launches.clear();
        self.health.clear();
        // A change of the rules that the fork has cut short cannot be finished, nor built upon.
        if self.configuring.try_with(|_| ()).is_none() {
            self.refuse_configuration();
        }
    }
}
