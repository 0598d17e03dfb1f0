//! The part of QNX's C library that we call, which is the same in 7.1 and 8 on a 64-bit processor.
//! The `libc` crate does not compile for QNX 8 with this Rust.
#![allow(non_camel_case_types, reason = "they stand in for that crate's")]

use core::ffi::{c_char, c_int, c_long, c_void};

pub type clockid_t = c_int;
pub const CLOCK_REALTIME: clockid_t = 0;
pub const CLOCK_MONOTONIC: clockid_t = 2;

#[repr(C)]
pub struct timespec {
    pub tv_sec: i64,
    pub tv_nsec: c_long,
}

type Handler = Option<unsafe extern "C" fn()>;

// SAFETY: these are their signatures in POSIX. They have not been held against QNX's headers.
unsafe extern "C" {
    pub fn __get_errno_ptr() -> *mut c_int;
    pub fn clock_gettime(clock: clockid_t, time: *mut timespec) -> c_int;
    pub fn nanosleep(time: *const timespec, left: *mut timespec) -> c_int;
    pub fn getpid() -> c_int;
    pub fn pthread_self() -> c_int;
    pub fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> c_int;
    pub fn pthread_key_create(
        key: *mut c_int,
        on_exit: Option<unsafe extern "C" fn(*mut c_void)>,
    ) -> c_int;
    pub fn pthread_key_delete(key: c_int) -> c_int;
    pub fn pthread_setspecific(key: c_int, value: *const c_void) -> c_int;
    pub fn raise(signal: c_int) -> c_int;
    pub fn signal(signal: c_int, handler: Option<extern "C" fn(c_int)>) -> usize;
    pub fn strnlen(text: *const c_char, limit: usize) -> usize;
}
