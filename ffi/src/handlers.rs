//! The application's functions that a poll calls. They are kept with the collector, so none is replaced
//! while it runs.

use crate::clock::ReadClock;
use crate::convention::{ERROR_ARGUMENT, ERROR_BUSY, OK, keeping_errno, read_sized};
use crate::process::{self, COLLECTING, Collecting, RECORDER};
use crate::{platform, supervision};
use core::ffi::{c_char, c_int};
use rangekeeper_core::collect::Alarm;
use rangekeeper_core::frame::records::alarm;
use rangekeeper_core::names::Name;
use rangekeeper_core::time::{Moment, Nanos};

/// A change waits for a poll to end: this long, this often.
const PAUSE: Nanos = Nanos(100_000);
const PAUSES: usize = 1000;

unsafe extern "Rust" {
    /// Each library defines it. It is called when the application has given a function.
    safe fn rangekeeper_library_calls_application();
}

/// `rangekeeper_handlers`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Handlers {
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

impl Handlers {
    pub const NONE: Self = Self { size: 0, on_alarm: None, on_poll: None, context: 0 };

    /// The application knows of its own triggers.
    pub fn raise(&self, alarm: &Alarm, now: &Moment) {
        let Some(on_alarm) = self.on_alarm.filter(|_| alarm.kind != alarm::TRIGGER) else { return };
        let text = |name: Option<&Name>| name.map_or(c"".as_ptr(), |name| name.as_ptr().cast());
        let [domain, name] = alarm.names(&RECORDER.names).map(text);
        let Alarm { kind, count, observed_ns, limit_ns, start, thread, .. } = *alarm;
        let (size, start_ns) = (size_of::<Raised>() as u32, now.monotonic_at(start));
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

    pub fn polled(&self) {
        if let Some(on_poll) = self.on_poll {
            // SAFETY: the application gave us this function for this context.
            keeping_errno(|| unsafe { on_poll(self.context, supervision::rangekeeper_status()) });
        }
    }
}

fn between_polls(change: impl Fn(&mut Collecting)) -> c_int {
    if let Err(refusal) = process::prepare() {
        return refusal.code();
    }
    let is_done = platform::unnoticed(|| {
        (0..PAUSES)
            .any(|_| COLLECTING.try_with(&change).ok_or_else(|| platform::sleep(PAUSE)).is_ok())
    });
    if is_done { OK } else { ERROR_BUSY }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_set_handlers(handlers: *const Handlers) -> c_int {
    // SAFETY: the header asks for such a struct, or null.
    let given = unsafe { read_sized(handlers) };
    let Some(handlers) = given.or(handlers.is_null().then_some(Handlers::NONE)) else {
        return ERROR_ARGUMENT;
    };
    rangekeeper_library_calls_application();
    between_polls(|collecting| collecting.handlers = handlers)
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_use_time_base(read: Option<ReadClock>) -> c_int {
    rangekeeper_library_calls_application();
    between_polls(|collecting| collecting.calibration.use_time_base(read))
}

/// For when the application's objects are about to be destroyed.
pub fn stop_calling_the_application() {
    if process::is_ready() {
        between_polls(|collecting| {
            collecting.handlers = Handlers::NONE;
            collecting.calibration.let_time_base_run_on();
        });
    }
}
