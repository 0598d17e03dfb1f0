//! The words for a status.

use core::ffi::CStr;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::model::status::{self, SUPERVISING};

/// The chief reasons come first.
const TEXTS: [(u32, &CStr); 15] = [
    (status::CONFIGURATION_REFUSED, c"degraded: a configuration or a budget was refused"),
    (status::NOT_RUNNING, c"degraded: the collector is not running"),
    (status::NO_BUDGETS, c"degraded: no budget is set"),
    (status::CLOCK_STEPPED, c"degraded: the clock has stepped"),
    (status::CLOCK_STOPPED, c"degraded: the clock stands still"),
    (status::FAILING, c"degraded: a budget is failing"),
    (status::RECORDING_OFF, c"degraded: recording is off"),
    (status::COLLECTOR_LATE, c"degraded: the collector is late"),
    (status::THREAD_WITHOUT_LANE, c"degraded: a thread found no lane"),
    (status::RANGE_EVICTED, c"degraded: an open range was evicted or abandoned"),
    (status::CALL_LOST, c"degraded: a call or an alarm was lost"),
    (status::INCOMPLETE, c"degraded: a period or a streak of misses is not known"),
    (status::GPU_TIME_LOST, c"degraded: GPU work went untimed"),
    (status::UNMATCHED_POP, c"degraded: a pop too many may have cut a range short"),
    (status::HARVEST_LATE, c"degraded: GPU times are not being harvested"),
];

/// @relation(DET-8, scope=function)
pub fn of(status: u32) -> &'static CStr {
    let otherwise = if status == SUPERVISING { c"supervising" } else { c"degraded" };
    at_most!(TEXTS.len(), &TEXTS)
        .find(|(reason, _)| status & reason != 0)
        .map_or(otherwise, |(_, text)| text)
}
