//! Starts our threads, so that the host notices them as little as can be.

use super::names;
use crate::loader::modules;
use crate::message::{say, say_error};
use crate::settings::{SETTINGS, Settings};
use crate::sys::thread::{self, Argument, Body, Signals, Stack, Thread};
use core::ffi::{CStr, c_int};
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};
use rangekeeper_ffi::platform;

pub const COLLECTOR_NAME: &CStr = c"rk-collect";
pub const WRITER_NAME: &CStr = c"rk-write";
pub const SAMPLER_NAME: &CStr = c"rk-sample";
pub const HARVESTER_NAME: &CStr = c"rk-harvest";

/// For a thread that calls the application's handlers, or the GPU's driver. Under `mlockall` all of a stack is
/// resident, so its size must not follow `ulimit -s`.
const HOSTING_STACK_BYTES: usize = 1024 * 1024;

/// The id of one of our threads, once it has run.
pub struct Id(AtomicU32);

pub static COLLECTOR: Id = Id::new();
pub static WRITER: Id = Id::new();

impl Id {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// In a forked child.
    pub fn forget(&self) {
        self.0.store(0, Relaxed);
    }

    pub fn begin(&self, name: &CStr) {
        thread::set_own_name(name);
        self.0.store(platform::thread_id(), Relaxed);
    }

    /// Whether it is running, ready to, or in a wait in the kernel that the process could not end in anyway.
    pub fn is_working(&self) -> bool {
        let (id, mut buffer) = (self.0.load(Relaxed), [0; 64]);
        // Its state follows its name, which is in brackets.
        let status = names::read_file(id, b"/stat\0", &mut buffer).unwrap_or_default();
        id == 0
            || status
                .rsplit(|byte| *byte == b')')
                .next()
                .is_some_and(|it| matches!(it, [b' ', b'R' | b'D', ..]))
    }
}

pub fn harvester(body: Body, argument: Argument) {
    start(|| Ok([spawn_hosting(body, argument)?]), b"GPU times are not harvested: ");
}

pub fn spawn_hosting(body: Body, argument: Argument) -> Result<Thread, c_int> {
    let stack = Stack::Bytes(HOSTING_STACK_BYTES.saturating_add(local_bytes()));
    Thread::spawn(body, argument, stack).map(|(thread, _)| thread)
}

/// Says whether they all run. They block every signal from birth, so the host's signals stay with the host.
pub fn start<const N: usize>(
    spawn: impl FnOnce() -> Result<[Thread; N], c_int>,
    otherwise: &[u8],
) -> bool {
    let threads = Signals::all().blocked_for(spawn);
    match threads {
        Ok(threads) => {
            if SETTINGS.try_with(|settings| schedule(&threads, settings)).is_none() {
                schedule(&threads, &Settings::EMPTY);
            }
        }
        Err(_) if thread::has_deadline_policy() => say(&[
            otherwise,
            b"a thread under SCHED_DEADLINE can start no other; give chrt the option -R, or set \
              SCHED_FLAG_RESET_ON_FORK",
        ]),
        Err(error) => say_error([otherwise, b"cannot start a thread"], error),
    }
    threads.is_ok()
}

/// The host's thread-local storage, which is taken out of each stack.
/// It is summed once: a forked child may find the loader locked for ever, and later modules take no more.
pub fn local_bytes() -> usize {
    static SUM: AtomicUsize = AtomicUsize::new(0);
    if SUM.load(Relaxed) == 0 {
        let mut sum = 0_usize;
        modules::find(|module| {
            sum = sum.saturating_add(module.thread_local_bytes());
            None::<()>
        });
        SUM.store(sum, Relaxed);
    }
    SUM.load(Relaxed)
}

/// A new thread has its creator's priority, which may be a control loop's.
fn schedule(threads: &[Thread], settings: &Settings) {
    let (mut priority, mut cpus) = (Ok(()), Ok(()));
    for thread in threads {
        let _ = thread.set_policy(libc::SCHED_OTHER, 0);
        if settings.priority != 0 {
            priority = priority.and(thread.set_policy(libc::SCHED_FIFO, settings.priority));
        }
        if settings.cpus.iter().any(|word| *word != 0) {
            cpus = cpus.and(thread.set_cpus(&settings.cpus));
        }
    }
    // Each thread would meet the same refusal.
    static HAS_COMPLAINED: AtomicBool = AtomicBool::new(false);
    if priority.and(cpus).is_ok() || HAS_COMPLAINED.swap(true, Relaxed) {
        return;
    }
    if let Err(error) = priority {
        say_error([b"using normal priority: ", b"cannot set RANGEKEEPER_PRIORITY"], error);
    }
    if let Err(error) = cpus {
        say_error([b"using any processor: ", b"cannot set RANGEKEEPER_CPUS"], error);
    }
}
