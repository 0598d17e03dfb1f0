//! What the collector leaves after each round, for any thread to read, and the losses that threads tell it of.

use crate::model::Ticks;
use crate::model::status::SUPERVISING;
use crate::sync::AtomicU64;
use core::num::NonZeroU64;
use core::sync::atomic::{AtomicU32, Ordering};

pub struct Heartbeat {
    /// 0 before the first round and after the last. Otherwise `SUPERVISING`, and the round's reasons.
    reasons: AtomicU32,
    began: AtomicU64,
    /// 0, or while alarms wait for their handler: when the last round began that has left none waiting.
    heard: AtomicU64,
    /// The latest reading of the clock that the round knew of.
    latest: AtomicU64,
    /// Reasons that last for the run.
    lasting: AtomicU32,
    /// Reasons that last for a while, until a round has taken them over.
    passing: AtomicU32,
}

/// A round, as another thread finds it.
pub(crate) struct Beat {
    pub reasons: u32,
    pub began: Ticks,
    pub latest: Ticks,
}

impl Heartbeat {
    /// @relation(DET-8, scope=function)
    pub(crate) const fn new() -> Self {
        Self {
            reasons: AtomicU32::new(0),
            began: AtomicU64::new(0),
            heard: AtomicU64::new(0),
            latest: AtomicU64::new(0),
            lasting: AtomicU32::new(0),
            passing: AtomicU32::new(0),
        }
    }

    /// The round's reasons have `taken_over`, which it got from `passing_reasons`, among them.
    ///
    /// @relation(DET-8, DET-9, DET-11, scope=function)
    pub(crate) fn beat(&self, beat: &Beat, taken_over: u32) {
        self.reasons.store(SUPERVISING | beat.reasons, Ordering::Relaxed);
        self.latest.store(beat.latest.0, Ordering::Relaxed);
        // Sync "heartbeat": pairs with the Acquire in `last_round`.
        self.began.store(beat.began.0, Ordering::Release);
        // Sync "taken-over": pairs with the Acquire in `passing_reasons`.
        self.passing.fetch_and(!taken_over, Ordering::Release);
    }

    /// An alarm waits, in the round under way. Until `all_heard`, no round makes the collector less late.
    ///
    /// @relation(DET-9, scope=function)
    pub fn await_handler(&self, now: Ticks) {
        let is_first = self.reasons.load(Ordering::Relaxed) == 0;
        let since = if is_first { now } else { self.last_round().began };
        // After a step back, a time that lay ahead would never grow old.
        self.heard.store(since.0.min(now.0).max(1), Ordering::Relaxed);
    }

    /// @relation(DET-29, scope=function)
    pub fn awaits_handler(&self) -> bool {
        self.heard.load(Ordering::Relaxed) != 0
    }

    /// @relation(DET-9, scope=function)
    pub fn all_heard(&self) {
        self.heard.store(0, Ordering::Relaxed);
    }

    /// @relation(FLOW-7, scope=function)
    pub(crate) fn restart(&self) {
        self.stop();
        self.all_heard();
        self.lasting.store(0, Ordering::Relaxed);
        self.passing.store(0, Ordering::Relaxed);
    }

    /// @relation(DET-8, scope=function)
    pub(crate) fn stop(&self) {
        self.reasons.store(0, Ordering::Relaxed);
    }

    /// Its beginning may be an earlier round's, but never a later one's: that would make a late round, and
    /// a next one with reasons, look like a good one.
    ///
    /// @relation(DET-8, DET-9, scope=function)
    pub(crate) fn last_round(&self) -> Beat {
        // Sync "heartbeat": pairs with the Release in `beat`.
        let began = self.began.load(Ordering::Acquire);
        let began =
            Ticks(NonZeroU64::new(self.heard.load(Ordering::Relaxed)).map_or(began, u64::from));
        let latest = Ticks(self.latest.load(Ordering::Relaxed));
        Beat { reasons: self.reasons.load(Ordering::Relaxed), began, latest }
    }

    /// For the rest of the run: what was lost may be hanging unseen.
    ///
    /// @relation(DET-10, scope=function)
    pub fn degrade(&self, reason: u32) {
        self.lasting.fetch_or(reason, Ordering::Relaxed);
    }

    /// For the time of the hold: what was lost is over, but may have been a breach.
    ///
    /// @relation(DET-11, scope=function)
    pub fn degrade_for_a_while(&self, reason: u32) {
        self.passing.fetch_or(reason, Ordering::Relaxed);
    }

    /// @relation(DET-10, scope=function)
    pub(crate) fn lasting_reasons(&self) -> u32 {
        self.lasting.load(Ordering::Relaxed)
    }

    /// Whoever reads these first and the last round second finds each in one of the two.
    ///
    /// @relation(DET-11, scope=function)
    pub(crate) fn passing_reasons(&self) -> u32 {
        // Sync "taken-over": pairs with the Release in `beat`.
        self.passing.load(Ordering::Acquire)
    }
}
