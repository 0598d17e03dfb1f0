//! Spans around copies, which take the simulation 1 ns for each 8 bytes.

use cudarc::driver::{CudaContext, CudaStream, DriverError, result};
use rangekeeper_cuda::GpuSpan;

fn work(stream: &CudaStream, microseconds: usize) -> Result<(), DriverError> {
    let bytes = 8000 * microseconds;
    stream.context().bind_to_thread()?;
    // SAFETY: the copy is between the halves of a buffer that is never freed.
    unsafe {
        let buffer = result::malloc_sync(2 * bytes)?;
        result::memcpy_dtod_async(buffer, buffer + bytes as u64, bytes, stream.cu_stream())
    }
}

fn main() -> Result<(), DriverError> {
    let (first, second) = (CudaContext::new(0)?, CudaContext::new(1)?);
    let stream = first.new_stream()?;
    for _ in 0..3 {
        let _inference = GpuSpan::begin(c"inference", &stream);
        work(&stream, 100)?;
        let _layer = GpuSpan::begin(c"layer", &stream);
        work(&stream, 20)?;
    }
    stream.synchronize()?;

    // Another context is current when this span begins, and again when it ends.
    let default = second.default_stream();
    let span = GpuSpan::begin(c"default stream", &default);
    work(&default, 7)?;
    first.bind_to_thread()?;
    drop(span);
    // The contexts are dropped before the harvester has looked.
    default.synchronize()
}
