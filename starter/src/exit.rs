//! The last window, written when the process exits or a signal ends it.

use crate::causes::sampler;
use crate::message::say;
use crate::sink::Sink;
use crate::threads::{names, preview, spawn, writer};
use crate::{sys, watchdog};
use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use rangekeeper_core::collect::Progress;
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::clock::{self, TimeLine};
use rangekeeper_ffi::{handlers, platform, process, run};

/// Exit is promised to wait 200 ms at most for the sink, and the last sleep may run over.
const PATIENCE: Nanos = Nanos(180_000_000);
/// For a processor it waits longer, because busy threads may keep ours from one.
const PATIENCE_UNDER_LOAD: Nanos = Nanos(3_000_000_000);
/// Within that, for threads that have been pre-empted inside a tally.
const PATIENCE_FOR_TALLIES: Nanos = Nanos(1_000_000_000);
/// For a signal that another thread has caught to end the process.
const PATIENCE_FOR_A_SIGNAL: Nanos = Nanos(5_000_000_000);
/// Most exits are over before this, and need not ask what our threads wait for.
const USUAL: Nanos = Nanos(20_000_000);
const PAUSE: Nanos = Nanos(100_000);
const LONG_PAUSE: Nanos = Nanos(1_000_000);
const LONGEST_PAUSE: Nanos = Nanos(5_000_000);

/// The process whose threads are running. A forked child has none until its first call.
static OWNER: AtomicU32 = AtomicU32::new(0);
/// The process that a signal is ending.
static ENDING: AtomicU32 = AtomicU32::new(0);

pub fn flush_this_process(has_threads: bool) {
    OWNER.store(if has_threads { platform::process_id() } else { 0 }, Ordering::Relaxed);
}

pub fn is_this_process() -> bool {
    OWNER.load(Ordering::Relaxed) == platform::process_id()
}

/// Exit handlers run in reverse order, so this one comes before the destructors of all that the
/// application had made when it gave us its functions.
pub fn stop_calling_the_application_first() {
    static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
    extern "C" fn stop() {
        handlers::stop_calling_the_application();
    }
    if !IS_REGISTERED.swap(true, Ordering::Relaxed) {
        platform::keeping_errno(|| sys::process::at_exit(stop));
    }
}

/// Other modules' destructors may still be to come, and may have ranges. So the flush waits for them.
pub extern "C" fn at_exit() {
    wait_for_a_signal();
    if is_this_process() && !platform::keeping_errno(|| sys::process::after_all_modules(flush)) {
        flush(core::ptr::null_mut());
    }
}

extern "C" fn flush(_: *mut c_void) {
    flush_now();
    wait_for_a_signal();
}

/// An [`Attempt`](rangekeeper_ffi::ending::Attempt).
pub fn by_signal(signal: u8, thread: u32) -> bool {
    !is_this_process()
        || run::finish_by_signal(TimeLine::System, signal, thread).map(|()| flush_now()).is_some()
}

pub fn flush_now() {
    write_out(&mut |elapsed| {
        run::finish(elapsed < PATIENCE_FOR_TALLIES).and_then(|()| writer::poll())
    });
}

/// For a process that may be about to end past its exit handlers, and may go on.
pub extern "C" fn provisionally() {
    if !is_this_process() {
        return;
    }
    let mut is_asked = false;
    preview::hold_back(PATIENCE_UNDER_LOAD);
    clock::choose_default();
    write_out(&mut |_| {
        is_asked = is_asked || run::with_collector(|it, _, _| it.flush_as_end()).is_some();
        let progress = is_asked.then(writer::poll)??;
        let is_flushing = run::with_collector(|it, _, _| it.is_flushing())?;
        Some(if is_flushing { progress } else { Progress::Stopped })
    });
    preview::hold_back(USUAL);
}

/// The calling thread collects for itself until `poll` says that it has stopped. It leaves writing, which may block,
/// to the writer.
fn write_out(poll: &mut dyn FnMut(Nanos) -> Option<Progress>) {
    platform::unnoticed(|| {
        let (began, mut waited, mut is_written) = (platform::monotonic(), Nanos(0), false);
        let elapsed = || platform::monotonic().saturating_sub(began);
        names::read_all();
        sampler::read_once_more();
        writer::retry_sink();
        while waited < PATIENCE && elapsed() < PATIENCE_UNDER_LOAD && !writer::sink_is_down() {
            let before = elapsed();
            watchdog::keep_last_status();
            let progress = poll(before);
            is_written = progress == Some(Progress::Stopped) && process::frames().is_empty();
            if is_written && writer::sink_has_settled() {
                return;
            }
            if progress != Some(Progress::More) {
                let awaited = if progress.is_none() { &spawn::COLLECTOR } else { &spawn::WRITER };
                let is_for_tallies =
                    progress == Some(Progress::Blocked) && process::frames().is_empty();
                let counts = !is_for_tallies && (before < USUAL || !awaited.is_working());
                let (pause, asleep) = (if before < USUAL { PAUSE } else { LONG_PAUSE }, elapsed());
                platform::sleep(pause);
                // Beyond the longest pause, it was this thread that had no processor.
                let slept = elapsed().saturating_sub(asleep).min(LONGEST_PAUSE);
                waited.0 = waited.0.saturating_add(if counts { slept.0 } else { 0 });
            }
        }
        let is_cut = writer::SINK.try_with(Sink::give_up_sending) == Some(true);
        // A sink that is down has been reported, and a sync that is under way loses nothing.
        if (is_cut || !is_written) && !writer::sink_is_down() {
            say(&[b"the log took too long at exit, and lacks the run's last frames"]);
        }
    });
}

pub fn leave_the_end_to_a_signal() {
    ENDING.store(platform::process_id(), Ordering::Relaxed);
}

/// Without us the signal would have ended the process by now, and an exit must not give it another status.
fn wait_for_a_signal() {
    let began = platform::monotonic();
    while ENDING.load(Ordering::Relaxed) == platform::process_id()
        && platform::monotonic().saturating_sub(began) < PATIENCE_FOR_A_SIGNAL
    {
        platform::sleep(PATIENCE_FOR_A_SIGNAL);
    }
}
