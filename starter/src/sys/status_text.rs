//! The words for a status, which are those that the application gets.

use core::ffi::{CStr, c_char};

pub fn status_text(status: u32) -> &'static [u8] {
    unsafe extern "C" {
        safe fn rangekeeper_status_text(status: u32) -> *const c_char;
    }
    // SAFETY: the result is a C string that stays valid for good.
    unsafe { CStr::from_ptr(rangekeeper_status_text(status)) }.to_bytes()
}
