//! Starts to record, in a process and in each forked child.
//!
//! The first NVTX call may come anywhere: in an allocator that holds its lock, in the earliest initialiser, or in a
//! signal handler. So it gets the run ready with system calls alone. What allocates waits for a constructor, unless
//! the call is known to be in neither an allocator nor a handler.

use crate::causes::{self, sampler};
use crate::loader::{forward, modules, pin};
use crate::settings::{SETTINGS, Settings};
use crate::sys::descriptor::{self, Descriptor};
use crate::sys::thread::Signals;
use crate::threads::{last_thread, preview, team, writer};
use crate::{catch, crash_flush, message, watchdog};
use core::sync::atomic::{AtomicBool, AtomicU8, Ordering::SeqCst};
use rangekeeper_core::model::{Name, Nanos};
use rangekeeper_ffi::clock::TimeLine;
use rangekeeper_ffi::platform::{self, executable};
use rangekeeper_ffi::{process, run};

/// What is left for a constructor to do.
static LEFT: AtomicU8 = AtomicU8::new(NOTHING);
const NOTHING: u8 = 0;
const THREADS: u8 = 1;
const FORWARDING: u8 = 2;
/// Only the shared runtime, which has no hook of its own, can start after that.
static IS_CONSTRUCTED: AtomicBool = AtomicBool::new(false);
/// A constructor has come, and will do what is left.
static IS_LOADING: AtomicBool = AtomicBool::new(false);

/// Says whether the library records.
pub fn if_wanted(forked: bool) -> bool {
    let on = SETTINGS.try_with(|settings| (forked || settings.read()) && begin(settings, forked))
        == Some(true);
    if forked {
        if on && LEFT.load(SeqCst) == NOTHING {
            team::in_child();
        }
        return on;
    }
    LEFT.store(if on { THREADS } else { FORWARDING }, SeqCst);
    if IS_LOADING.load(SeqCst) && !IS_CONSTRUCTED.load(SeqCst) {
        return on;
    }
    // A profiler's own loading is no safer, and it is to get every call.
    if IS_CONSTRUCTED.load(SeqCst) || if on { may_allocate() } else { forward::has_profiler() } {
        complete();
    } else if on {
        // If the process dies before a constructor, the log at least has a run without an end.
        preview::announce_run();
        crash_flush::write_frames();
    }
    on
}

/// The C library's own allocator makes no NVTX call, and a handler blocks its signal.
fn may_allocate() -> bool {
    let allocator = (libc::malloc as *const ()).addr();
    let is_the_c_librarys = |module: &modules::Module<'_>| {
        let name = modules::file_name(module.path().to_bytes());
        module.contains(allocator).then(|| name.starts_with(b"libc.so"))
    };
    !Signals::any_is_blocked() && modules::find(is_the_c_librarys) == Some(true)
}

/// The constructor of any relinked module.
pub fn load() {
    IS_LOADING.store(true, SeqCst);
    // A refusal says only that we are not wanted, or that a call has come first.
    let _ = process::prepare();
    complete();
}

/// This module's own constructor.
pub extern "C" fn constructed() {
    IS_CONSTRUCTED.store(true, SeqCst);
    pin::moment_passed();
    complete();
}

fn complete() {
    platform::unnoticed(|| match LEFT.swap(NOTHING, SeqCst) {
        THREADS => {
            team::hold_forks_back();
            team::start_all();
            catch::follow_python();
        }
        FORWARDING => forward::pass_calls_on(),
        _ => {}
    });
}

fn begin(settings: &Settings, forked: bool) -> bool {
    if !forked {
        forward::keep_calls();
        pin::moment_passed();
    }
    if run::begin(Nanos(0), TimeLine::System, boot_id()).is_none() {
        message::say(&[b"nothing is recorded: there is no memory for the collector"]);
        return false;
    }
    run::with_collector(|collector, _, _| collector.read_threads_with(causes::readings_of));
    sampler::begin();
    // Here and not on the writer: a descriptor that appears while the host runs could take a
    // number that the host expects to get.
    writer::begin(settings);
    if !forked {
        watchdog::begin();
        if settings.catches {
            catch::begin();
        }
    }
    last_thread::watch_this_thread();
    true
}

pub fn executable_path() -> Name {
    let mut path = [0; 256];
    descriptor::read_link(c"/proc/self/exe", &mut path).map_or_else(executable::path, Name::new)
}

fn boot_id() -> Name {
    let mut text = [0; 64];
    let file = Descriptor::open(libc::AT_FDCWD, c"/proc/sys/kernel/random/boot_id", libc::O_RDONLY);
    file.ok()
        .and_then(|file| file.read(&mut text))
        .map_or(Name::EMPTY, |text| Name::new(text.trim_ascii()))
}
