//! The application's functions that a poll calls.
//!
//! Alarms wait in a queue, and are delivered once the collector is free again. A handler may therefore
//! flush or exit, and what a flush finds is delivered by the next poll. Without a handler they go on waiting.

use crate::collecting::{COLLECTING, Collecting, Waiting};
use crate::convention::{ERROR_BUSY, OK};
use crate::foreign::callbacks::{BudgetState, Handlers, Recovery};
use crate::state::{self, RECORDER};
use crate::{platform, supervision};
use core::ffi::c_int;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use rangekeeper_core::bound::at_most;
use rangekeeper_core::limits::{RULES, WAITING_ALARMS};
use rangekeeper_core::model::{Alarm, Moment, Nanos, Ticks, status};
use rangekeeper_core::sync::lease::Lease;

/// A change waits for a poll to end: this long, this often.
const PAUSE: Nanos = Nanos(100_000);
const PAUSES: usize = if platform::CAN_WAIT { 500 } else { 1 };

const NO_HANDLERS: (Handlers, Recovery) = (Handlers::NONE, Recovery(None, 0));

pub(crate) static HANDLERS: Lease<(Handlers, Recovery)> = Lease::new(NO_HANDLERS);
/// Whether anyone would miss an alarm that is dropped.
static HAS_LISTENER: AtomicBool = AtomicBool::new(false);
/// The thread that is in a handler, which must not wait for itself.
static DELIVERER: AtomicU32 = AtomicU32::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// After a poll. If another thread has the handlers or the collector, the next poll delivers the rest,
/// and the answer after it.
///
/// @relation(FLOW-10, DET-7, DET-29, scope=function)
pub(crate) fn deliver() {
    HANDLERS.try_with(|(handlers, recovery)| {
        DELIVERER.store(platform::pthread_id(), Ordering::Relaxed);
        let take = |Collecting { alarms, .. }: &mut Collecting| {
            note_dropped(alarms);
            if handlers.takes_alarms() { alarms.take() } else { None }
        };
        let is_wanted = || !IS_EXITING.load(Ordering::Relaxed);
        let alarms = at_most!(
            WAITING_ALARMS,
            core::iter::from_fn(|| COLLECTING.try_with(take)?).take(WAITING_ALARMS)
        );
        for (alarm, start_ns) in alarms.filter(|_| is_wanted()) {
            handlers.raise(&alarm, start_ns);
        }
        COLLECTING.try_with(|it| {
            if !(handlers.takes_alarms() && it.alarms.has_any()) {
                RECORDER.heartbeat.all_heard();
            }
        });
        let recovered =
            || RECORDER.names.rules.get(COLLECTING.try_with(|it| it.alarms.take_recovered())??);
        for rule in
            at_most!(RULES, core::iter::from_fn(recovered).take(RULES)).filter(|_| is_wanted())
        {
            // A flush may have seen it recover, and a later round seen it fail again.
            let state = Some(supervision::state(rule)).filter(|it| !status::state::is_failing(*it));
            state.inspect(|state| recovery.tell(&BudgetState::of(rule, *state)));
        }
        if is_wanted() && !RECORDER.heartbeat.awaits_handler() {
            handlers.polled(supervision::status);
        }
        DELIVERER.store(0, Ordering::Relaxed);
    });
}

/// @relation(FLOW-10, DET-7, scope=function)
pub(crate) fn replace(new: Handlers) -> c_int {
    when_free(&HANDLERS, |(old, _)| {
        *old = new;
        HAS_LISTENER.store(new.takes_alarms(), Ordering::Relaxed);
    })
}

/// Keeps an alarm for the end of a poll.
///
/// @relation(DET-7, DET-9, scope=function)
#[inline(never)]
pub(crate) fn keep(alarm: &Alarm, now: &Moment, alarms: &mut Waiting) {
    alarms.add(alarm, now);
    note_waiting(now, alarms);
}

/// It comes before a round ends. A flush delivers nothing, and must not vouch for the polling task.
///
/// @relation(DET-9, scope=function)
#[inline(never)]
pub(crate) fn note_waiting(now: &Moment, alarms: &Waiting) {
    if alarms.has_any() {
        RECORDER.heartbeat.await_handler(now.clock.map_or(Ticks(0), |clock| clock.ticks));
    }
}

/// @relation(DET-10, scope=function)
pub(crate) fn note_dropped(alarms: &mut Waiting) {
    if HAS_LISTENER.load(Ordering::Relaxed) && alarms.take_overflow() {
        RECORDER.heartbeat.degrade(status::CALL_LOST);
    }
}

/// A child must not feed its parent's watchdog.
///
/// @relation(FLOW-7, scope=function)
pub(crate) fn forget_parents() {
    HANDLERS.try_with(|handlers| *handlers = NO_HANDLERS);
    HAS_LISTENER.store(false, Ordering::Relaxed);
    DELIVERER.store(0, Ordering::Relaxed);
}

/// Makes a change between two polls.
///
/// @relation(FLOW-10, scope=function)
pub(crate) fn when_free<T>(lease: &Lease<T>, change: impl Fn(&mut T)) -> c_int {
    let pauses =
        if DELIVERER.load(Ordering::Relaxed) == platform::pthread_id() { 1 } else { PAUSES };
    let is_done = platform::unnoticed(|| {
        at_most!(PAUSES, 0..pauses)
            .any(|_| lease.try_with(&change).ok_or_else(|| platform::sleep(PAUSE)).is_ok())
    });
    if is_done { OK } else { ERROR_BUSY }
}

/// @relation(DATA-32, scope=function)
pub(crate) fn fall_silent() {
    IS_EXITING.store(true, Ordering::Relaxed);
}

/// For when the application's objects are about to be destroyed.
pub fn stop_calling_the_application() {
    fall_silent();
    if state::is_ready() {
        when_free(&HANDLERS, |_| ());
        when_free(&COLLECTING, |collecting| collecting.calibration.let_time_base_run_on());
    }
}
