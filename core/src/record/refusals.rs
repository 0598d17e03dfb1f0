//! Whether something that the application asked to have supervised is not.

use crate::memory::Map;
use crate::rules::RuleMap;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicIsize};

pub(crate) struct Refusals {
    is_refused: AtomicBool,
    /// By a hash of each request: 1 if it was told "busy", and has not been granted since.
    requests: RuleMap,
    /// How many have a 1.
    put_off: AtomicIsize,
}

impl Refusals {
    pub(super) const fn new() -> Self {
        Self {
            is_refused: AtomicBool::new(false),
            requests: Map::new(),
            put_off: AtomicIsize::new(0),
        }
    }

    pub fn is_any(&self) -> bool {
        self.is_refused.load(Relaxed) || self.put_off.load(Relaxed) != 0
    }

    /// For good.
    ///
    /// @relation(DET-13, scope=function)
    pub(super) fn refuse(&self) {
        self.is_refused.store(true, Relaxed);
    }

    /// Notes that a request was told "busy", or else granted.
    ///
    /// @relation(DET-13, scope=function)
    pub fn note(&self, request: u64, is_put_off: bool) {
        match self.requests.replace(request, is_put_off.into()) {
            Some(before) => {
                let more = isize::from(is_put_off).wrapping_sub(isize::from(before != 0));
                self.put_off.fetch_add(more, Relaxed);
            }
            None => _ = self.is_refused.fetch_or(is_put_off, Relaxed),
        }
    }
}
