//! The last window, written when the process exits.

use crate::message::say;
use crate::sink::Sink;
use crate::{thread_names, workers};
use core::ffi::{c_int, c_void};
use core::ptr;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use rangekeeper_core::collect::Progress;
use rangekeeper_core::time::Nanos;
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
        // SAFETY: it only stores the handler.
        platform::keeping_errno(|| unsafe { libc::atexit(stop) });
    }
}

#[used]
#[unsafe(link_section = ".fini_array.00101")]
static AT_EXIT: extern "C" fn() = at_exit;

/// Other modules' destructors may still be to come, and may have ranges. A handler that is
/// registered now, and for no module, runs after them all.
extern "C" fn at_exit() {
    unsafe extern "C" {
        fn __cxa_atexit(
            handler: extern "C" fn(*mut c_void),
            argument: *mut c_void,
            module: *mut c_void,
        ) -> c_int;
    }
    if OWNER.load(Ordering::Relaxed) != platform::process_id() {
        return;
    }
    // SAFETY: the handler could be unloaded first; `pin` has ruled that out.
    if platform::keeping_errno(|| unsafe { __cxa_atexit(flush, ptr::null_mut(), ptr::null_mut()) })
        != 0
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
        thread_names::read_all();
        workers::retry_sink();
        while platform::monotonic().saturating_sub(began) < PATIENCE && !workers::sink_is_down() {
            let progress = run::finish().and_then(|()| workers::poll());
            is_written = progress == Some(Progress::Stopped) && process::frames().is_empty();
            if is_written && workers::sink_has_settled() {
                return;
            }
            if progress != Some(Progress::More) {
                platform::sleep(PAUSE);
            }
        }
        let is_cut = workers::SINK.try_with(Sink::give_up_sending) == Some(true);
        // A sink that is down has been reported, and a sync that is under way loses nothing.
        if (is_cut || !is_written) && !workers::sink_is_down() {
            say(&[b"the log took too long at exit, and lacks the run's last frames"]);
        }
    });
}
