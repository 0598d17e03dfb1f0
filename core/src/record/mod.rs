//! What runs on the application's threads.

mod cache;
pub(crate) mod lane;
mod launches;
pub(crate) mod sample;
mod stack;
mod starts;
pub(crate) mod tally;
mod thread;

pub use cache::Text;
pub use launches::Origin;
pub use starts::UNRECORDED_START;
pub use thread::{NO_LEVEL, Thread};

use crate::health::Counters;
use crate::names::Names;
use lane::Lanes;
use launches::LaunchCounts;
use starts::Starts;

/// All that recording threads share with each other and with the collector. A new one is all
/// zeros, so a static one costs no file size, and no memory until it is used.
pub struct Recorder {
    pub names: Names,
    pub health: Counters,
    pub launches: LaunchCounts,
    starts: Starts,
    pub(crate) lanes: Lanes,
}

impl Recorder {
    #[allow(clippy::new_without_default, reason = "it is too large for a stack")]
    pub const fn new() -> Self {
        Self {
            names: Names::new(),
            health: Counters::new(),
            launches: LaunchCounts::new(),
            starts: Starts::new(),
            lanes: Lanes::new(),
        }
    }

    /// Gives the thread with this id a lane, if one is free.
    pub fn attach(&'static self, id: u32) -> Option<Thread> {
        let mut lane = self.lanes.take()?;
        lane.side().thread = id;
        self.names.threads.forget_exited(id);
        Some(Thread { recorder: self, lane })
    }

    /// Forgets all but the names, for a new run in a forked child.
    ///
    /// # Safety
    /// No thread is recording or collecting, and no earlier [`Thread`] is ever used again.
    #[allow(unsafe_code)]
    pub unsafe fn restart(&self) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.lanes.clear() };
        self.starts.clear();
        self.launches.clear();
        self.health.clear();
    }

    /// Ranges of either style that are open now.
    pub(crate) fn open_ranges(&self) -> u32 {
        let lanes = (0..self.lanes.in_use()).filter_map(|index| self.lanes.get(index));
        lanes
            .fold(self.starts.open_count(), |open, lane| open.wrapping_add(lane.stack.open_count()))
    }
}
