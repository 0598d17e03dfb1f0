//! Whether supervision can be relied on now, and no fault stands. Silence is not health: the answer is
//! [`SUPERVISING`] only while nothing speaks against it, and otherwise the reasons, as bits.

use crate::bound::at_most;
use crate::model::status::*;
use crate::model::{Health, Rate, Rule, Ticks};
use crate::record::Recorder;
use crate::record::heartbeat::Beat;

/// Two processors' readings of the clock may be out of order by less than this.
const LEAST_STEP_NS: u64 = 1_000_000;

/// Whether the clock is now behind a reading that some thread has made.
///
/// @relation(DET-23, scope=function)
pub(super) fn has_stepped_back(reading: Ticks, now: Ticks, rate: Rate) -> bool {
    rate.nanos(reading.0.saturating_sub(now.0)) > LEAST_STEP_NS
}

impl Beat {
    fn had_budgets(&self) -> bool {
        self.reasons & (SUPERVISING | NO_BUDGETS) == SUPERVISING
    }
}

impl Recorder {
    /// Whether too long has passed since the last complete round with budgets began.
    ///
    /// @relation(DET-9, scope=function)
    pub(crate) fn is_collector_late(&self, now: Ticks) -> bool {
        self.is_too_old(&self.heartbeat.last_round(), now)
    }

    /// @relation(DET-9, scope=function)
    fn is_too_old(&self, beat: &Beat, now: Ticks) -> bool {
        let (rules, age) = (&self.names.rules, now.since(beat.began).unwrap_or(0));
        beat.had_budgets() && rules.rate().nanos(age) > rules.timeouts().poll_gap_ns
    }

    /// Wait-free. The clock is read only while the collector runs.
    ///
    /// @relation(DET-8, DET-10, DET-13, scope=function)
    pub fn status(&self, now: impl FnOnce() -> Ticks) -> u32 {
        let (passing, beat) = (self.heartbeat.passing_reasons(), self.heartbeat.last_round());
        let now = if beat.had_budgets() { now() } else { beat.latest };
        self.status_at(&beat, passing, now)
    }

    /// @relation(DET-8, DET-10, DET-13, scope=function)
    #[inline(never)]
    fn status_at(&self, beat: &Beat, passing: u32, now: Ticks) -> u32 {
        let rules = &self.names.rules;
        let conditions = [
            (beat.reasons == 0, NOT_RUNNING),
            (!rules.has_budgets(), NO_BUDGETS),
            (self.refusals.is_any(), CONFIGURATION_REFUSED),
            (!self.is_recording(), RECORDING_OFF),
            (self.is_too_old(beat, now), COLLECTOR_LATE),
            (has_stepped_back(beat.latest, now, rules.rate()), CLOCK_STEPPED),
            (self.health.get(Health::BudgetsWithoutRow) != 0, CALL_LOST),
        ];
        let reasons = at_most!(7, conditions).fold(
            beat.reasons & !SUPERVISING | passing | self.heartbeat.lasting_reasons(),
            |reasons, (holds, reason)| reasons | if holds { reason } else { 0 },
        );
        if reasons == 0 { SUPERVISING } else { reasons }
    }

    /// A budget's state as of the last round. It is good only if `status` says that a fault would be noticed.
    ///
    /// @relation(DET-21, scope=function)
    pub fn state(&self, rule: &Rule, status: u32) -> u8 {
        match self.budgets.state(rule) {
            state::GOOD if status & !(SUPERVISING | FAILING) != 0 => state::UNKNOWN,
            other => other,
        }
    }
}
