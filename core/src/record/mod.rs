//! What runs on the application's threads.

mod cache;
mod habits;
pub(crate) mod lane;
mod launches;
#[cfg(not(target_has_atomic = "64"))]
mod one_bank;
pub(crate) mod open;
pub(crate) mod sample;
mod scopes;
mod stack;
mod starts;
mod switch;
pub(crate) mod tally;
mod thread;

pub use cache::Text;
pub use launches::Origin;
pub use sample::UNSUPERVISED;
pub use starts::UNRECORDED_START;
pub use tally::TALLY_BYTES;
pub use thread::{NO_LEVEL, Thread};

use crate::health::{Counters, Health};
use crate::names::Names;
use crate::protocol::lease::Lease;
use crate::status::Heartbeat;
use core::sync::atomic::Ordering;
use lane::Lanes;
use launches::LaunchCounts;
use starts::Starts;
use switch::Switch;

/// All that recording threads share with each other and with the collector. A new one is all
/// zeros, so a static one costs no file size, and no memory until it is used.
pub struct Recorder {
    pub names: Names,
    pub health: Counters,
    pub launches: LaunchCounts,
    pub switch: Switch,
    pub(crate) heartbeat: Heartbeat,
    /// Held by the one thread that adds rules.
    pub(crate) configuring: Lease<()>,
    starts: Starts,
    habits: habits::Habits,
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
            switch: Switch::new(),
            heartbeat: Heartbeat::new(),
            configuring: Lease::new(()),
            starts: Starts::new(),
            habits: habits::Habits::new(),
            lanes: Lanes::new(),
        }
    }

    /// Gives the thread with this id a lane, if one is free.
    ///
    /// @relation(DATA-19, scope=function)
    pub fn attach(&'static self, id: u32) -> Option<Thread> {
        let lane = self.lanes.take()?;
        // Sync "slot-reused": a look that reads this id sees that the last thread's ranges are gone.
        lane.stack().thread.store(id, Ordering::Release);
        self.names.threads.forget_exited(id);
        Some(Thread { recorder: self, lane })
    }

    /// For each lane that has been used, the id of its latest thread.
    ///
    /// @relation(DATA-5, scope=function)
    pub fn threads(&self) -> impl ExactSizeIterator<Item = Option<u32>> {
        let lanes = (0..self.lanes.in_use()).map(|index| self.lanes.get(index));
        lanes.map(|lane| Some(lane?.stack.thread.load(Ordering::Relaxed)))
    }

    /// @relation(DET-16, scope=function)
    pub fn set_recording(&self, on: bool) {
        self.health.add(Health::SwitchedOff, (self.switch.set(on) && !on).into());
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
        unsafe { self.lanes.clear() };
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
