//! The life cycle, for the C calls and for the Rust API. Results are those of rangekeeper.h.
//!
//! **States.** Not initialised; running; and finished, once the collector has stopped. A forked child is not
//! initialised again.
//!
//! **Invariant.** The run and the sink are set up before any poll or drain can see them, and only once.
//!
//! **Callers.** Any of the application's threads. One that meets another in the same call is told "busy".

use core::ffi::c_int;
use core::sync::atomic::{AtomicBool, Ordering};
use rangekeeper_core::bound::{at_most, outside};
use rangekeeper_core::collect::Progress;
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::limits::QUEUED_FRAMES;
use rangekeeper_core::model::{Name, Nanos};
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_ffi::clock::{self, TimeLine};
use rangekeeper_ffi::convention::{ERROR_BUSY, ERROR_STATE, MORE, OK};
use rangekeeper_ffi::foreign::callbacks::Sink;
use rangekeeper_ffi::platform;
use rangekeeper_ffi::{holder, process, run, state};

/// Whether it took the frame.
pub type Take<'a> = &'a mut dyn FnMut(&[u8]) -> bool;

pub(crate) static DRAINING: Lease<Option<Sink>> = Lease::new(None);
pub(crate) static INITIALISED: AtomicBool = AtomicBool::new(false);

fn is_initialised() -> bool {
    // Sync "initialised": pairs with the Release in `init`.
    state::is_ready() && INITIALISED.load(Ordering::Acquire)
}

/// @relation(FLOW-9, scope=function)
pub fn init(window: Nanos, sink: Option<Sink>) -> c_int {
    if process::prepare().is_err() {
        return ERROR_BUSY;
    }
    let result = DRAINING.try_with(|draining| {
        if INITIALISED.load(Ordering::Relaxed) {
            return Some(ERROR_STATE);
        }
        *draining = sink;
        clock::choose_default();
        platform::unnoticed(|| run::begin(window, TimeLine::Application, Name::EMPTY))?;
        // Sync "initialised": pairs with the Acquire in `is_initialised`.
        INITIALISED.store(true, Ordering::Release);
        Some(OK)
    });
    result.flatten().unwrap_or(ERROR_BUSY)
}

/// @relation(TIME-5, FLOW-9, scope=function)
pub fn poll() -> c_int {
    if !is_initialised() {
        return ERROR_STATE;
    }
    match run::poll(TimeLine::Application) {
        // Another poll would get no further than this one: only a drain helps a blocked window.
        Some(Progress::Done | Progress::Blocked) => OK,
        Some(Progress::More) => MORE,
        Some(Progress::Stopped) => ERROR_STATE,
        None => ERROR_BUSY,
    }
}

/// Without `take`, frames go to the sink that `init` was given.
///
/// @relation(TIME-8, TIME-9, FLOW-9, DATA-24, scope=function)
pub fn drain(max_frames: usize, mut take: Option<Take<'_>>) -> c_int {
    if !is_initialised() {
        return ERROR_STATE;
    }
    let frames = process::frames();
    let drained = DRAINING.try_with(|sink| {
        let mut offer = |frame: &Frame| match (&mut take, *sink) {
            (Some(take), _) => outside(|| take(frame)),
            (None, sink) => sink.is_some_and(|sink| sink.takes(frame)),
        };
        let mut turns = at_most!(QUEUED_FRAMES + 1, 0..max_frames.min(QUEUED_FRAMES + 1));
        holder::DRAINING.during(|| turns.all(|_| frames.offer(&mut offer)));
        if frames.is_empty() { OK } else { MORE }
    });
    drained.unwrap_or(ERROR_BUSY)
}

/// @relation(FLOW-9, DATA-28, scope=function)
pub fn flush(drain: impl FnMut() -> c_int) -> c_int {
    if is_initialised() { run::flush(TimeLine::Application, drain) } else { ERROR_STATE }
}

/// @relation(TIME-9, FLOW-9, DATA-28, scope=function)
pub fn finish(mut drain: impl FnMut() -> c_int) -> c_int {
    if !is_initialised() {
        return ERROR_STATE;
    }
    for _ in run::final_polls() {
        let Some(progress) = run::finish(false).and_then(|()| run::poll(TimeLine::Application))
        else {
            return ERROR_BUSY;
        };
        let drained = drain();
        if drained != OK || progress == Progress::Stopped {
            return drained;
        }
    }
    MORE
}

/// Says whether nothing is left to write.
///
/// @relation(DATA-32, scope=function)
#[cfg(unix)]
pub fn finish_by_signal(signal: u8, thread: u32, finish: impl FnOnce() -> c_int) -> bool {
    /// So many pauses it waits for threads that have been pre-empted inside a tally.
    const PAUSES: usize = 500;
    const PAUSE: Nanos = Nanos(1_000_000);
    // It is not begun during a drain, so that the application's own polls do not find the run over.
    let begin =
        || DRAINING.try_with(|_| run::finish_by_signal(TimeLine::Application, signal, thread));
    if !is_initialised() || begin().flatten().is_none() {
        return !is_initialised();
    }
    let mut pauses = 0..PAUSES;
    for _ in run::final_polls() {
        if run::finish(true).and_then(|()| run::poll(TimeLine::Application)) == Some(Progress::More)
        {
            continue;
        } else if run::is_waiting_for_tallies() != Some(true) || pauses.next().is_none() {
            break;
        }
        platform::sleep(PAUSE);
    }
    finish() == OK
}
