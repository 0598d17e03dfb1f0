//! Whether supervision can be relied on now. Silence is not health: the answer is [`SUPERVISING`] only
//! while nothing speaks against it, and otherwise the reasons, as bits.

use crate::model::status::*;
use crate::model::{Health, Ticks};
use crate::record::Recorder;

/// What was lost may be hanging unseen, so these hold for the rest of the run.
const LASTING: [(Health, u32); 6] = [
    (Health::CallsWithoutLane, THREAD_WITHOUT_LANE),
    (Health::PushesEvicted, RANGE_EVICTED),
    (Health::StartsEvicted, RANGE_EVICTED),
    (Health::ReentrantCalls, CALL_LOST),
    (Health::BudgetsWithoutRow, CALL_LOST),
    (Health::OutOfMemory, CALL_LOST),
];
/// These matter only to a budget of GPU work.
const GPU_LOSSES: [Health; 4] = [
    Health::GpuPoolEmpty,
    Health::GpuDriverErrors,
    Health::GpuLaunchesWithoutPool,
    Health::GpuTimesLost,
];

impl Recorder {
    /// Whether too long has passed since the last complete round with budgets began.
    ///
    /// @relation(DET-9, scope=function)
    pub(crate) fn is_collector_late(&self, now: impl FnOnce() -> Ticks) -> bool {
        self.last_round(now).1
    }

    /// Its reasons, and whether it is too long ago.
    fn last_round(&self, now: impl FnOnce() -> Ticks) -> (u32, bool) {
        let ((began, reasons), rules) = (self.heartbeat.last_round(), &self.names.rules);
        let is_late = reasons & (SUPERVISING | NO_BUDGETS) == SUPERVISING
            && rules.rate().nanos(now().since(began).unwrap_or(0)) > rules.poll_gap().0;
        (reasons, is_late)
    }

    /// Wait-free. The clock is read only while the collector runs.
    ///
    /// @relation(DET-8, DET-10, DET-13, scope=function)
    pub fn status(&self, now: impl FnOnce() -> Ticks) -> u32 {
        let (rules, has) = (&self.names.rules, |counter| self.health.get(counter) != 0);
        let (beat, is_late) = self.last_round(now);
        let conditions = [
            (beat == 0, NOT_RUNNING),
            (!rules.has_budgets(), NO_BUDGETS),
            (rules.is_refused(), CONFIGURATION_REFUSED),
            (!self.switch.is_on(), RECORDING_OFF),
            (is_late, COLLECTOR_LATE),
            (rules.has_gpu_budgets() && GPU_LOSSES.into_iter().any(has), GPU_TIME_LOST),
        ];
        let all =
            conditions.into_iter().chain(LASTING.map(|(counter, reason)| (has(counter), reason)));
        let reasons = all.fold(
            beat & !SUPERVISING | self.heartbeat.lasting_reasons(),
            |reasons, (holds, reason)| reasons | if holds { reason } else { 0 },
        );
        if reasons == 0 { SUPERVISING } else { reasons }
    }
}
