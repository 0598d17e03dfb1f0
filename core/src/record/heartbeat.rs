//! What the collector leaves after each round, for any thread to read.

use crate::model::Ticks;
use crate::model::status::SUPERVISING;
use crate::sync::AtomicU64;
use core::sync::atomic::{AtomicU32, Ordering};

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

    /// The last round's beginning and its reasons. The time may be an earlier round's, but never a later
    /// one's: that would make a late round, and a next one with reasons, look like a good one.
    ///
    /// @relation(DET-8, DET-9, scope=function)
    pub(crate) fn last_round(&self) -> (Ticks, u32) {
        // Sync "heartbeat": pairs with the Release in `beat`.
        (Ticks(self.began.load(Ordering::Acquire)), self.reasons.load(Ordering::Relaxed))
    }

    /// For the rest of the run.
    ///
    /// @relation(DET-10, scope=function)
    pub fn degrade(&self, reason: u32) {
        self.lasting.fetch_or(reason, Ordering::Relaxed);
    }

    /// @relation(DET-10, scope=function)
    pub(crate) fn lasting_reasons(&self) -> u32 {
        self.lasting.load(Ordering::Relaxed)
    }
}
