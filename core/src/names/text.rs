//! A name, copied out of the application's memory.
//!
//! @relation(MEM-5, MEM-7, DATA-14, scope=file)

use crate::limits::{HASHED_NAME_BYTES, NAME_BYTES};

/// Room for a name in whole words, and for a terminating zero.
const CAPACITY: usize = NAME_BYTES.next_multiple_of(8) + NAME_BYTES.is_multiple_of(8) as usize;

/// Digits of the hash that ends a name which was too long.
const HASH_DIGITS: usize = if NAME_BYTES < 64 { 4 } else { 12 };

const PRIME: u64 = 0x100_0000_01B3;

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
        Self::EMPTY.followed_by(text)
    }

    /// `first`, a separator and `second`, shortened like any other name.
    #[inline(never)]
    pub fn joined(first: &Self, separator: u8, second: &[u8]) -> Self {
        first.followed_by(&[separator]).followed_by(second)
    }

    #[inline(never)]
    pub fn followed_by(mut self, text: &[u8]) -> Self {
        let room = NAME_BYTES.saturating_sub(self.length.into());
        let (fitting, rest) = text.split_at_checked(room).unwrap_or((text, &[]));
        self.append(fitting);
        if !rest.is_empty() {
            self.shorten(&mut |left_out| left_out.add(rest));
        }
        self
    }

    /// For a name whose rest does not fit. It ends at a character, and then has `~` and a hash of
    /// all that is left out, so that names which differ only there stay apart.
    #[cold]
    #[inline(never)]
    fn shorten(&mut self, add_rest: &mut dyn FnMut(&mut LeftOut)) {
        let (whole, kept) = (*self, cut_length(self.bytes(), NAME_BYTES - 1 - HASH_DIGITS));
        let (head, tail) = whole.bytes().split_at_checked(kept).unwrap_or_default();
        let mut left_out = LeftOut { hash: PRIME, room: HASHED_NAME_BYTES.saturating_sub(kept) };
        left_out.add(tail);
        add_rest(&mut left_out);
        let hash = mix(left_out.hash);
        *self = Self::EMPTY;
        self.append(head);
        self.append(b"~");
        for digit in (0..HASH_DIGITS).map(|digit| (hash >> digit.wrapping_mul(4)) as u8 & 15) {
            self.append(&[digit.wrapping_add(if digit < 10 { b'0' } else { b'a' - 10 })]);
        }
        self.cut = true;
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
    pub fn of_characters(mut characters: impl Iterator<Item = char>) -> Self {
        let mut name = Self::EMPTY;
        while let Some(character) = characters.next() {
            let at = usize::from(name.length);
            if at.saturating_add(character.len_utf8()) > NAME_BYTES {
                let mut next = Some(character);
                name.shorten(&mut |left_out| {
                    while let Some(character) = next.filter(|_| left_out.room != 0) {
                        left_out.add_character(character);
                        next = characters.next();
                    }
                });
                break;
            }
            match name.bytes.get_mut(at).filter(|_| character.is_ascii()) {
                Some(place) => {
                    (*place, name.length) = (character as u8, name.length.wrapping_add(1))
                }
                None => name.append(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        name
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

/// The hash of what a name has no room for, and how many more bytes count.
struct LeftOut {
    hash: u64,
    room: usize,
}

impl LeftOut {
    #[inline(never)]
    fn add(&mut self, piece: &[u8]) {
        self.hash = hash_steps(self.hash, piece.get(..self.room).unwrap_or(piece));
        self.room = self.room.saturating_sub(piece.len());
    }

    /// There is room for a byte.
    #[inline(always)]
    fn add_character(&mut self, character: char) {
        if character.is_ascii() {
            self.hash = hash_steps(self.hash, &[character as u8]);
            self.room = self.room.saturating_sub(1);
        } else {
            self.add(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
}

pub(super) fn hash_of(text: &[u8]) -> u64 {
    mix(hash_steps(PRIME, text))
}

/// FNV-1a's.
#[inline(always)]
fn hash_steps(hash: u64, text: &[u8]) -> u64 {
    text.iter().fold(hash, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(PRIME))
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
