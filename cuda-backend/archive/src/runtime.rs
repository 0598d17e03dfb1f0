//! The library beside this archive, and the C library.

use crate::BACKEND;
use crate::api::c_text;
use crate::convention::keeping_errno;
use core::ffi::{CStr, c_char, c_void};
use core::sync::atomic::{AtomicBool, Ordering};
use rangekeeper_core::model::{Health, Kind, RangeId};
use rangekeeper_core::record::Origin;
use rangekeeper_cuda::driver::{Driver, Status};
use rangekeeper_cuda::recording::Recording;
use rangekeeper_cuda::selection::Choice;

const DRIVER: &CStr = c"libcuda.so.1";

// ffi/src/exports/gpu.rs defines all but the last two, which are each library's own.
unsafe extern "C" {
    safe fn rangekeeper_internal_gpu_state() -> u8;
    safe fn rangekeeper_internal_gpu_selection(numbers: &mut [u64; 4]) -> *const c_char;
    fn rangekeeper_internal_gpu_row(kind: Kind, name: *const u8, length: usize, hash: u64) -> u16;
    safe fn rangekeeper_internal_gpu_name(row: u16, length: &mut usize) -> *const u8;
    safe fn rangekeeper_internal_gpu_launched(
        row: u16,
        bytes: u64,
        is_timed: bool,
        origin: &mut Origin,
    );
    safe fn rangekeeper_internal_gpu_may_take_reserve(row: u16) -> bool;
    safe fn rangekeeper_internal_gpu_untimed(row: u16);
    safe fn rangekeeper_internal_gpu_harvest_done();
    safe fn rangekeeper_internal_gpu_harvested(origin: &Origin, nanos: u64);
    safe fn rangekeeper_internal_gpu_count(counter: Health, amount: u64);
    safe fn rangekeeper_internal_gpu_error(code: u32);
    safe fn rangekeeper_internal_gpu_harvest_with(harvest: extern "C" fn() -> bool);
    safe fn rangekeeper_internal_gpu_keep_loaded(here: *const c_void);
}

/// Registers an exit handler of one module. Each has such a function, from `wrap/module.c`.
pub type AtLeaving = extern "C" fn(handler: extern "C" fn());

unsafe extern "C" {
    /// That of the module which holds this code.
    safe fn rangekeeper_internal_cuda_at_leaving(handler: extern "C" fn());
}

/// A module that times its work here has been loaded. If it holds this code too, a harvester's thread
/// may come to run in it. It is pinned now, because the first launch may be in a destructor, when it is
/// too late for that.
pub fn loaded(module: AtLeaving) {
    let here = rangekeeper_internal_cuda_at_leaving as *const c_void;
    if module as *const c_void == here {
        rangekeeper_internal_gpu_keep_loaded(here);
    }
}

const IS_ON: u8 = 1;
const IS_RECORDING: u8 = 2;
const IS_CONFIGURED: u8 = 4;

static HAS_SEEN_CONFIGURATION: AtomicBool = AtomicBool::new(false);

/// The first call after a configuration has come takes its selection.
#[inline(always)]
fn state() -> u8 {
    let state = rangekeeper_internal_gpu_state();
    if state & IS_CONFIGURED != 0 && !HAS_SEEN_CONFIGURATION.load(Ordering::Relaxed) {
        take_configured_selection();
    }
    state
}

/// Before a change of selection, which the configuration's must not undo later.
pub fn catch_up() {
    state();
}

/// A configuration that selects nothing leaves the application's own selection alone.
#[cold]
#[inline(never)]
fn take_configured_selection() {
    let mut numbers = [0; _];
    // SAFETY: it gives null, or a name whose entry never changes.
    let kernels = unsafe { c_text(rangekeeper_internal_gpu_selection(&mut numbers)) };
    let (kernels, [skip, one_in, at_most, waits]) =
        (kernels.map_or([].as_slice(), CStr::to_bytes), numbers);
    if !HAS_SEEN_CONFIGURATION.swap(true, Ordering::Relaxed)
        && (numbers != [0; _] || !kernels.is_empty())
    {
        BACKEND.selection.choose(&Choice {
            kernels,
            skip,
            at_most,
            one_in,
            wait_for_start: waits != 0,
        });
    }
}

pub struct Runtime;

impl Recording for Runtime {
    #[inline(always)]
    fn is_on(&self) -> bool {
        state() & IS_ON != 0
    }

    #[inline(always)]
    fn is_recording(&self) -> bool {
        state() & IS_RECORDING != 0
    }

    /// It only finds a driver that the application has loaded, and then keeps it loaded.
    #[cold]
    #[inline(never)]
    fn load(&self, driver: &Driver) {
        // SAFETY: the symbols are the driver's, and our handle is never closed. `dlerror` takes back
        // the message that an old driver's missing function leaves.
        keeping_errno(|| unsafe {
            let library = libc::dlopen(DRIVER.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if !library.is_null() {
                driver.load(|symbol| libc::dlsym(library, symbol.as_ptr()));
            }
            libc::dlerror();
        });
    }

    fn pause(&self) {
        let time = libc::timespec { tv_sec: 0, tv_nsec: 100_000 };
        // SAFETY: it reads only the given time.
        unsafe { libc::nanosleep(&raw const time, core::ptr::null_mut()) };
    }

    /// A context exists, so the runtime has registered its exit handlers, and ours runs before them.
    fn begin_harvesting(&self) {
        extern "C" fn at_exit() {
            BACKEND.at_exit();
        }
        extern "C" fn in_child() {
            BACKEND.keep_off_the_driver();
        }
        extern "C" fn harvest() -> bool {
            let had_work = BACKEND.has_work();
            BACKEND.harvest();
            had_work
        }
        rangekeeper_internal_cuda_at_leaving(at_exit);
        // SAFETY: it only stores the handler.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        rangekeeper_internal_gpu_harvest_with(harvest);
    }

    fn row(&self, kind: Kind, name: &[u8], hash: u64) -> RangeId {
        // SAFETY: it reads only the slice.
        RangeId(unsafe { rangekeeper_internal_gpu_row(kind, name.as_ptr(), name.len(), hash) })
    }

    fn name(&self, row: RangeId) -> &[u8] {
        let mut length = 0;
        let name = rangekeeper_internal_gpu_name(row.0, &mut length);
        // SAFETY: it gives a slice of a name table, whose entries never change.
        unsafe { core::slice::from_raw_parts(name, length) }
    }

    #[inline(always)]
    fn launched(&self, row: RangeId, bytes: u64, is_timed: bool, origin: &mut Origin) {
        rangekeeper_internal_gpu_launched(row.0, bytes, is_timed, origin);
    }

    fn may_take_reserve(&self, row: RangeId) -> bool {
        rangekeeper_internal_gpu_may_take_reserve(row.0)
    }

    fn untimed(&self, row: RangeId) {
        rangekeeper_internal_gpu_untimed(row.0);
    }

    fn harvest_done(&self) {
        rangekeeper_internal_gpu_harvest_done();
    }

    fn harvested(&self, origin: &Origin, nanos: u64) {
        rangekeeper_internal_gpu_harvested(origin, nanos);
    }

    fn count(&self, counter: Health, amount: u64) {
        rangekeeper_internal_gpu_count(counter, amount);
    }

    fn note_error(&self, status: Status) {
        rangekeeper_internal_gpu_error(status);
    }
}
