//! Keeps a plugin that holds our threads' code from being unloaded, and opens other modules again.
//!
//! Pinning a module runs its constructors if they are still to come, and inside our start-up their
//! NVTX calls would be lost. So it happens at the later of two moments: our start, which another
//! module's constructor may cause, and our own constructor.

use core::ffi::{c_char, c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, Ordering};
use rangekeeper_ffi::platform::{self, executable};

type Open = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;

static ONE_MOMENT_HAS_PASSED: AtomicBool = AtomicBool::new(false);

/// Called once for each of the two moments.
pub fn moment_passed() {
    if ONE_MOMENT_HAS_PASSED.swap(true, Ordering::Relaxed) {
        platform::unnoticed(|| keep_loaded(moment_passed as *const c_void));
    }
}

/// Pins the shared library that holds this address, and returns its handle.
pub fn keep_loaded(here: *const c_void) -> Option<NonNull<c_void>> {
    open_again(here, libc::RTLD_NODELETE)
}

/// Lets the modules that are loaded from now on bind to the one that holds this address.
#[cfg(feature = "archive")]
pub fn make_global(here: *const c_void) {
    open_again(here, libc::RTLD_GLOBAL);
}

fn open_again(here: *const c_void, flag: c_int) -> Option<NonNull<c_void>> {
    if executable::contains(here.addr()) {
        return None;
    }
    let mut module = MaybeUninit::uninit();
    // SAFETY: `module` is read only if it was written, and the symbol is the C library's `dlopen`.
    // It is looked up by name because a reference to it makes a static link warn.
    unsafe {
        let open: Option<Open> =
            core::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"dlopen".as_ptr()));
        let open = open.filter(|_| libc::dladdr(here, module.as_mut_ptr()) != 0)?;
        let path = module.assume_init().dli_fname;
        NonNull::new(open(path, libc::RTLD_LAZY | libc::RTLD_NOLOAD | flag))
    }
}
