//! The application's functions that a poll calls.
//!
//! Alarms wait in a queue, and are delivered once the collector is free again. A handler may therefore
//! flush or exit, and what a flush finds is delivered by the next poll.

use crate::collecting::COLLECTING;
use crate::convention::{ERROR_BUSY, OK};
use crate::foreign::callbacks::Handlers;
use crate::state::{self, RECORDER};
use crate::{platform, supervision};
use core::ffi::c_int;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use rangekeeper_core::limits::WAITING_ALARMS;
use rangekeeper_core::model::Nanos;
use rangekeeper_core::sync::lease::Lease;

/// A change waits for a poll to end: this long, this often.
const PAUSE: Nanos = Nanos(100_000);
const PAUSES: usize = if platform::CAN_WAIT { 500 } else { 1 };

pub(crate) static HANDLERS: Lease<Handlers> = Lease::new(Handlers::NONE);
/// The thread that is in a handler, which must not wait for itself.
static DELIVERER: AtomicU32 = AtomicU32::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// After a poll. If another thread has the handlers or the collector, the next poll delivers the rest.
///
/// @relation(FLOW-10, DET-7, scope=function)
pub(crate) fn deliver() {
    HANDLERS.try_with(|handlers| {
        DELIVERER.store(platform::pthread_id(), Ordering::Relaxed);
        let next = || COLLECTING.try_with(|collecting| collecting.alarms.take()).flatten();
        let is_wanted = || !IS_EXITING.load(Ordering::Relaxed);
        for (alarm, start_ns) in core::iter::from_fn(next).take(WAITING_ALARMS) {
            if is_wanted() {
                handlers.raise(&alarm, start_ns, RECORDER.names.of_alarm(&alarm));
            }
        }
        if is_wanted() {
            handlers.polled(supervision::status);
        }
        DELIVERER.store(0, Ordering::Relaxed);
    });
}

/// A child must not feed its parent's watchdog.
///
/// @relation(FLOW-7, scope=function)
pub(crate) fn forget_parents() {
    HANDLERS.try_with(|handlers| *handlers = Handlers::NONE);
    DELIVERER.store(0, Ordering::Relaxed);
}

/// Makes a change between two polls.
///
/// @relation(FLOW-10, scope=function)
pub(crate) fn when_free<T>(lease: &Lease<T>, change: impl Fn(&mut T)) -> c_int {
    let pauses =
        if DELIVERER.load(Ordering::Relaxed) == platform::pthread_id() { 1 } else { PAUSES };
    let is_done = platform::unnoticed(|| {
        (0..pauses).any(|_| lease.try_with(&change).ok_or_else(|| platform::sleep(PAUSE)).is_ok())
    });
    if is_done { OK } else { ERROR_BUSY }
}

/// For when the application's objects are about to be destroyed.
///
/// @relation(FLOW-11, scope=function)
pub fn stop_calling_the_application() {
    IS_EXITING.store(true, Ordering::Relaxed);
    if state::is_ready() {
        when_free(&HANDLERS, |_| ());
        when_free(&COLLECTING, |collecting| collecting.calibration.let_time_base_run_on());
    }
}
