//! Fills the function tables that NVIDIA's headers keep in each executable and shared library.
//! It runs at a module's first NVTX call, and with older headers on several threads at once.

use super::symbols;
use crate::nvtx::naming::is_on;
use core::ffi::{c_int, c_uint};
use core::sync::atomic::{AtomicPtr, Ordering};

type Slot = AtomicPtr<()>;
type Functions = fn(usize) -> Option<*const ()>;

/// More slots than any module has.
const SLOTS: usize = 64;
const CALLBACKS_TABLE: u32 = 1;
const MODULES: [(c_int, Functions); 3] =
    [(1, symbols::core), (5, symbols::domains), (6, symbols::synchronisation)];

/// `NvtxExportTableCallbacks`.
#[repr(C)]
struct Callbacks {
    size: usize,
    get_module:
        Option<extern "C" fn(c_int, &mut *const Option<&'static Slot>, &mut c_uint) -> c_int>,
}

/// Returning 0 makes NVIDIA's header skip every call, as it does without a tool.
///
/// @relation(FLOW-2, DATA-1, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_inject(
    get_table: Option<extern "C" fn(u32) -> Option<&'static Callbacks>>,
) -> c_int {
    let callbacks = get_table.filter(|_| is_on()).and_then(|get_table| get_table(CALLBACKS_TABLE));
    let Some(get_module) = callbacks.and_then(|callbacks| callbacks.get_module) else { return 0 };
    for (module, functions) in MODULES {
        let (mut slots, mut count) = (core::ptr::null(), 0);
        if get_module(module, &mut slots, &mut count) != 0 && !slots.is_null() {
            // SAFETY: an older table is shorter; `fill` stays below the count that it stated.
            fill(count as usize, functions, |id| unsafe { *slots.add(id) });
        }
    }
    1
}

/// `nvtxExtModuleInfo_t`, as far as it is used.
#[repr(C)]
struct Extension {
    nvtx_version: u16,
    size: u16,
    module: u16,
    compatibility: u16,
    segment_count: usize,
    first_segment: Option<&'static Segment>,
}

/// `nvtxExtModuleSegment_t`.
#[repr(C)]
struct Segment {
    id: usize,
    count: usize,
    slots: *const Slot,
}

/// @relation(FLOW-2, DATA-20, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_inject_extension(extension: Option<&Extension>) -> c_int {
    let Some(extension) = extension.filter(|_| is_on()) else { return 0 };
    // The high byte of the compatibility id changes when the calls do.
    let functions: Functions = match (extension.module, extension.compatibility >> 8) {
        (1, 1) => symbols::memory,
        (2, 1) => symbols::payloads,
        (4, 1) => symbols::counter_calls,
        _ => return 1,
    };
    if let Some(segment) = extension.first_segment.filter(|_| extension.segment_count != 0) {
        // SAFETY: `fill` stays below the segment's count.
        fill(segment.count, functions, |id| unsafe { segment.slots.add(id).as_ref() });
    }
    1
}

/// @relation(MEM-13, scope=function)
fn fill<'a>(count: usize, functions: Functions, slot: impl Fn(usize) -> Option<&'a Slot>) {
    for id in 0..count.min(SLOTS) {
        if let Some((function, slot)) =
            functions(id).and_then(|function| Some((function, slot(id)?)))
        {
            slot.store(function.cast_mut(), Ordering::Release);
        }
    }
}
