//! The errors of rangekeeper.h.

use core::ffi::c_int;
use core::fmt;
use rangekeeper_ffi::convention::{ERROR_ARGUMENT, ERROR_BUSY, ERROR_FULL, MORE, OK};

/// Why a call did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(all(feature = "defmt", target_os = "none"), derive(::defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// A value is out of range, or a configuration is damaged.
    Argument,
    /// It is too early or too late for this call, or the environment has not asked the library to start.
    State,
    /// A table is full.
    Full,
    /// The call would have had to wait for another that is in progress.
    Busy,
}

impl Error {
    /// Whether work is left.
    pub(crate) fn check(code: c_int) -> Result<bool, Self> {
        match code {
            OK | MORE => Ok(code == MORE),
            ERROR_ARGUMENT => Err(Self::Argument),
            ERROR_FULL => Err(Self::Full),
            ERROR_BUSY => Err(Self::Busy),
            _ => Err(Self::State),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Argument => "Rangekeeper refused an argument",
            Self::State => "Rangekeeper is not started, or is past this call",
            Self::Full => "a table of Rangekeeper's is full",
            Self::Busy => "another call of Rangekeeper's is in progress",
        })
    }
}

impl core::error::Error for Error {}
