//! A name, copied out of the application's memory.
//!
//! @relation(MEM-5, MEM-7, DATA-14, scope=file)

use super::shorten::shortened;
use crate::limits::{HASHED_NAME_BYTES, NAME_BYTES};

/// Room for a name in whole words, and for a terminating zero.
const CAPACITY: usize = NAME_BYTES.next_multiple_of(8) + NAME_BYTES.is_multiple_of(8) as usize;

/// Bytes, usually UTF-8. All that follow the name are zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Name {
    bytes: [u8; CAPACITY],
    length: u8,
    cut: bool,
}

impl Name {
    pub const EMPTY: Self = Self { bytes: [0; CAPACITY], length: 0, cut: false };

    /// Copies `text`. One that is too long is shortened.
    #[inline(never)]
    pub fn new(text: &[u8]) -> Self {
        let mut name = Self::EMPTY;
        name.append(text);
        if name.cut { shortened(text) } else { name }
    }

    /// The texts of two names with a separator between, shortened like any other.
    #[inline(never)]
    pub fn joined(first: &[u8], separator: u8, second: &[u8]) -> Self {
        let mut text = heapless::Vec::<u8, { 2 * NAME_BYTES + 1 }>::new();
        let fits =
            [first, &[separator], second].iter().all(|it| text.extend_from_slice(it).is_ok());
        let name = Self::new(&text);
        name.cut_if(name.cut || !fits)
    }

    /// `prefix`, and then `number` in decimal.
    #[inline(never)]
    pub fn numbered(prefix: &[u8], number: u32) -> Self {
        let mut name = Self::new(prefix);
        for power in (0..=number.checked_ilog10().unwrap_or(0)).rev() {
            let digit = number.checked_div(10_u32.saturating_pow(power)).unwrap_or(0) % 10;
            name.append(&[b'0' | digit as u8]);
        }
        name
    }

    /// Encodes as UTF-8, and takes characters only for as long as they tell names apart.
    #[inline(always)]
    pub fn of_characters(characters: impl Iterator<Item = char>) -> Self {
        let mut text = heapless::Vec::<u8, { HASHED_NAME_BYTES + 3 }>::new();
        for character in characters {
            let fits = match character.is_ascii() {
                true => text.push(character as u8).is_ok(),
                false => {
                    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()).is_ok()
                }
            };
            if !fits || text.len() >= HASHED_NAME_BYTES {
                break;
            }
        }
        Self::new(&text)
    }

    /// Appends all of `piece`, or else marks the name as cut.
    #[inline]
    pub fn append(&mut self, piece: &[u8]) {
        let start = usize::from(self.length);
        let end = start.saturating_add(piece.len());
        match self.bytes.get_mut(start..end) {
            Some(room) if end <= NAME_BYTES => {
                room.copy_from_slice(piece);
                self.length = end as u8;
            }
            _ => self.cut = true,
        }
    }

    pub fn cut_if(self, cut: bool) -> Self {
        Self { cut, ..self }
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
    }

    /// The name as a C string.
    #[inline(always)]
    pub fn as_ptr(&self) -> *const u8 {
        self.bytes.as_ptr()
    }

    #[inline(always)]
    pub fn is_cut(&self) -> bool {
        self.cut
    }

    #[inline(never)]
    pub fn hash(&self, seed: u32) -> u64 {
        let shape = u64::from(seed) | u64::from(self.length) << 32 | u64::from(self.cut) << 40;
        let words = self.bytes.as_chunks::<8>().0.iter().take(usize::from(self.length).div_ceil(8));
        mix(words.fold(mix(shape), |hash, word| mix(hash ^ u64::from_le_bytes(*word))))
    }
}

pub(super) fn hash_of(text: &[u8]) -> u64 {
    mix(text.iter().fold(1, |hash, byte| hash_step(hash, *byte)))
}

/// FNV-1a's.
#[inline(always)]
pub(super) fn hash_step(hash: u64, byte: u8) -> u64 {
    (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
}

/// How much of `text` fits into `room` bytes without splitting a UTF-8 character.
pub(super) fn cut_length(text: &[u8], room: usize) -> usize {
    let mut length = text.len().min(room);
    for _ in 0..3 {
        if text.get(length).is_some_and(|byte| byte & 0xC0 == 0x80) {
            length = length.saturating_sub(1);
        }
    }
    length
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.cut == other.cut && self.bytes() == other.bytes()
    }
}

/// Spreads each bit of `word` over the result: both halves of a product with 2⁶⁴ / φ.
#[inline(always)]
pub fn mix(word: u64) -> u64 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let product = u128::from(word ^ GOLDEN.rotate_left(32)).wrapping_mul(GOLDEN.into());
    product as u64 ^ (product >> 64) as u64
}
