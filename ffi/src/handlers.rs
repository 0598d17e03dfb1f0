//! The application's functions that a poll calls.
//!
//! Alarms wait in a queue, and are delivered once the collector is free again. A handler may therefore
//! flush or exit, and what a flush finds is delivered by the next poll.

use crate::clock::ReadClock;
use crate::convention::{ERROR_ARGUMENT, ERROR_BUSY, OK, keeping_errno, read_sized};
use crate::process::{self, COLLECTING, RECORDER};
use crate::{platform, supervision};
use core::ffi::{c_char, c_int};
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use heapless::Deque;
use rangekeeper_core::collect::Alarm;
use rangekeeper_core::frame::records::alarm;
use rangekeeper_core::limits::{HAS_RULES, WAITING_ALARMS};
use rangekeeper_core::memory::Kept;
use rangekeeper_core::protocol::lease::Lease;
use rangekeeper_core::status;
use rangekeeper_core::time::{Moment, Nanos};

/// A change waits for a poll to end: this long, this often.
const PAUSE: Nanos = Nanos(100_000);
const PAUSES: usize = if platform::CAN_WAIT { 500 } else { 1 };

static HANDLERS: Lease<Handlers> = Lease::new(Handlers::NONE);
/// The thread that is in a handler, which must not wait for itself.
static DELIVERER: AtomicU32 = AtomicU32::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

// SAFETY: both libraries define it, with this signature.
unsafe extern "Rust" {
    /// Each library defines it. It is called when the application has given a function.
    safe fn rangekeeper_library_calls_application();
}

/// `rangekeeper_handlers`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Handlers {
    size: u32,
    on_alarm: Option<unsafe extern "C" fn(context: usize, alarm: &Raised)>,
    on_poll: Option<unsafe extern "C" fn(context: usize, status: u32)>,
    /// The application's pointer, which is only passed back.
    context: usize,
}

/// `rangekeeper_alarm`.
#[repr(C)]
struct Raised {
    size: u32,
    kind: u32,
    name: *const c_char,
    domain: *const c_char,
    count: u64,
    observed_ns: u64,
    limit_ns: u64,
    start_ns: u64,
    thread: u32,
}

/// Alarms, each with its start on the monotonic time line. A `Deque` cannot be without room.
pub(crate) struct Waiting(Deque<(Alarm, u64), { if HAS_RULES { WAITING_ALARMS } else { 1 } }>);

impl Waiting {
    pub const EMPTY: Self = Self(Deque::new());

    /// The application knows of its own triggers.
    ///
    /// @relation(FLOW-10, DET-7, DET-10, scope=function)
    pub fn add(&mut self, alarm: &Alarm, now: &Moment) {
        if alarm.kind != alarm::TRIGGER
            && self.0.push_back((*alarm, now.monotonic_at(alarm.start))).is_err()
        {
            RECORDER.degrade(status::CALL_LOST);
        }
    }

    /// @relation(FLOW-7, scope=function)
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Handlers {
    const NONE: Self = Self { size: 0, on_alarm: None, on_poll: None, context: 0 };

    fn raise(&self, alarm: &Alarm, start_ns: u64) {
        let Some(on_alarm) = self.on_alarm.filter(|_| !IS_EXITING.load(Ordering::Relaxed)) else {
            return;
        };
        let text = |name: Option<&Kept>| name.map_or(c"".as_ptr(), |name| name.as_ptr().cast());
        let [domain, name] = alarm.names(&RECORDER.names).map(text);
        let Alarm { kind, count, observed_ns, limit_ns, thread, .. } = *alarm;
        let size = size_of::<Raised>() as u32;
        let raised = Raised {
            size,
            kind: kind.into(),
            name,
            domain,
            count,
            observed_ns,
            limit_ns,
            start_ns,
            thread,
        };
        // SAFETY: the application gave us this function for this context.
        keeping_errno(|| unsafe { on_alarm(self.context, &raised) });
    }

    fn polled(&self) {
        if let Some(on_poll) = self.on_poll.filter(|_| !IS_EXITING.load(Ordering::Relaxed)) {
            // SAFETY: the application gave us this function for this context.
            keeping_errno(|| unsafe { on_poll(self.context, supervision::rangekeeper_status()) });
        }
    }
}

/// After a poll. If another thread has the handlers or the collector, the next poll delivers the rest.
///
/// @relation(FLOW-10, DET-7, scope=function)
pub(crate) fn deliver() {
    HANDLERS.try_with(|handlers| {
        DELIVERER.store(platform::pthread_id(), Ordering::Relaxed);
        let next = || COLLECTING.try_with(|collecting| collecting.alarms.0.pop_front()).flatten();
        for (alarm, start_ns) in core::iter::from_fn(next).take(WAITING_ALARMS) {
            handlers.raise(&alarm, start_ns);
        }
        handlers.polled();
        DELIVERER.store(0, Ordering::Relaxed);
    });
}

/// A child must not feed its parent's watchdog.
///
/// # Safety
/// No thread is in a handler.
///
/// @relation(FLOW-7, scope=function)
pub(crate) unsafe fn forget_parents() {
    // SAFETY: as the caller promises.
    unsafe { HANDLERS.give_back() };
    HANDLERS.try_with(|handlers| *handlers = Handlers::NONE);
    DELIVERER.store(0, Ordering::Relaxed);
}

fn when_free<T>(lease: &Lease<T>, change: impl Fn(&mut T)) -> c_int {
    if let Err(refusal) = process::prepare() {
        return refusal.code();
    }
    let pauses =
        if DELIVERER.load(Ordering::Relaxed) == platform::pthread_id() { 1 } else { PAUSES };
    let is_done = platform::unnoticed(|| {
        (0..pauses).any(|_| lease.try_with(&change).ok_or_else(|| platform::sleep(PAUSE)).is_ok())
    });
    if is_done { OK } else { ERROR_BUSY }
}

/// @relation(FLOW-10, DET-7, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_set_handlers(handlers: *const Handlers) -> c_int {
    // SAFETY: the header asks for such a struct, or null.
    let given = unsafe { read_sized(handlers) };
    let Some(handlers) = given.or(handlers.is_null().then_some(Handlers::NONE)) else {
        return ERROR_ARGUMENT;
    };
    rangekeeper_library_calls_application();
    when_free(&HANDLERS, |old| *old = handlers)
}

/// @relation(DATA-11, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_use_time_base(read: Option<ReadClock>) -> c_int {
    rangekeeper_library_calls_application();
    when_free(&COLLECTING, |collecting| collecting.calibration.use_time_base(read))
}

/// For when the application's objects are about to be destroyed.
///
/// @relation(FLOW-11, scope=function)
pub fn stop_calling_the_application() {
    IS_EXITING.store(true, Ordering::Relaxed);
    if process::is_ready() {
        when_free(&HANDLERS, |_| ());
        when_free(&COLLECTING, |collecting| collecting.calibration.let_time_base_run_on());
    }
}
