//! A name, copied out of the application's memory.

use super::hash_of_name;
use super::shorten::shorten;
use crate::limits::{HASHED_NAME_BYTES, NAME_BYTES};

/// Space for a name in whole words, and for a terminating zero.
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
    ///
    /// @relation(MEM-7, DATA-14, scope=function)
    #[inline(never)]
    pub fn new(text: &[u8]) -> Self {
        let mut name = Self::EMPTY;
        name.append(text);
        if name.cut { Self::shortened(text) } else { name }
    }

    #[cold]
    #[inline(never)]
    fn shortened(text: &[u8]) -> Self {
        let mut name = Self::EMPTY.cut_if(true);
        shorten(text, |piece| name.append(piece));
        name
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
    ///
    /// @relation(MEM-6, DATA-12, scope=function)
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
            Some(space) if end <= NAME_BYTES => {
                space.copy_from_slice(piece);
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
        hash_of_name(self.bytes(), self.cut, seed, drop)
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.cut == other.cut && self.bytes() == other.bytes()
    }
}
