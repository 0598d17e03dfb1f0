//! Keeps a plugin that holds our threads' code from being unloaded.

use core::ffi::{c_char, c_int, c_void};
use core::mem::MaybeUninit;
use rangekeeper_ffi::platform::executable;

type Open = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;

pub fn keep_loaded() {
    let here = keep_loaded as *const c_void;
    if executable::contains(here.addr()) {
        return;
    }
    let mut module = MaybeUninit::uninit();
    // SAFETY: `module` is read only if it was written, and the symbol is the C library's `dlopen`.
    // It is looked up by name because a reference to it makes a static link warn.
    unsafe {
        let open: Option<Open> =
            core::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"dlopen".as_ptr()));
        if let Some(open) = open.filter(|_| libc::dladdr(here, module.as_mut_ptr()) != 0) {
            open(
                module.assume_init().dli_fname,
                libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE,
            );
        }
    }
}
