//! What every C call of ours keeps to: its results, sized structs, errno, and no panic. It holds no
//! state, because the CUDA archive compiles it too.

use core::ffi::c_int;
use core::mem::MaybeUninit;

pub const OK: c_int = 0;
pub const MORE: c_int = 1;
pub const ERROR_ARGUMENT: c_int = -1;
pub const ERROR_STATE: c_int = -2;
pub const ERROR_FULL: c_int = -3;
pub const ERROR_BUSY: c_int = -4;

/// A struct that begins with its size. All zeros is a value of each of its fields.
pub trait Versioned: Copy {
    /// Its size in the first header that had it.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// Copies such a struct. The fields that an earlier header lacked are zero.
///
/// # Safety
/// `pointer` is null, or points to as many bytes as its first `u32` says.
///
/// @relation(MEM-9, scope=function)
pub unsafe fn read_sized<T: Versioned>(pointer: *const T) -> Option<T> {
    // SAFETY: the caller promises the size, and the size promises the rest.
    unsafe {
        let size = *pointer.cast::<u32>().as_ref()? as usize;

        if size >= size_of::<T>() {
            return Some(pointer.read_unaligned());
        }
        let mut copy = (size >= T::FIRST_SIZE).then(MaybeUninit::<T>::zeroed)?;
        copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(pointer.cast(), T::FIRST_SIZE);
        Some(copy.assume_init())
    }
}

#[cfg(target_os = "nto")]
use crate::platform::libc::__get_errno_ptr as errno_location;
#[cfg(target_os = "linux")]
use libc::__errno_location as errno_location;

/// @relation(FLOW-3, scope=function)
#[cfg(unix)]
pub fn errno() -> c_int {
    // SAFETY: the location is valid for as long as the thread lives.
    unsafe { *errno_location() }
}

/// Runs `work`, and puts errno back.
///
/// @relation(FLOW-3, scope=function)
#[cfg(unix)]
pub fn keeping_errno<R>(work: impl FnOnce() -> R) -> R {
    let before = errno();
    let result = work();
    // SAFETY: the location is valid for as long as the thread lives.
    unsafe { *errno_location() = before };
    result
}

/// There is none.
///
/// @relation(FLOW-3, scope=function)
#[cfg(not(unix))]
pub fn keeping_errno<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Ends a library's crate. A shipped library has no panic machinery: the handler calls a function
/// that nobody defines, so the link fails if any path could panic. Other builds borrow `std`'s.
#[macro_export]
macro_rules! forbid_panics {
    () => {
        #[cfg(panic = "unwind")]
        extern crate std;

        /// @relation(FLOW-1, scope=function)
        #[cfg(not(panic = "unwind"))]
        #[allow(unsafe_code)]
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
            // SAFETY: nothing defines it, so a call fails the link and is never made.
            unsafe extern "C" {
                safe fn rangekeeper_can_panic() -> !;
            }
            rangekeeper_can_panic()
        }
    };
}
