//! Starts the collector and the writer: in a process, and in a forked child, where the host may hold any lock.

use super::spawn::{COLLECTOR, COLLECTOR_NAME, WRITER, WRITER_NAME};
use super::spawn::{local_bytes, spawn_hosting, start};
use super::{collector, writer};
use crate::exit;
use crate::sys::memory::Mapping;
use crate::sys::thread::{Argument, Signals, Stack, Thread};
use crate::sys::wakeup::Wakeup;
use crate::sys::{process, stand_in};
use core::ffi::{c_int, c_void};
use core::ptr;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::{lane, platform};

const OWN_STACK_BYTES: usize = stand_in::STACK_BYTES + 64 * 1024;
/// A child's first call waits this long for its threads, which take longer only if that call holds a lock.
const PATIENCE: Nanos = Nanos(20_000_000);
/// A fork waits this long for them.
const PATIENCE_OF_A_FORK: Nanos = Nanos(200_000_000);
const PAUSE: Nanos = Nanos(100_000);

/// The process whose threads are being started behind its back.
static STARTING: AtomicU32 = AtomicU32::new(0);

/// Where it is safe to allocate.
pub fn collector_and_writer() {
    extern "C" fn writing(_: Argument) -> *mut c_void {
        WRITER.begin(WRITER_NAME);
        writer::write();
        ptr::null_mut()
    }
    extern "C" fn collecting(_: Argument) -> *mut c_void {
        COLLECTOR.begin(COLLECTOR_NAME);
        collector::collect();
        ptr::null_mut()
    }
    let both = || {
        let bytes = OWN_STACK_BYTES.saturating_add(local_bytes()) | 0xfff;
        let stack = Mapping::for_stack(bytes)?.leak();
        let (writer, has_it) = Thread::spawn(writing, None, Stack::Ours(stack, bytes & !0xfff))?;
        if has_it {
            stand_in::bequeath(writer, stack);
        }
        Ok([writer, spawn_hosting(collecting, None)?])
    };
    exit::flush_this_process(true);
    if !start(both, b"nothing is recorded: ") {
        exit::flush_this_process(false);
    }
}

/// Once in a process and its children. Starting a thread allocates, and a host that knows of no other thread may
/// have an allocator whose lock a fork would then leave held.
pub fn hold_forks_back() {
    extern "C" fn wait() {
        let is_starting = || STARTING.load(Relaxed) == platform::process_id();
        let began = platform::monotonic();
        while is_starting() && platform::monotonic().saturating_sub(began) < PATIENCE_OF_A_FORK {
            platform::unnoticed(|| platform::sleep(PAUSE));
        }
    }
    process::before_fork(wait);
}

/// In a forked child's first call, which may come anywhere.
pub fn in_child() {
    static STARTED: Wakeup = Wakeup::new();
    extern "C" fn starting(_: *mut c_void) -> c_int {
        lane::keep_out();
        collector_and_writer();
        STARTING.store(0, Relaxed);
        STARTED.notify();
        0
    }
    STARTED.wait(Nanos(0));
    [&COLLECTOR, &WRITER].into_iter().for_each(|thread| thread.forget());
    exit::flush_this_process(true);
    Signals::all().blocked_for(|| {
        STARTING.store(platform::process_id(), Relaxed);
        if stand_in::start(starting) {
            // Only then does the C library know of them, and has them follow a `setuid`.
            STARTED.wait(PATIENCE);
        } else {
            STARTING.store(0, Relaxed);
            collector_and_writer();
        }
    });
}
