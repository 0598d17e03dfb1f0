//! Whether supervision can be relied on now. Silence is not health: the answer is [`SUPERVISING`] only
//! while nothing speaks against it, and otherwise the reasons, as bits.

use crate::health::Health;
use crate::record::Recorder;
use crate::sync::AtomicU64;
use crate::time::Ticks;
use core::sync::atomic::{AtomicU32, Ordering};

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

/// What the collector leaves after each round, for any thread to read.
pub struct Heartbeat {
    /// 0 before the first round and after the last. Otherwise `SUPERVISING`, and the round's reasons.
    reasons: AtomicU32,
    began: AtomicU64,
    /// Reasons that last for the run, and have no health counter of their own.
    lasting: AtomicU32,
}

impl Heartbeat {
    /// @relation(DET-8, scope=function)
    pub(crate) const fn new() -> Self {
        Self { reasons: AtomicU32::new(0), began: AtomicU64::new(0), lasting: AtomicU32::new(0) }
    }

    /// @relation(DET-8, DET-9, scope=function)
    pub(crate) fn beat(&self, began: Ticks, reasons: u32) {
        self.reasons.store(SUPERVISING | reasons, Ordering::Relaxed);
        // Sync "heartbeat": pairs with the Acquire in `last_round`.
        self.began.store(began.0, Ordering::Release);
    }

    /// @relation(FLOW-7, scope=function)
    pub(crate) fn restart(&self) {
        self.stop();
        self.lasting.store(0, Ordering::Relaxed);
    }

    /// @relation(DET-8, scope=function)
    pub(crate) fn stop(&self) {
        self.reasons.store(0, Ordering::Relaxed);
    }
}

impl Recorder {
    /// For the rest of the run.
    ///
    /// @relation(DET-10, scope=function)
    pub fn degrade(&self, reason: u32) {
        self.heartbeat.lasting.fetch_or(reason, Ordering::Relaxed);
    }

    /// Whether too long has passed since the last complete round with budgets began.
    ///
    /// @relation(DET-9, scope=function)
    pub(crate) fn is_collector_late(&self, now: impl FnOnce() -> Ticks) -> bool {
        self.last_round(now).1
    }

    /// Its reasons, and whether it is too long ago. The time may be an earlier round's, but never a
    /// later one's: that would make a late round, and a next one with reasons, look like a good one.
    fn last_round(&self, now: impl FnOnce() -> Ticks) -> (u32, bool) {
        let (Heartbeat { reasons, began, .. }, rules) = (&self.heartbeat, &self.names.rules);
        // Sync "heartbeat": pairs with the Release in `Heartbeat::beat`.
        let began = Ticks(began.load(Ordering::Acquire));
        let reasons = reasons.load(Ordering::Relaxed);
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
            beat & !SUPERVISING | self.heartbeat.lasting.load(Ordering::Relaxed),
            |reasons, (holds, reason)| reasons | if holds { reason } else { 0 },
        );
        if reasons == 0 { SUPERVISING } else { reasons }
    }
}
