//! The harvester thread. The GPU's times get one of their own, because a driver call may take any time.

use super::spawn::{self, HARVESTER_NAME};
use super::writer::is_retired;
use crate::sys::thread::{Argument, set_own_name};
use crate::sys::wakeup::Wakeup;
use core::ffi::c_void;
use core::ptr;
use core::sync::atomic::Ordering;
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::exports::gpu::HARVESTER_IS_IDLE;
use rangekeeper_ffi::platform;
use rangekeeper_ffi::state::RECORDER;

/// Takes the GPU's times, and says whether there was any work.
pub type Harvest = extern "C" fn() -> bool;

const PERIOD: Nanos = Nanos(10_000_000);

pub static LAUNCHED: Wakeup = Wakeup::new();

pub fn start(harvest: Harvest) {
    extern "C" fn body(argument: Argument) -> *mut c_void {
        set_own_name(HARVESTER_NAME);
        if let Some(harvest) = argument {
            self::harvest(harvest);
        }
        ptr::null_mut()
    }
    spawn::harvester(body, Some(harvest));
}

/// After a second without work it sleeps long, until a launch wakes it.
fn harvest(harvest: Harvest) {
    let mut last_busy = platform::monotonic();
    while !is_retired() {
        let is_idle = platform::monotonic().saturating_sub(last_busy) > Nanos::SECOND
            && !RECORDER.launches.awaits_any();
        if is_idle {
            HARVESTER_IS_IDLE.store(true, Ordering::Relaxed);
            LAUNCHED.wait(Nanos::SECOND);
        } else {
            platform::sleep(PERIOD);
        }
        if harvest() || (is_idle && !HARVESTER_IS_IDLE.load(Ordering::Relaxed)) {
            last_busy = platform::monotonic();
        }
    }
}
