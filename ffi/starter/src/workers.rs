//! What the collector, the writer and the harvester do.

use crate::bell::Bell;
use crate::exit;
use crate::last_thread::{Host, Watch};
use crate::log_file::LogFile;
use crate::message::say;
use core::ffi::CStr;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use rangekeeper_core::collect::Progress;
use rangekeeper_core::protocol::lease::Lease;
use rangekeeper_core::time::Nanos;
use rangekeeper_ffi::clock::{self, TimeLine};
use rangekeeper_ffi::gpu::HARVESTER_IS_IDLE;
use rangekeeper_ffi::process::{RECORDER, frames};
use rangekeeper_ffi::{platform, run};

pub const COLLECTOR_NAME: &CStr = c"rk-collect";
pub const WRITER_NAME: &CStr = c"rk-write";
pub const HARVESTER_NAME: &CStr = c"rk-harvest";

/// Takes the GPU's times, and says whether there was any work.
pub type Harvest = extern "C" fn() -> bool;

const PERIOD: Nanos = Nanos(10_000_000);
/// Waking costs more than an empty poll. A burst that ends the quiet may be tallied.
const IDLE_PERIOD: Nanos = Nanos(125_000_000);
/// A pipe that is full may soon have room.
const RETRY_SOON: Nanos = Nanos(2_000_000);
const FOR_EVER: Nanos = Nanos(3_600_000_000_000);

pub static LOG: Lease<LogFile> = Lease::new(LogFile::NEW);
static FRAMES_WAITING: Bell = Bell::new();
pub static LAUNCHED: Bell = Bell::new();
static RETRY_NOW: Bell = Bell::new();
/// The process whose threads have been told to end.
static RETIRED: AtomicU32 = AtomicU32::new(0);
/// The last write failed, and not for lack of room in a pipe.
static SINK_IS_DOWN: AtomicBool = AtomicBool::new(false);

pub fn collect() {
    let mut watch = Watch::NEW;
    loop {
        let (is_idle, has_budgets) =
            (run::is_idle() == Some(true), RECORDER.names.rules.has_budgets());
        if is_idle && has_budgets {
            // The application has had a window's time to choose a clock, and supervision needs one.
            clock::choose_default();
        }
        platform::sleep(if is_idle && !has_budgets { IDLE_PERIOD } else { PERIOD });
        while poll() == Some(Progress::More) {}
        match watch.look() {
            Host::Running => {}
            // SAFETY: it is what the C library does when the last thread ends.
            Host::Gone => unsafe { libc::exit(0) },
            Host::Unknown => return retire(),
        }
    }
}

/// After a second without work it sleeps long, until a launch wakes it.
pub fn harvest(harvest: Harvest) {
    let mut last_busy = platform::monotonic();
    while RETIRED.load(Ordering::Relaxed) != platform::process_id() {
        let is_idle = platform::monotonic().saturating_sub(last_busy) > Nanos::SECOND;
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

/// Ends the run and our threads early, which is better than keeping the process alive for ever.
fn retire() {
    say(&[
        b"main has exited, and without /proc its other threads cannot be seen; the run ends here",
    ]);
    exit::flush_now();
    RETIRED.store(platform::process_id(), Ordering::Relaxed);
    FRAMES_WAITING.ring();
    RETRY_NOW.ring();
    LAUNCHED.ring();
}

/// Polls the collector, and wakes the writer if that left it work.
pub fn poll() -> Option<Progress> {
    let progress = run::poll(TimeLine::System);
    if !frames().is_empty() {
        FRAMES_WAITING.ring();
    }
    progress
}

/// A frame that cannot be written stays in the queue, and is tried again.
pub fn write() {
    while RETIRED.load(Ordering::Relaxed) != platform::process_id() {
        let mut result = Ok(());
        let mut take = |log: &mut LogFile| {
            frames().offer(|frame| {
                result = log.write(frame);
                result.is_ok()
            })
        };
        if LOG.try_with(&mut take) == Some(true) {
            SINK_IS_DOWN.store(false, Ordering::Relaxed);
            continue;
        }
        match result {
            Ok(()) => FRAMES_WAITING.wait(FOR_EVER),
            Err(libc::EAGAIN) => RETRY_NOW.wait(RETRY_SOON),
            Err(_) => {
                SINK_IS_DOWN.store(true, Ordering::Relaxed);
                RETRY_NOW.wait(Nanos::SECOND);
            }
        }
    }
}

/// Has the writer try a sink that was down once more, now.
pub fn retry_sink() {
    SINK_IS_DOWN.store(false, Ordering::Relaxed);
    RETRY_NOW.ring();
}

pub fn sink_is_down() -> bool {
    SINK_IS_DOWN.load(Ordering::Relaxed)
}
