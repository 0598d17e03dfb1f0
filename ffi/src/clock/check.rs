//! Holds the clock that times ranges against the system's, which notices a step forward and a standstill.

use super::source::may_not_pause;
use crate::platform;
use crate::state::RECORDER;
use core::sync::atomic::Ordering::Relaxed;
use rangekeeper_core::limits::HAS_RULES;
use rangekeeper_core::model::status::{CLOCK_STEPPED, CLOCK_STOPPED};
use rangekeeper_core::model::{Nanos, Rate, Ticks};
use rangekeeper_core::sync::AtomicU64;

/// The two clocks may drift apart by this much between two polls, and by the eighth that a time daemon may slew.
const DRIFT: Nanos = Nanos(20_000_000);

/// When a poll last saw the application's clock advance, on the system's, or 0.
static LAST_ADVANCE: AtomicU64 = AtomicU64::new(0);

/// A reading, between two of the system's clock. A thread may be pre-empted anywhere among the three.
#[derive(Clone, Copy)]
pub(super) struct Bracketed {
    pub before: Nanos,
    pub ticks: Ticks,
    pub after: Nanos,
}

impl Bracketed {
    pub const NONE: Self = Self { before: Nanos(0), ticks: Ticks(0), after: Nanos(0) };

    /// For the cycle counter, which runs on while the system's clock is suspended. Says whether it has stepped.
    ///
    /// @relation(DET-23, scope=function)
    pub fn check_counter(&self, last: &Self, rate: Rate) -> bool {
        let (least, most) =
            (self.before.saturating_sub(last.after).0, self.after.saturating_sub(last.before).0);
        let (counted, drift) = (
            rate.nanos(self.ticks.0.saturating_sub(last.ticks.0)),
            DRIFT.0.saturating_add(most / 8),
        );
        let has_stepped =
            counted > most.saturating_add(drift) || counted.saturating_add(drift) < least;
        if has_stepped {
            RECORDER.heartbeat.degrade_for_a_while(CLOCK_STEPPED);
        }
        has_stepped
    }

    /// For the application's clock, which may run at any rate but none.
    ///
    /// @relation(DET-23, scope=function)
    pub fn check_application(&self, last: &Self) {
        if self.ticks != last.ticks || LAST_ADVANCE.load(Relaxed) == 0 {
            LAST_ADVANCE.store(self.after.0, Relaxed);
        } else if has_stood_until(self.before) {
            RECORDER.heartbeat.degrade_for_a_while(CLOCK_STOPPED);
        }
    }
}

/// Whether the application's clock has not been seen to advance for too long. If it stands, so does the time by
/// which the collector would be late, so the status asks this too.
///
/// @relation(DET-23, scope=function)
pub(crate) fn stands_still() -> bool {
    may_not_pause() && has_stood_until(platform::monotonic())
}

fn has_stood_until(now: Nanos) -> bool {
    let (since, rules) = (LAST_ADVANCE.load(Relaxed), &RECORDER.names.rules);
    HAS_RULES
        && may_not_pause()
        && rules.has_budgets()
        && since != 0
        && now.0.saturating_sub(since) > rules.timeouts().poll_gap_ns
}
