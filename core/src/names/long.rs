//! The names of kernels that are too long for a [`super::Name`]. Templates make many such.

use super::text::cut_length;
use crate::limits::KERNEL_NAME_BYTES;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LongName {
    bytes: [u8; KERNEL_NAME_BYTES],
    length: u16,
    pub is_cut: bool,
}

impl LongName {
    pub fn new(text: &[u8]) -> Self {
        let length = cut_length(text, KERNEL_NAME_BYTES);
        let mut name = Self { bytes: [0; _], length: length as u16, is_cut: length < text.len() };
        name.bytes.iter_mut().zip(text).take(length).for_each(|(place, byte)| *place = *byte);
        name
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
    }
}
