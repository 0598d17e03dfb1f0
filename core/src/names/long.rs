//! The names of kernels that are too long for a [`super::Name`]. Templates make many such.

use crate::limits::KERNEL_NAME_BYTES;
use crate::model::cut_length;

const HASH_DIGITS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LongName {
    bytes: [u8; KERNEL_NAME_BYTES],
    length: u16,
    pub is_cut: bool,
}

impl LongName {
    /// A name that is cut ends in `~` and its hash in letters, which keeps it apart from others in a report too.
    pub fn new(text: &[u8], hash: u64) -> Self {
        let is_cut = text.len() > KERNEL_NAME_BYTES;
        let digits = (0..HASH_DIGITS)
            .map(|digit| b'a'.wrapping_add((hash >> digit.wrapping_mul(4)) as u8 & 15));
        let tail = [b'~'].into_iter().chain(digits).filter(|_| is_cut);
        let kept =
            if is_cut { cut_length(text, KERNEL_NAME_BYTES - 1 - HASH_DIGITS) } else { text.len() };
        let mut name = Self { bytes: [0; _], length: 0, is_cut };
        for (place, byte) in name.bytes.iter_mut().zip(text.iter().copied().take(kept).chain(tail))
        {
            (*place, name.length) = (byte, name.length.wrapping_add(1));
        }
        name
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
    }
}
