//! The writer thread: it takes frames from the queue to the sink, so that a stuck sink stops no collection.

use crate::reserve;
use crate::settings::Settings;
use crate::sink::Sink;
use crate::sink::fault::Fault;
use crate::sys::descriptor;
use crate::sys::memory::List;
use crate::sys::wakeup::Wakeup;
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, Ordering};
use rangekeeper_core::collect::{Extent, Progress};
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::model::Nanos;
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_ffi::clock::TimeLine;
use rangekeeper_ffi::process::frames;
use rangekeeper_ffi::{platform, run};

/// A pipe that is full may soon have space.
const RETRY_SOON: Nanos = Nanos(2_000_000);
/// One that stays full is asked less and less often.
const RETRY_LATEST: Nanos = Nanos(100_000_000);
/// A socket's default buffer holds about 90 frames. At this pace its reader may be away for 15 ms, and
/// a full frame queue still goes out well within exit's patience.
const BURST_FRAMES: u32 = 16;
const BURST_PAUSE: Nanos = Nanos(3_000_000);
const FOR_EVER: Nanos = Nanos(3_600_000_000_000);

pub static SINK: Lease<Sink> = Lease::new(Sink::NEW);
/// The frames for the log's tail.
pub static PREVIEW: Lease<List<Frame>> = Lease::new(List::EMPTY);
/// What the sink has last said of itself: one more than the extent of the previews that it takes, or 0.
static EXTENT: AtomicU8 = AtomicU8::new(0);
static HAS_BEGUN_ANEW: AtomicBool = AtomicBool::new(false);
static FRAMES_WAITING: Wakeup = Wakeup::new();
static RETRY_NOW: Wakeup = Wakeup::new();
/// The process whose threads have been told to end.
static RETIRED: AtomicU32 = AtomicU32::new(0);
/// The last write failed, and not for lack of space in a pipe.
static SINK_IS_DOWN: AtomicBool = AtomicBool::new(false);
/// The writer has nothing to write or to sync.
static WRITER_IS_IDLE: AtomicBool = AtomicBool::new(false);

/// Opens the sink of this process.
pub fn begin(settings: &Settings) {
    PREVIEW.try_with(List::clear);
    with_sink(|sink| sink.begin(settings));
}

fn with_sink<R>(work: impl FnOnce(&mut Sink) -> R) -> Option<R> {
    SINK.try_with(|sink| {
        let result = work(sink);
        EXTENT.store(sink.extent().map_or(0, |it| (it as u8).wrapping_add(1)), Ordering::Relaxed);
        HAS_BEGUN_ANEW.fetch_or(sink.take_new_beginning(), Ordering::Relaxed);
        result
    })
}

pub fn extent() -> Option<Extent> {
    let index = EXTENT.load(Ordering::Relaxed).checked_sub(1)?;
    Some(if index == Extent::Whole as u8 { Extent::Whole } else { Extent::Brief })
}

/// Whether the log has been rotated or emptied since the last call.
pub fn take_new_beginning() -> bool {
    HAS_BEGUN_ANEW.swap(false, Ordering::Relaxed)
}

/// A preview rests on the names in the windows before it, so it waits for those.
fn write_preview() {
    PREVIEW.try_with(|all| {
        let is_due = !all.items().is_empty() && frames().is_empty();
        if is_due && with_sink(|sink| sink.rewrite_tail(all.items())) == Some(true) {
            all.clear();
        }
    });
}

/// Polls the collector, and wakes the writer if that left it work.
pub fn poll() -> Option<Progress> {
    reserve::refill();
    let progress = run::poll(TimeLine::System);
    if !frames().is_empty() {
        FRAMES_WAITING.notify();
    }
    progress
}

/// A frame that cannot be written stays in the queue, and is tried again.
pub fn write() {
    let (mut burst, mut retry) = (0_u32, RETRY_SOON);
    while !is_retired() {
        WRITER_IS_IDLE.store(false, Ordering::Relaxed);
        let (mut result, mut is_paced) = (Ok(()), false);
        let take = |sink: &mut Sink| {
            is_paced = sink.needs_pacing();
            frames().offer(|frame| {
                result = sink.write(frame);
                result.is_ok()
            })
        };
        if with_sink(take) == Some(true) {
            SINK_IS_DOWN.store(false, Ordering::Relaxed);
            (burst, retry) = (burst.wrapping_add(1), RETRY_SOON);
            if is_paced && burst.is_multiple_of(BURST_FRAMES) {
                platform::sleep(BURST_PAUSE);
            }
            continue;
        }
        write_preview();
        with_sink(Sink::tidy);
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

pub fn wake() {
    FRAMES_WAITING.notify();
}

/// Whether the frames that the sink has taken are synced, or have left by the serial line.
pub fn sink_has_settled() -> bool {
    WRITER_IS_IDLE.load(Ordering::Relaxed) && SINK.try_with(|sink| !sink.is_sending()) == Some(true)
}

/// Has the writer try a sink that was down once more, now.
pub fn retry_sink() {
    SINK_IS_DOWN.store(false, Ordering::Relaxed);
    RETRY_NOW.notify();
}

pub fn sink_is_down() -> bool {
    SINK_IS_DOWN.load(Ordering::Relaxed)
}

/// Has our threads end.
pub fn retire() {
    RETIRED.store(platform::process_id(), Ordering::Relaxed);
    FRAMES_WAITING.notify();
    RETRY_NOW.notify();
}

pub fn is_retired() -> bool {
    RETIRED.load(Ordering::Relaxed) == platform::process_id()
}
