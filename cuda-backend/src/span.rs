//! A scope guard around work on a cudarc stream.
#![allow(unsafe_code)]

use core::ffi::{CStr, c_char, c_int};
use core::marker::PhantomData;
use cudarc::driver::{CudaStream, sys};

unsafe extern "C" {
    fn rangekeeper_cuda_begin_on(name: *const c_char, stream: sys::CUstream) -> u64;
    safe fn rangekeeper_cuda_end(span: u64) -> c_int;
}

/// Times the work that is put on a stream while it lives. The program must be linked with
/// `-lrangekeeper_cuda`, and with `-lrangekeeper` or `-lrangekeeper_strict`.
///
/// Once a span has been timed, its context lives until the process ends. The harvester reads the
/// span's events later, and cannot see cudarc destroy a context.
///
/// ```no_run
/// # fn infer(stream: &cudarc::driver::CudaStream) {
/// let _span = rangekeeper_cuda::GpuSpan::begin(c"inference", stream);
/// // Launches and copies on `stream`.
/// # }
/// ```
#[must_use = "the span ends when it is dropped"]
pub struct GpuSpan<'a> {
    id: u64,
    stream: &'a CudaStream,
    /// It must end on its thread, because the stream may be that thread's default one.
    thread: PhantomData<*const ()>,
}

impl<'a> GpuSpan<'a> {
    /// Makes the stream's context current, as any cudarc call does. It never fails or waits for the
    /// GPU: a span that cannot be timed is counted.
    #[inline]
    pub fn begin(name: &CStr, stream: &'a CudaStream) -> Self {
        bind(stream);
        // SAFETY: the name is valid for the call, and the stream until the span ends.
        let id = unsafe { rangekeeper_cuda_begin_on(name.as_ptr(), stream.cu_stream()) };
        if id != 0 {
            core::mem::forget(stream.context().clone());
        }
        Self { id, stream, thread: PhantomData }
    }
}

impl Drop for GpuSpan<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.id != 0 {
            bind(self.stream);
            rangekeeper_cuda_end(self.id);
        }
    }
}

/// A default stream is that of the current context, which any cudarc call may have changed.
#[inline]
fn bind(stream: &CudaStream) {
    // An error is left for the application's next call to find.
    stream.context().record_err(stream.context().bind_to_thread());
}
