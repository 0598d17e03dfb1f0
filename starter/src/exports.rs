//! The self-starter's own symbols: what the shared code, the core and the loader call.

use crate::loader::pin;
use crate::settings::Settings;
use crate::start::{self, SETTINGS};
use crate::threads::harvester::{self, Harvest};
use crate::threads::writer::SINK;
use crate::{crash_flush, exit, reserve};
use core::alloc::Layout;
use core::ffi::c_int;
use core::ptr::NonNull;
use rangekeeper_core::model::Name;
use rangekeeper_ffi::{platform, process};

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_load() {
    // A refusal says only that we are not wanted, or that a call has come first.
    let _ = process::prepare();
}

#[used]
#[unsafe(link_section = ".fini_array.00101")]
static AT_EXIT: extern "C" fn() = exit::at_exit;

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_flush() -> c_int {
    crash_flush::flush()
}

#[unsafe(no_mangle)]
fn rangekeeper_library_start(forked: bool) -> bool {
    if forked {
        // SAFETY: the holders would be the parent's threads, which are gone.
        unsafe {
            SETTINGS.give_back();
            SINK.give_back();
        }
    }
    start::if_wanted(forked)
}

#[unsafe(no_mangle)]
fn rangekeeper_library_executable() -> Name {
    platform::unnoticed(start::executable_path)
}

#[unsafe(no_mangle)]
fn rangekeeper_library_calls_application() {
    exit::stop_calling_the_application_first();
}

#[unsafe(no_mangle)]
fn rangekeeper_library_claim(layout: Layout) -> Option<NonNull<u8>> {
    reserve::claim(layout)
}

#[unsafe(no_mangle)]
fn rangekeeper_library_map(layout: Layout) -> Option<NonNull<u8>> {
    reserve::map(layout)
}

#[unsafe(no_mangle)]
#[cold]
#[inline(never)]
fn rangekeeper_library_wake_harvester() {
    platform::keeping_errno(|| harvester::LAUNCHED.notify());
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_keep_loaded(here: *const core::ffi::c_void) {
    if rangekeeper_ffi::state::is_ready() {
        platform::unnoticed(|| pin::keep_loaded(here));
    }
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_harvest_with(harvest: Harvest) {
    platform::unnoticed(|| {
        pin::keep_loaded(harvest as *const _);
        if SETTINGS.try_with(|settings| harvester::start(harvest, settings)).is_none() {
            harvester::start(harvest, &Settings::EMPTY);
        }
    });
}
