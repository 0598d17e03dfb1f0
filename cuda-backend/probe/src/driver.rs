//! The driver's functions, found by cudarc and held against its signatures.
//!
//! cudarc's own wrappers panic on a missing function, and return an enum, for which the error code
//! of a newer driver is undefined behaviour. These return a number.
#![allow(unsafe_code, non_snake_case, clippy::too_many_arguments)]

use anyhow::{Context, Result, bail, ensure};
use cudarc::driver::sys::{self, CUdevice, CUdeviceptr, CUevent, CUfunction, CUmodule, CUstream};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        $(const _: unsafe fn($($type),*) -> sys::CUresult = sys::$name;)*

        pub struct Driver {
            $($name: unsafe extern "C" fn($($type),*) -> c_uint,)*
        }

        impl Driver {
            pub fn load() -> Result<Self> {
                // SAFETY: the library is NVIDIA's driver, whose functions have these signatures.
                // cudarc keeps it loaded for good.
                unsafe {
                    ensure!(sys::is_culib_present(), "no CUDA driver: libcuda.so.1 cannot be loaded");
                    Ok(Self {$(
                        $name: *sys::culib().get(stringify!($name).as_bytes()).ok().context(
                            concat!("the CUDA driver is too old: it lacks ", stringify!($name)),
                        )?,
                    )*})
                }
            }

            $(
                /// # Safety
                /// As the driver's documentation says.
                pub unsafe fn $name(&self, $($argument: $type),*) -> Result<()> {
                    // SAFETY: as the caller promises.
                    check(stringify!($name), unsafe { (self.$name)($($argument),*) })
                }
            )*
        }
    };
}

functions! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, capacity: c_int, device: CUdevice);
    cuDeviceGetPCIBusId(id: *mut c_char, capacity: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, which: sys::CUdevice_attribute, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut sys::CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxSetCurrent(context: sys::CUcontext);
    cuModuleLoadData(module: *mut CUmodule, image: *const c_void);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamSynchronize(stream: CUstream);
    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemAllocHost_v2(address: *mut *mut c_void, bytes: usize);
    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyDtoDAsync_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuLaunchKernel(
        kernel: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, x: c_uint, y: c_uint,
        z: c_uint, shared: c_uint, stream: CUstream, arguments: *mut *mut c_void,
        extra: *mut *mut c_void
    );
}

fn check(function: &str, status: c_uint) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    let name = error_name(status).map_or_else(String::new, |name| format!(" ({name})"));
    bail!("{function} gave CUDA error {status}{name}")
}

fn error_name(status: c_uint) -> Option<String> {
    type GetErrorName = unsafe extern "C" fn(c_uint, *mut *const c_char) -> c_uint;
    let mut name = std::ptr::null();
    // SAFETY: a function has been called, so the driver is loaded. It gives null or a static string.
    unsafe {
        sys::culib().get::<GetErrorName>(b"cuGetErrorName".as_slice()).ok()?(status, &raw mut name);
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}
