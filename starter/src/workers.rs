//! What the collector, the writer and the harvester do.

use crate::bell::Bell;
use crate::last_thread::{Host, Watch};
use crate::message::say;
use crate::sink::{Fault, Sink};
use crate::{descriptor, exit, memory, spawn, thread_names};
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
/// One that stays full is asked less and less often.
const RETRY_LATEST: Nanos = Nanos(100_000_000);
/// A socket's default buffer holds about 90 frames. At this pace its reader may be away for 15 ms, and
/// a full frame queue still goes out well within exit's patience.
const BURST_FRAMES: u32 = 16;
const BURST_PAUSE: Nanos = Nanos(3_000_000);
const FOR_EVER: Nanos = Nanos(3_600_000_000_000);

pub static SINK: Lease<Sink> = Lease::new(Sink::NEW);
static FRAMES_WAITING: Bell = Bell::new();
pub static LAUNCHED: Bell = Bell::new();
static RETRY_NOW: Bell = Bell::new();
/// The process whose threads have been told to end.
static RETIRED: AtomicU32 = AtomicU32::new(0);
/// The last write failed, and not for lack of room in a pipe.
static SINK_IS_DOWN: AtomicBool = AtomicBool::new(false);
/// The writer has nothing to write or to sync.
static WRITER_IS_IDLE: AtomicBool = AtomicBool::new(false);

pub fn collect() {
    let (mut watch, mut names) = (Watch::NEW, thread_names::Watch::NEW);
    loop {
        let (is_idle, has_budgets) =
            (run::is_idle() == Some(true), RECORDER.names.rules.has_budgets());
        if is_idle && has_budgets {
            // The application has had a window's time to choose a clock, and supervision needs one.
            clock::choose_default();
        }
        platform::sleep(if is_idle && !has_budgets { IDLE_PERIOD } else { PERIOD });
        names.look();
        while poll() == Some(Progress::More) {}
        match watch.look() {
            Host::Running => {}
            Host::Gone => return spawn::exit_on_a_full_stack(),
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
    memory::refill();
    let progress = run::poll(TimeLine::System);
    if !frames().is_empty() {
        FRAMES_WAITING.ring();
    }
    progress
}

/// A frame that cannot be written stays in the queue, and is tried again.
pub fn write() {
    let (mut burst, mut retry) = (0_u32, RETRY_SOON);
    while RETIRED.load(Ordering::Relaxed) != platform::process_id() {
        WRITER_IS_IDLE.store(false, Ordering::Relaxed);
        let (mut result, mut is_paced) = (Ok(()), false);
        let take = |sink: &mut Sink| {
            is_paced = sink.needs_pacing();
            frames().offer(|frame| {
                result = sink.write(frame);
                result.is_ok()
            })
        };
        if SINK.try_with(take) == Some(true) {
            SINK_IS_DOWN.store(false, Ordering::Relaxed);
            (burst, retry) = (burst.wrapping_add(1), RETRY_SOON);
            if is_paced && burst.is_multiple_of(BURST_FRAMES) {
                platform::sleep(BURST_PAUSE);
            }
            continue;
        }
        // A sync can be slow, and a flush from a signal handler must find the sink free meanwhile.
        let unsynced = SINK.try_with(Sink::take_unsynced).unwrap_or_default();
        unsynced.into_iter().flatten().for_each(descriptor::sync);
        match result {
            Ok(()) => {
                WRITER_IS_IDLE.store(frames().is_empty(), Ordering::Relaxed);
                FRAMES_WAITING.wait(FOR_EVER);
            }
            Err(Fault::Full) if RETRY_NOW.wait(retry) => retry = RETRY_SOON,
            Err(Fault::Full) => retry = Nanos(retry.0.saturating_mul(2)).min(RETRY_LATEST),
            Err(_) => {
                SINK_IS_DOWN.store(true, Ordering::Relaxed);
                RETRY_NOW.wait(Nanos::SECOND);
            }
        }
    }
}

pub fn wake_writer() {
    FRAMES_WAITING.ring();
}

/// Whether the frames that the sink has taken are synced, or have left by the serial line.
pub fn sink_has_settled() -> bool {
    WRITER_IS_IDLE.load(Ordering::Relaxed) && SINK.try_with(|sink| !sink.is_sending()) == Some(true)
}

/// Has the writer try a sink that was down once more, now.
pub fn retry_sink() {
    SINK_IS_DOWN.store(false, Ordering::Relaxed);
    RETRY_NOW.ring();
}

pub fn sink_is_down() -> bool {
    SINK_IS_DOWN.load(Ordering::Relaxed)
}
