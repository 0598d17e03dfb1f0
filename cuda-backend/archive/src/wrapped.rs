//! What the wrappers call. `wrap/wrap.h` and `wrap/module.c` declare these.

use crate::BACKEND;
use crate::api::c_text;
use crate::convention::keeping_errno;
use crate::runtime::AtLeaving;
use core::ffi::{c_char, c_int};
use rangekeeper_core::model::{Kind, RangeId};
use rangekeeper_cuda::backend::{Launch, Work};
use rangekeeper_cuda::driver::{Context, Stream};
use rangekeeper_cuda::recording::Recording;

const _: () = assert!(size_of::<Launch>() == size_of::<u64>(), "the wrappers keep it in one");

/// A function for each kind of work, so that none has to tell the kinds apart.
macro_rules! before {
    ($($name:ident: $work:path,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(what: usize, stream: Stream, bind: Option<extern "C" fn()>) -> Launch {
            BACKEND.before($work(what), stream, move || bind.map_or((), |bind| bind()))
        }
    )*};
}

before! {
    rangekeeper_internal_cuda_before_host_kernel: Work::HostKernel,
    rangekeeper_internal_cuda_before_driver_kernel: Work::DriverKernel,
    rangekeeper_internal_cuda_before_graph: Work::Graph,
    rangekeeper_internal_cuda_before_copy: Work::Copy,
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_after(
    launch: Launch,
    stream: Stream,
    error: c_int,
    bytes: u64,
) -> bool {
    BACKEND.after(launch, stream, error == 0, bytes)
}

/// The name is in the module that holds the kernel, so it lasts for as long as that can be launched.
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_internal_cuda_registered(handle: usize, name: *const c_char) {
    if BACKEND.recording.is_on() {
        // SAFETY: the compiler passes a string literal.
        BACKEND.rows.set(handle, unsafe { c_text(name) }, RangeId::NONE, &BACKEND.recording);
    }
}

/// The name lasts only for the call. Unless the driver can be asked at the launch, it needs a row now.
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_internal_cuda_found(
    handle: usize,
    name: *const c_char,
    can_ask: bool,
) {
    if BACKEND.recording.is_on() {
        // SAFETY: the real call has just read this string.
        let name = unsafe { c_text(name) }.filter(|_| !(can_ask && BACKEND.can_ask_for_names()));
        let row =
            name.map(|name| BACKEND.rows.named(Kind::Kernel, name.to_bytes(), &BACKEND.recording));
        BACKEND.rows.set(handle, None, row.unwrap_or(RangeId::NONE), &BACKEND.recording);
    }
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_alias(handle: usize, original: usize) {
    BACKEND.rows.alias(handle, original, &BACKEND.recording);
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_forget(handle: usize) {
    BACKEND.rows.set(handle, None, RangeId::NONE, &BACKEND.recording);
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_profile(is_on: bool) {
    crate::runtime::catch_up();
    BACKEND.selection.set_stopped(!is_on);
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_loaded(module: AtLeaving) {
    crate::runtime::loaded(module);
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_leaving() {
    keeping_errno(|| BACKEND.at_unloading());
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_tear_down(
    call: extern "C" fn(usize) -> c_int,
    argument: usize,
    doomed: usize,
) -> c_int {
    BACKEND.around_teardown((doomed != 0).then_some(Context(doomed)), || {
        let error = call(argument);
        (error, error == 0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_has_pools() -> bool {
    BACKEND.has_pools()
}

/// The application's call goes ahead whatever becomes of this one, or of the next.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_release(context: Context) {
    let _ = keeping_errno(|| BACKEND.release_context(context));
}

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_cuda_release_by_stream(stream: Stream) {
    let _ = keeping_errno(|| BACKEND.release_by_stream(stream));
}
