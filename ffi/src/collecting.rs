//! The collector and all that goes with it, under one lease.

use crate::clock::Calibration;
use crate::state::RECORDER;
use heapless::Deque;
use rangekeeper_core::collect::Collector;
use rangekeeper_core::limits::{HAS_RULES, WAITING_ALARMS};
use rangekeeper_core::memory::Array;
use rangekeeper_core::model::{Alarm, Moment, alarm, status};
use rangekeeper_core::sync::lease::Lease;

pub(crate) static COLLECTING: Lease<Collecting> = Lease::new(Collecting {
    collector: Array::new(),
    calibration: Calibration::NEW,
    alarms: Waiting::EMPTY,
});

/// What one thread at a time polls with.
pub(crate) struct Collecting {
    /// It is there once a run has begun.
    pub collector: Array<Collector, 1, 1>,
    pub calibration: Calibration,
    pub alarms: Waiting,
}

/// Alarms, each with its start on the monotonic time line. A `Deque` cannot be without space.
pub(crate) struct Waiting(Deque<(Alarm, u64), { if HAS_RULES { WAITING_ALARMS } else { 1 } }>);

impl Waiting {
    pub const EMPTY: Self = Self(Deque::new());

    /// The application knows of its own triggers.
    ///
    /// @relation(FLOW-10, DET-7, DET-10, scope=function)
    pub fn add(&mut self, alarm: &Alarm, now: &Moment) {
        if alarm.kind != alarm::TRIGGER
            && self.0.push_back((*alarm, now.monotonic_at(alarm.start))).is_err()
        {
            RECORDER.heartbeat.degrade(status::CALL_LOST);
        }
    }

    /// @relation(DET-7, scope=function)
    pub fn take(&mut self) -> Option<(Alarm, u64)> {
        self.0.pop_front()
    }

    /// @relation(FLOW-7, scope=function)
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
