//! Which threads are in a poll and in a drain. A signal handler can wait for another thread, but not for its own.
//!
//! **Invariant.** Only the holder of the matching lease stores, and only a thread's own id matters to it. So all
//! accesses are Relaxed.

use crate::platform;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use rangekeeper_core::limits::IS_MICROCONTROLLER;

pub struct Holder(AtomicU32);

pub static POLLING: Holder = Holder(AtomicU32::new(0));
pub static DRAINING: Holder = Holder(AtomicU32::new(0));

impl Holder {
    pub fn during<R>(&self, work: impl FnOnce() -> R) -> R {
        if IS_MICROCONTROLLER {
            return work();
        }
        self.0.store(platform::pthread_id(), Relaxed);
        let result = work();
        self.0.store(0, Relaxed);
        result
    }
}

/// @relation(DATA-32, scope=function)
pub fn is_this_thread() -> bool {
    let own = platform::pthread_id();
    POLLING.0.load(Relaxed) == own || DRAINING.0.load(Relaxed) == own
}
