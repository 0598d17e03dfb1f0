//! The environment, and the end of the process.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr;

pub fn variable(name: &CStr) -> Option<&'static [u8]> {
    c_variable(name).map(CStr::to_bytes)
}

/// An empty variable is an unset one. A set-user-id program gets none.
pub fn c_variable(name: &CStr) -> Option<&'static CStr> {
    unsafe extern "C" {
        fn secure_getenv(name: *const c_char) -> *const c_char;
    }
    // SAFETY: the result is null or a C string, and is used up before the host can change it.
    let value = unsafe { secure_getenv(name.as_ptr()).as_ref().map(|it| CStr::from_ptr(it)) };
    value.or_else(|| early_variable(name)).filter(|value| !value.is_empty())
}

/// In the earliest initialisers the C library has neither the environment nor the program's name yet. Both are on
/// the first stack: the number of arguments, the arguments and a null, the variables and a null.
fn early_variable(name: &CStr) -> Option<&'static CStr> {
    unsafe extern "C" {
        static environ: *const *const c_char;
        static program_invocation_name: *const c_char;
        static __libc_stack_end: *const usize;
    }
    // SAFETY: the loader has set the last of these before any initialiser, and the kernel has laid the stack out.
    unsafe {
        let is_early = environ.is_null() && program_invocation_name.as_ref() == Some(&0);
        if !is_early || libc::getauxval(libc::AT_SECURE) != 0 {
            return None;
        }
        let first = __libc_stack_end.add(*__libc_stack_end).add(2).cast::<*const c_char>();
        let places = core::iter::successors(Some(first), |place| Some(place.wrapping_add(1)));
        places.map_while(|place| (*place).as_ref()).find_map(|variable| {
            let rest =
                CStr::from_ptr(variable).to_bytes_with_nul().strip_prefix(name.to_bytes())?;
            CStr::from_bytes_with_nul(rest.strip_prefix(b"=")?).ok()
        })
    }
}

pub fn working_folder(buffer: &mut [u8]) -> Option<&CStr> {
    // SAFETY: it writes only `buffer`.
    let found = !unsafe { libc::getcwd(buffer.as_mut_ptr().cast(), buffer.len()) }.is_null();
    CStr::from_bytes_until_nul(buffer).ok().filter(|_| found)
}

pub fn error_text(error: c_int, buffer: &mut [u8]) -> &[u8] {
    // SAFETY: it writes only `buffer`.
    unsafe { libc::strerror_r(error, buffer.as_mut_ptr().cast(), buffer.len()) };
    CStr::from_bytes_until_nul(buffer).map_or(b"error", CStr::to_bytes)
}

/// Exit handlers run in reverse order, each with the module that has registered it.
pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: it only stores the handler.
    unsafe { libc::atexit(handler) };
}

/// For a handler that belongs to no module, and so runs after the destructors of them all. Says whether it will.
pub fn after_all_modules(handler: extern "C" fn(*mut c_void)) -> bool {
    unsafe extern "C" {
        fn __cxa_atexit(
            handler: extern "C" fn(*mut c_void),
            argument: *mut c_void,
            module: *mut c_void,
        ) -> c_int;
    }
    // SAFETY: the handler could be unloaded first; `loader::pin` has ruled that out.
    unsafe { __cxa_atexit(handler, ptr::null_mut(), ptr::null_mut()) == 0 }
}

/// For when none of the host's threads is left.
pub fn exit() -> ! {
    // SAFETY: it could race with another thread's; there is none.
    unsafe { libc::exit(0) }
}

pub fn before_fork(handler: extern "C" fn()) {
    // SAFETY: it only keeps the function, and the C library drops it if our module is unloaded.
    unsafe { libc::pthread_atfork(Some(handler), None, None) };
}
