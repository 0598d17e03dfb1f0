//! The reasons for which supervision could not be relied on, at some time in a run.

use rangekeeper_core::model::status;
use serde::{Serialize, Serializer};
use std::fmt;

/// Each bit, its name, and what it means.
const KNOWN: [(u32, &str, &str); 14] = [
    (status::NOT_RUNNING, "not_running", "the collector was not running"),
    (status::NO_BUDGETS, "no_budgets", "no budget was in force"),
    (
        status::CONFIGURATION_REFUSED,
        "configuration_refused",
        "a configuration or budget was refused",
    ),
    (status::RECORDING_OFF, "recording_off", "recording was off"),
    (status::COLLECTOR_LATE, "collector_late", "the collector was late, and so were any alarms"),
    (status::THREAD_WITHOUT_LANE, "thread_without_lane", "a thread had no lane"),
    (status::RANGE_EVICTED, "range_evicted", "an open range was evicted or abandoned"),
    (status::CALL_LOST, "call_lost", "a call was lost"),
    (status::INCOMPLETE, "incomplete", "a period or a streak of misses was left unknown"),
    (status::GPU_TIME_LOST, "gpu_time_lost", "GPU work went untimed"),
    (status::CLOCK_STEPPED, "clock_stepped", "the clock jumped"),
    (status::CLOCK_STOPPED, "clock_stopped", "the application's clock stood still"),
    (status::UNMATCHED_POP, "unmatched_pop", "a pop too many may have cut a range short"),
    (status::HARVEST_LATE, "harvest_late", "GPU times were harvested late"),
];

/// The number of a bit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reason(u32);

pub(super) fn reasons(bits: u32) -> Vec<Reason> {
    (0..u32::BITS).filter(|bit| (bits & !status::SUPERVISING) >> bit & 1 == 1).map(Reason).collect()
}

impl Reason {
    fn known(self) -> Option<(u32, &'static str, &'static str)> {
        KNOWN.into_iter().find(|(bit, ..)| *bit == 1 << self.0)
    }

    pub fn text(self) -> &'static str {
        self.known().map_or("a reason that a later version added", |(.., text)| text)
    }
}

/// Its name.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.known() {
            Some((_, name, _)) => f.write_str(name),
            None => write!(f, "reason_{}", self.0),
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
