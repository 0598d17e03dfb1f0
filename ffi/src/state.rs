//! The recorder, and whether the process records. `process.rs` changes that.

use crate::convention::{ERROR_BUSY, ERROR_FULL, ERROR_STATE};
use core::ffi::c_int;
use core::sync::atomic::{AtomicU8, Ordering};
use rangekeeper_core::model::status::{CALL_LOST, THREAD_WITHOUT_LANE};
use rangekeeper_core::record::Recorder;

pub static RECORDER: Recorder = Recorder::new();

pub(crate) const FRESH: u8 = 0;
pub(crate) const FORKED: u8 = 1;
pub(crate) const PREPARING: u8 = 2;
pub(crate) const READY: u8 = 3;
pub(crate) const OFF: u8 = 4;
pub(crate) static STATE: AtomicU8 = AtomicU8::new(FRESH);

/// Why a call is not recorded.
#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    /// The library has not been asked to record.
    Off,
    NoLane,
    /// The call interrupted another on its thread.
    Reentered,
}

impl Refusal {
    /// For a call that was not recorded. Only one with a budget costs supervision anything.
    ///
    /// @relation(DET-10, DET-20, scope=function)
    #[cold]
    pub(crate) fn note(self, has_budget: impl FnOnce() -> bool) {
        if self != Self::Off && RECORDER.names.rules.has_budgets() && has_budget() {
            RECORDER.heartbeat.degrade(if self == Self::NoLane {
                THREAD_WITHOUT_LANE
            } else {
                CALL_LOST
            });
        }
    }

    /// @relation(DATA-19, scope=function)
    pub fn code(self) -> c_int {
        match self {
            Self::Off => ERROR_STATE,
            Self::NoLane => ERROR_FULL,
            Self::Reentered => ERROR_BUSY,
        }
    }
}

/// @relation(FLOW-9, scope=function)
#[inline]
pub fn is_ready() -> bool {
    // Sync "prepared": pairs with the Release in `process::prepare_now`.
    STATE.load(Ordering::Acquire) == READY
}

/// Whether the library was not asked to record.
///
/// @relation(DET-8, scope=function)
#[inline(always)]
pub(crate) fn is_off() -> bool {
    STATE.load(Ordering::Relaxed) == OFF
}
