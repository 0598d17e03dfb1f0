//! The last window, written when the process exits.

use crate::message::say;
use crate::sink::Sink;
use crate::threads::{names, writer};
use crate::{sys, watchdog};
use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use rangekeeper_core::collect::Progress;
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::{handlers, platform, process, run};

/// Exit is promised to wait 200 ms at most, and the last sleep may run over.
const PATIENCE: Nanos = Nanos(180_000_000);
const PAUSE: Nanos = Nanos(100_000);

/// The process whose threads are running. A forked child has none until its first call.
static OWNER: AtomicU32 = AtomicU32::new(0);

pub fn flush_this_process() {
    OWNER.store(platform::process_id(), Ordering::Relaxed);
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
    if OWNER.load(Ordering::Relaxed) == platform::process_id()
        && !platform::keeping_errno(|| sys::process::after_all_modules(flush))
    {
        flush_now();
    }
}

extern "C" fn flush(_: *mut c_void) {
    flush_now();
}

/// The calling thread collects for itself, but leaves writing, which may block, to the writer.
pub fn flush_now() {
    platform::unnoticed(|| {
        let began = platform::monotonic();
        let mut is_written = false;
        names::read_all();
        writer::retry_sink();
        while platform::monotonic().saturating_sub(began) < PATIENCE && !writer::sink_is_down() {
            watchdog::keep_last_status();
            let progress = run::finish().and_then(|()| writer::poll());
            is_written = progress == Some(Progress::Stopped) && process::frames().is_empty();
            if is_written && writer::sink_has_settled() {
                return;
            }
            if progress != Some(Progress::More) {
                platform::sleep(PAUSE);
            }
        }
        let is_cut = writer::SINK.try_with(Sink::give_up_sending) == Some(true);
        // A sink that is down has been reported, and a sync that is under way loses nothing.
        if (is_cut || !is_written) && !writer::sink_is_down() {
            say(&[b"the log took too long at exit, and lacks the run's last frames"]);
        }
    });
}
