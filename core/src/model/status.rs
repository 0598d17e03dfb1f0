//! The bits of the status, as rangekeeper.h and the log have them: [`SUPERVISING`], or the reasons against it.
//! And the state of one budget.

pub const SUPERVISING: u32 = 1;
pub const NOT_RUNNING: u32 = 1 << 1;
pub const NO_BUDGETS: u32 = 1 << 2;
pub const CONFIGURATION_REFUSED: u32 = 1 << 3;
pub const RECORDING_OFF: u32 = 1 << 4;
pub const COLLECTOR_LATE: u32 = 1 << 5;
pub const THREAD_WITHOUT_LANE: u32 = 1 << 6;
pub const RANGE_EVICTED: u32 = 1 << 7;
pub const CALL_LOST: u32 = 1 << 8;
pub const INCOMPLETE: u32 = 1 << 9;
pub const GPU_TIME_LOST: u32 = 1 << 10;
/// A budget is failing now. The log has its alarm instead.
pub const FAILING: u32 = 1 << 11;
pub const CLOCK_STEPPED: u32 = 1 << 12;
pub const CLOCK_STOPPED: u32 = 1 << 13;
pub const UNMATCHED_POP: u32 = 1 << 14;
pub const HARVEST_LATE: u32 = 1 << 15;

/// As rangekeeper.h numbers them.
pub mod state {
    /// It would be good, but the status has a reason against believing that.
    pub const UNKNOWN: u8 = 0;
    pub const WAITING: u8 = 1;
    pub const GOOD: u8 = 2;
    pub const STALLED: u8 = 3;
    pub const MISSING: u8 = 4;
    pub const NEVER_RAN: u8 = 5;

    /// @relation(DET-21, scope=function)
    pub fn is_failing(state: u8) -> bool {
        state > GOOD
    }
}
