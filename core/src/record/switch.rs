//! Recording on and off. A range is recorded if recording was on when it began.
//!
//! @relation(DET-16, scope=file)

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

/// Counts the switches, so it is odd while recording is off.
pub struct Switch(AtomicU32);

impl Switch {
    pub(super) const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.0.load(Relaxed) & 1 == 0
    }

    /// Whether this call changed it. If the exchange fails, another thread has just done the same.
    pub(super) fn set(&self, on: bool) -> bool {
        let before = self.0.load(Relaxed);
        (before & 1 == 0) != on
            && self.0.compare_exchange(before, before.wrapping_add(1), Relaxed, Relaxed).is_ok()
    }

    pub(crate) fn count(&self) -> u32 {
        self.0.load(Relaxed)
    }
}
