//! Starts the collector, the writer and the sampler: in a process, and in a forked child, where the host may hold any lock.

use super::spawn::{COLLECTOR, COLLECTOR_NAME, Id, SAMPLER_NAME, WRITER, WRITER_NAME};
use super::spawn::{local_bytes, spawn_hosting, start};
use super::{collector, writer};
use crate::causes::sampler;
use crate::exit;
use crate::sys::memory::Mapping;
use crate::sys::thread::{Argument, Signals, Stack, Thread, set_own_name};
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
/// A fork waits for so many pauses in which they are blocked, as on a lock that the fork itself holds.
const PAUSES_OF_A_FORK: u32 = 200;
const PAUSE: Nanos = Nanos(1_000_000);
/// And this long in all, for one that only lacks a processor.
const PATIENCE_UNDER_LOAD: Nanos = Nanos(3_000_000_000);

/// The process whose threads are being started behind its back.
static STARTING: AtomicU32 = AtomicU32::new(0);
static STAND_IN: Id = Id::new();

/// Where it is safe to allocate.
pub fn start_all() {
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
    extern "C" fn sampling(_: Argument) -> *mut c_void {
        set_own_name(SAMPLER_NAME);
        sampler::sample();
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
        return exit::flush_this_process(false);
    }
    let stack = Stack::Bytes(local_bytes().saturating_add(OWN_STACK_BYTES + sampler::STATE_BYTES));
    start(|| Ok([Thread::spawn(sampling, None, stack)?.0]), b"incidents will have no cause: ");
}

/// Once in a process and its children. Starting a thread allocates, and a host that knows of no other thread may
/// have an allocator whose lock a fork would then leave held.
pub fn hold_forks_back() {
    extern "C" fn wait() {
        let is_starting = || STARTING.load(Relaxed) == platform::process_id();
        let (began, mut pauses) = (platform::monotonic(), 0_u32);
        while is_starting()
            && pauses < PAUSES_OF_A_FORK
            && platform::monotonic().saturating_sub(began) < PATIENCE_UNDER_LOAD
        {
            platform::unnoticed(|| {
                platform::sleep(PAUSE);
                pauses = pauses.wrapping_add((!STAND_IN.is_working()).into());
            });
        }
    }
    process::before_fork(wait);
}

/// In a forked child's first call, which may come anywhere.
pub fn in_child() {
    static STARTED: Wakeup = Wakeup::new();
    extern "C" fn starting(_: *mut c_void) -> c_int {
        lane::keep_out();
        STAND_IN.begin(c"rk-start");
        start_all();
        STARTING.store(0, Relaxed);
        STARTED.notify();
        0
    }
    STARTED.wait(Nanos(0));
    [&COLLECTOR, &WRITER, &STAND_IN].into_iter().for_each(|thread| thread.forget());
    exit::flush_this_process(true);
    Signals::all().blocked_for(|| {
        STARTING.store(platform::process_id(), Relaxed);
        if stand_in::start(starting) {
            // Only then does the C library know of them, and has them follow a `setuid`.
            STARTED.wait(PATIENCE);
        } else {
            STARTING.store(0, Relaxed);
            start_all();
        }
    });
}
