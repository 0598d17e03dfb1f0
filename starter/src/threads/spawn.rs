//! Starts our threads, so that the host notices them as little as can be.

use crate::loader::modules;
use crate::message::say_error;
use crate::settings::Settings;
use crate::sys::thread::{Argument, Body, Signals, Thread};
use core::ffi::CStr;

pub const COLLECTOR_NAME: &CStr = c"rk-collect";
pub const WRITER_NAME: &CStr = c"rk-write";
pub const HARVESTER_NAME: &CStr = c"rk-harvest";

// Under `mlockall` all of a stack is resident, so its size must not follow `ulimit -s`.
pub const OWN_STACK_BYTES: usize = 256 * 1024;
/// For a thread that calls the application's handlers, or the GPU's driver.
pub const HOSTING_STACK_BYTES: usize = 1024 * 1024;

/// Says whether they all run. They block every signal from birth, so the host's signals stay with the host.
pub fn start<const N: usize>(
    bodies: [(Body, usize); N],
    argument: Argument,
    settings: &Settings,
    otherwise: &[u8],
) -> bool {
    Signals::all().blocked_for(|| {
        let mut threads = [None; N];
        for (place, (body, stack_bytes)) in threads.iter_mut().zip(bodies) {
            match Thread::spawn(body, argument, Some(stack_bytes.saturating_add(local_bytes()))) {
                Ok(thread) => *place = Some(thread),
                Err(error) => {
                    say_error([otherwise, b"cannot start a thread"], error);
                    return false;
                }
            }
        }
        schedule(threads.into_iter().flatten(), settings);
        true
    })
}

/// The host's thread-local storage, which is taken out of each stack.
fn local_bytes() -> usize {
    let mut sum = 0_usize;
    modules::find(|module| {
        sum = sum.saturating_add(module.thread_local_bytes());
        None::<()>
    });
    sum
}

/// A new thread has its creator's priority, which may be a control loop's.
fn schedule(threads: impl Iterator<Item = Thread>, settings: &Settings) {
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
    if let Err(error) = priority {
        say_error([b"using normal priority: ", b"cannot set RANGEKEEPER_PRIORITY"], error);
    }
    if let Err(error) = cpus {
        say_error([b"using any processor: ", b"cannot set RANGEKEEPER_CPUS"], error);
    }
}
