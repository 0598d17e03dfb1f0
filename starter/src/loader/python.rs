//! A Python interpreter in the process.

use super::modules;
use core::ffi::{CStr, c_int, c_void};
use rangekeeper_ffi::platform::executable;

/// It may start at any time, and has no `KeyboardInterrupt` unless it then finds `SIGINT` at its default.
pub fn is_there() -> bool {
    let is_named = |path: &[u8], name: &[u8]| modules::file_name(path).starts_with(name);
    is_named(executable::path().bytes(), b"python")
        || modules::find(|it| is_named(it.path().to_bytes(), b"libpython").then_some(())).is_some()
}

/// Has an interpreter that is running call `handler` once it has shut down. It may allocate.
pub fn after_its_end(handler: extern "C" fn()) {
    type IsRunning = extern "C" fn() -> c_int;
    type AtExit = extern "C" fn(extern "C" fn()) -> c_int;
    // SAFETY: it reads only the name.
    let find = |name: &CStr| unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    let found = (find(c"Py_IsInitialized"), find(c"Py_AtExit"));
    // SAFETY: they could have other signatures; these are in Python's stable ABI, and neither needs its lock.
    let functions = unsafe {
        core::mem::transmute::<*mut c_void, Option<IsRunning>>(found.0)
            .zip(core::mem::transmute::<*mut c_void, Option<AtExit>>(found.1))
    };
    if let Some((_, at_exit)) = functions.filter(|(is_running, _)| is_running() != 0) {
        at_exit(handler);
    }
}
