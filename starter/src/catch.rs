//! `RANGEKEEPER_CATCH`: ends the run when a signal ends the process, and passes the signal on unchanged.
//!
//! Some hosts install a handler only where they find the default, and do so as they start. So ours come as late as
//! can be: when a thread first records, or after a second.

use crate::exit;
use crate::loader::python;
use crate::sys::signals::{self, Cause, Given};
use crate::sys::thread::Signals;
use core::ffi::c_int;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use libc::{SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGIO, SIGPIPE, SIGPWR};
use libc::{SIGQUIT, SIGSEGV, SIGSYS, SIGTERM, SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_ffi::ending;
use rangekeeper_ffi::platform::{self, ExitKey};

const FAULTS: [c_int; 4] = [SIGILL, SIGBUS, SIGFPE, SIGSEGV];
/// Not the profilers' timers or the real-time signals, among which libraries look for one that is free.
const OTHERS: [c_int; 15] = [
    SIGHUP, SIGINT, SIGQUIT, SIGTRAP, SIGABRT, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM,
    SIGXCPU, SIGXFSZ, SIGIO, SIGPWR, SIGSYS,
];

static IS_WANTED: AtomicBool = AtomicBool::new(false);
static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
static HAS_PYTHON: AtomicBool = AtomicBool::new(false);
/// One more than the key of the threads' stacks, or 0.
static STACKS: AtomicU32 = AtomicU32::new(0);
/// A signal that was put off comes again from a timer, and is passed on as it first came.
static PUT_OFF: Lease<Option<(c_int, Cause)>> = Lease::new(None);

/// Not in a forked child, where the loader may be locked for ever.
pub fn begin() {
    HAS_PYTHON.store(python::is_there(), Relaxed);
    STACKS.store(signals::key_of_stacks().map_or(0, |key| key.0.wrapping_add(1)), Relaxed);
    IS_WANTED.store(true, Relaxed);
}

/// On a thread that has attached.
pub fn on_this_thread() {
    if let Some(key) = STACKS.load(Relaxed).checked_sub(1) {
        signals::give_stack(ExitKey(key));
    }
    install();
}

/// For our threads that call the application, whose faults would otherwise end the process at once.
pub fn allow_faults() {
    if IS_WANTED.load(Relaxed) {
        Signals::of(&FAULTS).unblock();
    }
}

pub fn install() {
    // The first process of a container never gets a signal that it leaves at the default.
    if IS_WANTED.load(Relaxed) && !IS_INSTALLED.swap(true, Relaxed) && platform::process_id() != 1 {
        let wanted = FAULTS
            .into_iter()
            .chain(OTHERS)
            .filter(|it| *it != SIGINT || !HAS_PYTHON.load(Relaxed));
        wanted.for_each(|signal| signals::handle_if_default(signal, handle));
    }
}

/// After a `KeyboardInterrupt` that nothing has caught, Python shuts down in order, and then ends itself past
/// every handler. Where it is safe to allocate.
pub fn follow_python() {
    if HAS_PYTHON.load(Relaxed) {
        python::after_its_end(exit::provisionally);
    }
}

extern "C" fn handle(
    signal: c_int,
    cause: Given<libc::siginfo_t>,
    context: Given<libc::ucontext_t>,
) {
    platform::keeping_errno(|| {
        let arrival = signals::arrival(signal, handle, (cause, context));
        // A handler of the host's has called the one before it, which it would not do with the default.
        if arrival.is_chained && !ending::is_crash(signal as u8) {
            return;
        }
        // The host may have put ours back with `signal`, which in strict ISO C holds only once.
        signals::handle_if_default(signal, handle);
        if exit::is_this_process() {
            exit::leave_the_end_to_a_signal();
            let was_sent = arrival.cause.is_some_and(Cause::was_sent);
            if !ending::end_run(signal, was_sent, exit::by_signal) {
                PUT_OFF.try_with(|first| *first = first.or(arrival.cause.map(|it| (signal, it))));
                return;
            }
        }
        let first = PUT_OFF.try_with(|first| first.filter(|it| it.0 == signal)).flatten();
        arrival.pass_on(signal, first.map(|it| it.1));
    });
}
