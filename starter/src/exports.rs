//! The self-starter's own symbols: what the shared code, the core and the loader call.

use crate::causes::HISTORIES;
use crate::loader::pin;
use crate::settings::SETTINGS;
use crate::threads::harvester::{self, Harvest};
use crate::threads::writer::{PREVIEW, SINK};
use crate::{catch, crash_flush, exit, reserve, start};
use core::alloc::Layout;
use core::ffi::c_int;
use core::ptr::NonNull;
use rangekeeper_core::model::Name;
use rangekeeper_ffi::{ending, platform};

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_load() {
    start::load();
}

#[used]
#[unsafe(link_section = ".init_array.00102")]
static AT_LOAD: extern "C" fn() = start::constructed;

#[used]
#[unsafe(link_section = ".fini_array.00101")]
static AT_EXIT: extern "C" fn() = exit::at_exit;

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_flush() -> c_int {
    crash_flush::flush()
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_end_by_signal(signal: c_int) {
    ending::end_and_pass_on(signal, rangekeeper_end_by_signal, exit::by_signal);
}

#[unsafe(no_mangle)]
fn rangekeeper_library_attached() {
    catch::on_this_thread();
}

#[unsafe(no_mangle)]
fn rangekeeper_library_start(forked: bool) -> bool {
    if forked {
        // SAFETY: the holders would be the parent's threads, which are gone.
        unsafe {
            SETTINGS.give_back();
            SINK.give_back();
            PREVIEW.give_back();
            HISTORIES.give_back();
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
        harvester::start(harvest);
    });
}
