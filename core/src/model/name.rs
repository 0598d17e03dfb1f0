//! A name, copied out of the application's memory.

use super::hash_of_name;
use super::shorten::shorten;
use crate::bound::{Turns, at_most, here, only_for, up_to, way, within};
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
        if text.len() > NAME_BYTES { Self::shortened(text) } else { Self::whole(text) }
    }

    /// For a text that is known to fit. One that does not gives an empty name, which is cut.
    #[inline(never)]
    pub fn whole(text: &[u8]) -> Self {
        let mut name = Self::EMPTY;
        name.append(text);
        name
    }

    #[cold]
    #[inline(never)]
    fn shortened(text: &[u8]) -> Self {
        only_for::<{ way::NEW_NAME }>();
        let mut name = Self::EMPTY.cut_if(true);
        shorten(text, |piece| name.append(piece));
        name
    }

    /// The texts of two names with a separator between, shortened like any other.
    #[inline(never)]
    pub fn joined(first: &[u8], separator: u8, second: &[u8]) -> Self {
        let mut text = heapless::Vec::<u8, { 2 * NAME_BYTES + 1 }>::new();
        let fits = at_most!(3, [first, &[separator], second])
            .all(|it| within!(2 * NAME_BYTES, text.extend_from_slice(it).is_ok()));
        let name = Self::new(&text);
        name.cut_if(name.cut || !fits)
    }

    /// `prefix`, and then `number` in decimal.
    #[inline(never)]
    pub fn numbered(prefix: &[u8], number: u32) -> Self {
        let (mut name, mut unit) = (Self::whole(prefix), 1_000_000_000);
        for _ in up_to!(10) {
            if number >= unit || unit == 1 {
                name.push(b'0' | (number.checked_div(unit).unwrap_or(0) % 10) as u8);
            }
            unit /= 10;
        }
        name
    }

    /// Encodes as UTF-8, and takes characters only for as long as they tell names apart.
    ///
    /// @relation(MEM-6, DATA-12, scope=function)
    #[inline(always)]
    pub fn of_characters(mut characters: impl Iterator<Item = char>) -> Self {
        let mut text = Encoded::new();
        if encode(&mut characters, &mut text, NAME_BYTES + 1, &Turns::allow::<{ NAME_BYTES + 4 }>())
        {
            only_for::<{ way::NEW_NAME }>();
            encode(
                &mut characters,
                &mut text,
                HASHED_NAME_BYTES,
                &Turns::allow::<{ HASHED_NAME_BYTES - NAME_BYTES + 2 }>(),
            );
        }
        Self::new(&text)
    }

    /// Appends the byte, or else marks the name as cut.
    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        match self
            .bytes
            .get_mut(usize::from(self.length))
            .filter(|_| usize::from(self.length) < NAME_BYTES)
        {
            Some(place) => (*place, self.length) = (byte, self.length.wrapping_add(1)),
            None => self.cut = true,
        }
    }

    /// Appends all of `piece`, or else marks the name as cut.
    #[inline]
    pub fn append(&mut self, piece: &[u8]) {
        let start = usize::from(self.length);
        let end = start.saturating_add(piece.len());
        match self.bytes.get_mut(start..end) {
            Some(space) if end <= NAME_BYTES => {
                within!(NAME_BYTES, space.copy_from_slice(piece));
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

    /// What follows the last `/` of a path.
    #[inline(never)]
    pub fn file_name(&self) -> &[u8] {
        let slash =
            at_most!(NAME_BYTES, self.bytes().iter().enumerate().rev()).find(|it| *it.1 == b'/');
        self.bytes().get(slash.map_or(0, |(at, _)| at.wrapping_add(1))..).unwrap_or_default()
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
        self.cut == other.cut && is_same_name(self.bytes(), other.bytes())
    }
}

/// For two texts of which one is no longer than a name.
#[inline(always)]
pub fn is_same_name(one: &[u8], other: &[u8]) -> bool {
    within!(NAME_BYTES, one == other)
}

/// Up to three bytes of a last character lie past what tells names apart.
type Encoded = heapless::Vec<u8, { HASHED_NAME_BYTES + 3 }>;
const CHARACTERS: u32 = here!();

/// Says whether the text has come to so many bytes before the characters have ended.
///
/// @relation(MEM-6, scope=function)
#[inline(never)]
fn encode(
    characters: &mut impl Iterator<Item = char>,
    text: &mut Encoded,
    bytes: usize,
    turns: &Turns<CHARACTERS>,
) -> bool {
    while text.len() < bytes {
        turns.take();
        let Some(character) = characters.next() else { return false };
        let code = u32::from(character);
        let (lead, more) = match code {
            ..0x80 => (0, 0),
            0x80..0x800 => (0xC0, 1),
            0x800..0x1_0000 => (0xE0, 2),
            _ => (0xF0, 3),
        };
        let bits = |later: u32| code.wrapping_shr(later.wrapping_mul(6)) as u8;
        let _ = text.push(lead | bits(more));
        // Each of these bytes is a turn of its own.
        for later in turns.of((0..more).rev()) {
            let _ = text.push(0x80 | bits(later) & 0x3F);
        }
    }
    true
}
