//! The strict library's own symbols.

use crate::life_cycle;
use core::ffi::c_int;
use core::sync::atomic::Ordering;
use rangekeeper_core::model::{Name, Nanos};
use rangekeeper_ffi::convention::{ERROR_ARGUMENT, Versioned, read_sized};
use rangekeeper_ffi::foreign::callbacks::{Sink, SinkFunction};
use rangekeeper_ffi::platform;

#[derive(Clone, Copy)]
#[repr(C)]
struct Config {
    size: u32,
    window_ms: u32,
    sink: Option<SinkFunction>,
    context: usize,
}

impl Versioned for Config {}

/// @relation(FLOW-5, FLOW-7, scope=function)
#[unsafe(no_mangle)]
fn rangekeeper_library_start(forked: bool) -> bool {
    if forked {
        life_cycle::INITIALISED.store(false, Ordering::Relaxed);
        // SAFETY: a holder would be one of the parent's threads, which are gone.
        unsafe { life_cycle::DRAINING.give_back() };
    }
    true
}

/// @relation(FLOW-5, scope=function)
#[unsafe(no_mangle)]
fn rangekeeper_library_attached() {}

/// @relation(DATA-26, scope=function)
#[unsafe(no_mangle)]
fn rangekeeper_library_executable() -> Name {
    platform::unnoticed(platform::executable::path)
}

/// Nothing happens at load.
///
/// @relation(FLOW-5, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_load() {}

/// The application's functions are called only inside its own calls.
///
/// @relation(FLOW-5, scope=function)
#[unsafe(no_mangle)]
fn rangekeeper_library_calls_application() {}

/// The application harvests.
///
/// @relation(FLOW-5, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_harvest_with(_: extern "C" fn() -> bool) {}

/// No thread of ours runs in the module, so it may go.
///
/// @relation(FLOW-5, scope=function)
#[cfg(target_os = "linux")]
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_keep_loaded(_: *const core::ffi::c_void) {}

/// @relation(FLOW-5, scope=function)
#[unsafe(no_mangle)]
fn rangekeeper_library_wake_harvester() {}

#[cfg(unix)]
#[used]
#[unsafe(link_section = ".fini_array.00101")]
static UNLOAD: extern "C" fn() = {
    extern "C" fn unload() {
        rangekeeper_ffi::process::unload();
    }
    unload
};

/// @relation(MEM-1, MEM-9, FLOW-5, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_init(config: *const Config) -> c_int {
    // SAFETY: the header asks for such a struct.
    let Some(Config { window_ms, sink: Some(sink), context, .. }) = (unsafe { read_sized(config) })
    else {
        return ERROR_ARGUMENT;
    };
    let window = Nanos(u64::from(window_ms).saturating_mul(1_000_000));
    life_cycle::init(window, Some(Sink(sink, context)))
}

/// @relation(TIME-5, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_poll() -> c_int {
    life_cycle::poll()
}

/// @relation(TIME-8, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_drain(max_frames: usize) -> c_int {
    life_cycle::drain(max_frames, None)
}

/// @relation(DATA-28, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_flush() -> c_int {
    life_cycle::flush(|| rangekeeper_drain(usize::MAX))
}

/// @relation(DATA-28, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_finish() -> c_int {
    life_cycle::finish(|| rangekeeper_drain(usize::MAX))
}

/// @relation(DATA-32, scope=function)
#[cfg(unix)]
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_end_by_signal(signal: c_int) {
    rangekeeper_ffi::ending::end_and_pass_on(
        signal,
        rangekeeper_end_by_signal,
        |signal, thread| life_cycle::finish_by_signal(signal, thread, || rangekeeper_finish()),
    );
}
