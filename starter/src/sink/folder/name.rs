//! `rangekeeper-0000000042.rkf`. The number orders the logs, because a vehicle may boot without the time.

use crate::parse::number;
use core::ffi::CStr;

const PREFIX: &[u8] = b"rangekeeper-";
const SUFFIX: &[u8] = b".rkf";
const DIGITS: usize = 10;
const BYTES: usize = PREFIX.len() + DIGITS + SUFFIX.len() + 1;
/// Numbers end below this one, which is 300 years away at a file a second.
pub const END: u64 = 10_u64.pow(DIGITS as u32);

pub struct LogName([u8; BYTES]);

impl LogName {
    pub fn new(mut number: u64) -> Self {
        let mut digits = [0; DIGITS];
        for digit in digits.iter_mut().rev() {
            (*digit, number) = (b'0' | (number % 10) as u8, number / 10);
        }
        let mut name = [0; _];
        for (place, byte) in name.iter_mut().zip(PREFIX.iter().chain(&digits).chain(SUFFIX)) {
            *place = *byte;
        }
        Self(name)
    }

    pub fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.0).unwrap_or_default()
    }
}

pub fn number_in(name: &CStr) -> Option<u64> {
    let digits = name.to_bytes().strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?;
    number(digits).filter(|_| digits.len() == DIGITS && digits.iter().all(u8::is_ascii_digit))
}
