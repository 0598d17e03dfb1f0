//! Why a sink did not take a frame.

use core::ffi::{CStr, c_int};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// It may soon have space.
    Full,
    /// An errno.
    System(c_int),
    Other(&'static [u8]),
}

impl From<c_int> for Fault {
    fn from(error: c_int) -> Self {
        if error == libc::EAGAIN { Self::Full } else { Self::System(error) }
    }
}

/// A path without its zero was too long.
pub fn c_path(path: &[u8]) -> Result<&CStr, Fault> {
    CStr::from_bytes_until_nul(path).map_err(|_| Fault::System(libc::ENAMETOOLONG))
}
