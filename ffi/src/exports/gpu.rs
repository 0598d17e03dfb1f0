//! What the CUDA archive calls. It links beside either library, and shares no Rust symbol with it.

use crate::clock::now;
use crate::entry::with_thread;
use crate::foreign::library::rangekeeper_library_wake_harvester;
use crate::nvtx::naming::is_on;
use crate::state::RECORDER;
use core::slice;
use core::sync::atomic::{AtomicBool, Ordering};
use rangekeeper_core::memory::StoredName;
use rangekeeper_core::model::status::GPU_TIME_LOST;
use rangekeeper_core::model::{
    Configuration, DomainId, Health, Kind, Name, RangeId, RowKey, StringId,
};
use rangekeeper_core::record::Origin;

/// Set by a harvester that sleeps long, and cleared by the launch that wakes it.
pub static HARVESTER_IS_IDLE: AtomicBool = AtomicBool::new(false);

/// Bit 0: the library is on. Bit 1: it is recording. Bit 2: it has a configuration.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_state() -> u8 {
    let is_configured = || RECORDER.names.rules.configuration().is_some();
    if is_on() {
        1 | u8::from(RECORDER.is_recording()) << 1 | u8::from(is_configured()) << 2
    } else {
        0
    }
}

/// Gives the configuration's skip, one-in, at-most and wait, and returns its kernel patterns.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_selection(numbers: &mut [u64; 4]) -> *const u8 {
    let Some(Configuration { kernels, settings: it, .. }) = RECORDER.names.rules.configuration()
    else {
        return core::ptr::null();
    };
    *numbers = [it.skip, it.one_in, it.at_most, it.waits_for_profiler.into()];
    RECORDER.names.string((*kernels).into()).map_or(core::ptr::null(), StoredName::as_ptr)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_internal_gpu_row(
    kind: Kind,
    name: *const u8,
    length: usize,
    hash: u64,
) -> u16 {
    // SAFETY: the archive passes a slice.
    let text = unsafe { slice::from_raw_parts(name, length) };
    let row = if kind == Kind::Kernel {
        RECORDER.names.add_kernel(text, hash, &RECORDER.health)
    } else {
        let (key, name) = (RowKey::new(kind, DomainId::DEFAULT, StringId::NONE), Name::new(text));
        RECORDER.health.add(Health::NamesCut, name.is_cut().into());
        RECORDER.names.add_row(key, &name, &RECORDER.health).named.row
    };
    (if row == RangeId::OVERFLOW { RangeId::TABLE_FULL } else { row }).0
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_name(row: u16, length: &mut usize) -> *const u8 {
    let name = RECORDER.names.text_of(RangeId(row));
    *length = name.len();
    name.as_ptr()
}

/// A budget may have come since the archive was given the row.
#[inline(always)]
fn current(row: u16) -> RangeId {
    RECORDER.names.current_row(RangeId(row), true, &RECORDER.health)
}

/// Whether a launch may take the event pairs that are kept for work with a budget.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_may_take_reserve(row: u16) -> bool {
    !RECORDER.names.rules.has_gpu_budgets() || RECORDER.names.rules.supervises(current(row))
}

/// For a launch that goes untimed, other than by selection.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_untimed(row: u16) {
    if RECORDER.names.rules.supervises(current(row)) {
        RECORDER.heartbeat.degrade(GPU_TIME_LOST);
    }
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_harvest_done() {
    RECORDER.launches.count_harvest();
}

/// The count is exact also for a thread without a lane.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_launched(
    row: u16,
    bytes: u64,
    is_timed: bool,
    origin: &mut Origin,
) {
    let row = current(row);
    if is_timed && RECORDER.names.rules.supervises(row) {
        RECORDER.launches.await_time();
    }
    RECORDER.launches.count(row, bytes);
    if with_thread(|thread| thread.launched(row, bytes, now(), origin)).is_err() {
        *origin = Origin::without_thread(row, bytes, now());
    }
    if HARVESTER_IS_IDLE.load(Ordering::Relaxed) {
        HARVESTER_IS_IDLE.store(false, Ordering::Relaxed);
        rangekeeper_library_wake_harvester();
    }
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_harvested(origin: &Origin, nanos: u64) {
    if with_thread(|thread| thread.harvested(origin, nanos)).is_err() {
        RECORDER.health.count(Health::GpuTimesLost);
        rangekeeper_internal_gpu_untimed(origin.row().0);
    }
}

/// A time that is lost may be any of those that are awaited.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_count(counter: Health, amount: u64) {
    if counter == Health::GpuTimesLost && amount != 0 && RECORDER.launches.awaits_any() {
        RECORDER.heartbeat.degrade(GPU_TIME_LOST);
    }
    RECORDER.health.add(counter, amount);
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_error(code: u32) {
    let key = RowKey::new(Kind::Mark, DomainId::DEFAULT, StringId::NONE);
    let row =
        RECORDER.names.add_row(key, &Name::numbered(b"CUDA error ", code), &RECORDER.health).named;
    let _ = with_thread(|thread| thread.instant(row, Default::default(), now()));
}
