//! The collector and all that goes with it, under one lease.

use crate::clock::Calibration;
use heapless::Deque;
use rangekeeper_core::collect::Collector;
use rangekeeper_core::limits::{HAS_RULES, WAITING_ALARMS};
use rangekeeper_core::memory::{Array, Bits, Zeroed};
use rangekeeper_core::model::{Alarm, Moment, alarm};
use rangekeeper_core::rules::RuleIds;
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
struct Alarms(Deque<(Alarm, u64), { if HAS_RULES { WAITING_ALARMS } else { 1 } }>);

// SAFETY: a `Deque` is two indices, a flag and values that may be anything. Zeros make an empty one.
#[allow(unsafe_code)]
unsafe impl Zeroed for Alarms {}

/// What the application's handlers have yet to hear of.
pub(crate) struct Waiting {
    /// They are there once a run has begun.
    alarms: Array<Alarms, 1, 1>,
    has_overflowed: bool,
    /// How many have come, triggers too. It wraps.
    pub raised: u32,
    /// The ids of the budgets that have recovered.
    recovered: RuleIds,
}

impl Waiting {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const EMPTY: Self =
        Self { alarms: Array::new(), has_overflowed: false, raised: 0, recovered: Bits::EMPTY };

    /// For a run that begins, also in a forked child. `None` if there is no memory.
    ///
    /// @relation(FLOW-7, scope=function)
    pub fn begin(&mut self) -> Option<()> {
        (self.has_overflowed, self.recovered) = (false, Bits::EMPTY);
        self.alarms.map(0)?;
        self.alarms.get_mut(0).map(|it| it.0.clear())
    }

    /// The application knows of its own triggers.
    ///
    /// @relation(FLOW-10, DET-7, DET-10, scope=function)
    pub fn add(&mut self, alarm: &Alarm, now: &Moment) {
        if alarm.kind == alarm::RECOVERED {
            self.recovered.insert(alarm.rule.into());
            return;
        }
        self.raised = self.raised.wrapping_add(1);
        if alarm.kind != alarm::TRIGGER {
            let start_ns = now.monotonic_at(alarm.start);
            let kept =
                self.alarms.get_mut(0).and_then(|it| it.0.push_back((*alarm, start_ns)).ok());
            self.has_overflowed |= kept.is_none();
        }
    }

    /// Whether one waits for `on_alarm`.
    pub fn has_any(&self) -> bool {
        self.alarms.get(0).is_some_and(|it| !it.0.is_empty())
    }

    /// Whether one has been dropped since the last call.
    ///
    /// @relation(DET-10, scope=function)
    pub fn take_overflow(&mut self) -> bool {
        core::mem::take(&mut self.has_overflowed)
    }

    /// @relation(DET-7, scope=function)
    pub fn take(&mut self) -> Option<(Alarm, u64)> {
        self.alarms.get_mut(0)?.0.pop_front()
    }

    /// @relation(DET-21, scope=function)
    pub fn take_recovered(&mut self) -> Option<usize> {
        self.recovered.next(0).inspect(|id| self.recovered.remove(*id))
    }
}
