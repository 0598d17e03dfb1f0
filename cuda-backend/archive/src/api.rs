//! The calls of rangekeeper_cuda.h, which documents them.

use crate::BACKEND;
use crate::convention::{
    ERROR_ARGUMENT, ERROR_BUSY, ERROR_FULL, ERROR_STATE, MORE, OK, Versioned, keeping_errno,
    read_sized,
};
use core::ffi::{CStr, c_char, c_int};
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::{Health, Kind};
use rangekeeper_core::names::UNNAMED;
use rangekeeper_cuda::backend::NoPool;
use rangekeeper_cuda::driver::Stream;
use rangekeeper_cuda::recording::Recording;
use rangekeeper_cuda::selection::Choice;

/// # Safety
/// `text` is null, or a C string that outlives the result.
pub unsafe fn c_text<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: as the caller promises.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_cuda_set_up() -> c_int {
    code(keeping_errno(|| BACKEND.set_up()))
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_cuda_release() -> c_int {
    code(keeping_errno(|| BACKEND.release()))
}

fn code(result: Result<(), NoPool>) -> c_int {
    match result {
        Ok(()) => OK,
        Err(NoPool::Unusable) => ERROR_STATE,
        Err(NoPool::TooManyContexts) => ERROR_FULL,
        Err(NoPool::Busy) => ERROR_BUSY,
    }
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_cuda_harvest() -> c_int {
    match keeping_errno(|| BACKEND.harvest()) {
        Some(false) => OK,
        Some(true) => MORE,
        None => ERROR_BUSY,
    }
}

/// `rangekeeper_cuda_begin_on`, in `wrap/module.c`, comes here.
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_internal_cuda_begin(name: *const c_char, stream: Stream) -> u64 {
    // SAFETY: the header asks for a C string.
    let name = unsafe { c_text(name) };
    BACKEND.recording.count(Health::BadArguments, name.is_none().into());
    keeping_errno(|| BACKEND.begin_span(name.map_or(UNNAMED, CStr::to_bytes), stream))
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_cuda_end(span: u64) -> c_int {
    if span == 0 || keeping_errno(|| BACKEND.end_span(span)) { OK } else { ERROR_ARGUMENT }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_cuda_name_graph(graph: usize, name: *const c_char) -> c_int {
    // SAFETY: the header asks for a C string.
    let Some(name) = unsafe { c_text(name) }.filter(|_| graph != 0) else { return ERROR_ARGUMENT };
    if !BACKEND.recording.is_on() {
        return ERROR_STATE;
    }
    let row = BACKEND.rows.named(Kind::Graph, name.to_bytes(), &BACKEND.recording);
    BACKEND.rows.set(graph, None, row, &BACKEND.recording);
    OK
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Selection {
    size: u32,
    wait_for_profiler_start: u32,
    kernels: *const c_char,
    skip: u64,
    one_in: u64,
    at_most: u64,
}

impl Versioned for Selection {}

#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_cuda_select(selection: *const Selection) -> c_int {
    // SAFETY: the header asks for such a struct.
    let Some(Selection { wait_for_profiler_start, kernels, skip, at_most, one_in, .. }) =
        (unsafe { read_sized(selection) })
    else {
        return ERROR_ARGUMENT;
    };
    // SAFETY: the header asks for a C string.
    let kernels = unsafe { c_text(kernels) }.map_or([].as_slice(), CStr::to_bytes).trim_ascii();
    if kernels.len() > NAME_BYTES {
        return ERROR_ARGUMENT;
    }
    let choice =
        Choice { kernels, skip, at_most, one_in, wait_for_start: wait_for_profiler_start != 0 };
    crate::runtime::catch_up();
    if BACKEND.selection.choose(&choice) { OK } else { ERROR_FULL }
}
