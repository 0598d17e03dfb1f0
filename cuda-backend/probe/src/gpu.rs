//! One GPU, with a stream, events, buffers and the probes' kernels. All go with its context.
#![allow(unsafe_code)]

use super::driver::Driver;
use anyhow::{Context, Result, ensure};
use cudarc::driver::sys::{self, CUdevice, CUdeviceptr, CUevent, CUfunction, CUstream};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

const PTX: &str = concat!(include_str!("kernels.ptx"), "\0");
/// What one thread of `probe_fma` does in a round: 64 multiplications, each with an addition.
pub const FLOP_PER_ROUND: u32 = 128;
/// Several times the largest L2 cache, so that a copy reaches the memory itself.
const DEVICE_BYTES: usize = 512 << 20;
const HOST_BYTES: usize = 64 << 20;

#[derive(Clone, Copy)]
pub enum Direction {
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
}

/// Holds the primary context.
struct Retained {
    driver: Driver,
    device: CUdevice,
}

impl Drop for Retained {
    fn drop(&mut self) {
        // SAFETY: it was retained, and nothing that belongs to it is used again.
        let _ = unsafe { self.driver.cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

/// The raw pointers keep it on the thread on which its context is current.
pub struct Gpu {
    context: Retained,
    stream: CUstream,
    events: [CUevent; 2],
    empty: CUfunction,
    fma: CUfunction,
    host: *mut c_void,
    buffers: [CUdeviceptr; 2],
    device_bytes: usize,
}

impl Gpu {
    pub fn open(ordinal: u16) -> Result<Self> {
        let driver = Driver::load()?;
        // SAFETY: each call writes one value through its pointer, and takes only handles that an
        // earlier call gave, and strings that end in a zero.
        unsafe {
            driver.cuInit(0).context("the CUDA driver has no usable GPU")?;
            let count = output(|it| driver.cuDeviceGetCount(it))?;
            ensure!(c_int::from(ordinal) < count, "no GPU {ordinal}: the CUDA driver has {count}");
            let device = output(|it| driver.cuDeviceGet(it, ordinal.into()))?;
            let handle = output(|it| driver.cuDevicePrimaryCtxRetain(it, device))?;
            let context = Retained { driver, device };
            let driver = &context.driver;
            driver.cuCtxSetCurrent(handle)?;
            let module = output(|it| driver.cuModuleLoadData(it, PTX.as_ptr().cast()))?;
            let kernel = |name| output(|it| driver.cuModuleGetFunction(it, module, name));
            let event = || output(|it| driver.cuEventCreate(it, 0));
            // Others may be using the GPU, and an integrated one shares the host's memory.
            let free = output(|it| driver.cuMemGetInfo_v2(it, &mut 0))?;
            let device_bytes = DEVICE_BYTES.min((free / 8) >> 20 << 20);
            ensure!(device_bytes > 0, "GPU {ordinal} has under 8 MiB of free memory");
            let buffer = || output(|it| driver.cuMemAlloc_v2(it, device_bytes));
            let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
            Ok(Self {
                stream: output(|it| driver.cuStreamCreate(it, flags))?,
                events: [event()?, event()?],
                empty: kernel(c"probe_empty".as_ptr())?,
                fma: kernel(c"probe_fma".as_ptr())?,
                host: output(|it| driver.cuMemAllocHost_v2(it, HOST_BYTES.min(device_bytes)))?,
                buffers: [buffer()?, buffer()?],
                device_bytes,
                context,
            })
        }
    }

    pub fn driver_version(&self) -> Result<c_int> {
        // SAFETY: it writes one number.
        unsafe { output(|it| self.driver().cuDriverGetVersion(it)) }
    }

    pub fn attribute(&self, which: sys::CUdevice_attribute) -> Result<u32> {
        let device = self.context.device;
        // SAFETY: it writes one number.
        let value = unsafe { output(|it| self.driver().cuDeviceGetAttribute(it, which, device)) };
        Ok(value?.try_into()?)
    }

    pub fn name(&self) -> Result<String> {
        // SAFETY: it writes no more than `capacity` bytes.
        string(|it, capacity| unsafe {
            self.driver().cuDeviceGetName(it, capacity, self.context.device)
        })
    }

    pub fn pci_address(&self) -> Result<String> {
        let device = self.context.device;
        // SAFETY: it writes no more than `capacity` bytes.
        string(|it, capacity| unsafe { self.driver().cuDeviceGetPCIBusId(it, capacity, device) })
    }

    pub fn launch_empty(&self) -> Result<()> {
        // SAFETY: the kernel has no parameters.
        unsafe { self.launch(self.empty, 1, 1, null_mut()) }
    }

    pub fn launch_fma(&self, blocks: u32, threads: u32, mut rounds: u32) -> Result<()> {
        let mut sink = self.buffers[0];
        let mut arguments: [*mut c_void; 2] = [(&raw mut sink).cast(), (&raw mut rounds).cast()];
        // SAFETY: these are its parameters, and it writes at most one float to the buffer.
        unsafe { self.launch(self.fma, blocks, threads, arguments.as_mut_ptr()) }
    }

    pub fn bytes_of(&self, copy: Direction) -> usize {
        match copy {
            Direction::DeviceToDevice => self.device_bytes,
            Direction::HostToDevice | Direction::DeviceToHost => HOST_BYTES.min(self.device_bytes),
        }
    }

    pub fn copy(&self, direction: Direction) -> Result<()> {
        let (driver, bytes, [a, b]) = (self.driver(), self.bytes_of(direction), self.buffers);
        let Self { host, stream, .. } = *self;
        // SAFETY: both ends have that many bytes for as long as the context lives.
        unsafe {
            match direction {
                Direction::HostToDevice => driver.cuMemcpyHtoDAsync_v2(a, host, bytes, stream),
                Direction::DeviceToHost => driver.cuMemcpyDtoHAsync_v2(host, a, bytes, stream),
                Direction::DeviceToDevice => driver.cuMemcpyDtoDAsync_v2(b, a, bytes, stream),
            }
        }
    }

    pub fn record_event(&self) -> Result<()> {
        // SAFETY: the handles live as long as the context.
        unsafe { self.driver().cuEventRecord(self.events[0], self.stream) }
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the stream lives as long as the context.
        unsafe { self.driver().cuStreamSynchronize(self.stream) }
    }

    /// The time between two events around what `work` puts on the stream.
    pub fn time_ns(&self, work: impl FnOnce() -> Result<()>) -> Result<f64> {
        let (driver, [start, end]) = (self.driver(), self.events);
        self.record_event()?;
        work()?;
        // SAFETY: the handles live as long as the context, and the last call writes one number.
        let milliseconds = unsafe {
            driver.cuEventRecord(end, self.stream)?;
            self.wait()?;
            output(|it| driver.cuEventElapsedTime(it, start, end))?
        };
        Ok((f64::from(milliseconds) * 1e6).round())
    }

    fn driver(&self) -> &Driver {
        &self.context.driver
    }

    /// # Safety
    /// `arguments` are the kernel's.
    unsafe fn launch(
        &self,
        kernel: CUfunction,
        grid: u32,
        block: u32,
        arguments: *mut *mut c_void,
    ) -> Result<()> {
        let (driver, stream, extra) = (self.driver(), self.stream, null_mut());
        // SAFETY: as the caller promises.
        unsafe {
            driver.cuLaunchKernel(kernel, grid, 1, 1, block, 1, 1, 0, stream, arguments, extra)
        }
    }
}

/// # Safety
/// If `call` succeeds, it has written a value through the pointer.
unsafe fn output<T>(call: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    call(value.as_mut_ptr())?;
    // SAFETY: as the caller promises.
    Ok(unsafe { value.assume_init() })
}

fn string(call: impl FnOnce(*mut c_char, c_int) -> Result<()>) -> Result<String> {
    let mut bytes = [0_u8; 256];
    call(bytes.as_mut_ptr().cast(), 255)?;
    Ok(CStr::from_bytes_until_nul(&bytes)?.to_string_lossy().into())
}
