//! The id that an instance had in its name.

use crate::bound::at_most;
use crate::limits::ID_WORDS;
use postcard::experimental::max_size::MaxSize;
use serde::{Deserialize, Serialize};

/// A word with its form, and then its digits at four bits each, from the lowest bits up. All zeros is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Id(pub [u32; ID_WORDS]);

/// The bits of an id's first word.
pub mod id_form {
    /// How many digits it has.
    pub const DIGITS: u32 = 63;
    pub const IS_UPPER_CASE: u32 = 1 << 6;
    pub const HAS_PREFIX: u32 = 1 << 7;
    /// Its separators are points, and not hyphens.
    pub const HAS_POINT: u32 = 1 << 8;
    /// It had more digits or separators than there is space for.
    pub const IS_CUT: u32 = 1 << 9;
    /// From here on, five bits for each separator say how many digits come before it.
    pub const FIRST_SEPARATOR: u32 = 10;
    pub const IS_NEGATIVE: u32 = 1 << 30;
    /// Its digits are those of a time of day, or of a date and one. Only its point is a separator.
    pub const IS_TIME: u32 = 1 << 31;
}

impl Id {
    pub const NONE: Self = Self([0; _]);
    /// As many as a UUID has.
    const MOST_DIGITS: u32 = 32;

    /// `text` is a field of a name.
    ///
    /// @relation(DATA-30, scope=function)
    #[inline(never)]
    pub fn new(text: &[u8]) -> Self {
        let unsigned = text.split_first().filter(|(sign, _)| **sign == b'-').map(|(_, rest)| rest);
        let text = unsigned.unwrap_or(text);
        let is_time = text.get(2) == Some(&b':') || text.get(13) == Some(&b':');
        let unprefixed = text.get(2..).filter(|_| matches!(text.get(1), Some(b'x' | b'X')));
        let mut form = unprefixed.map_or(0, |_| id_form::HAS_PREFIX)
            | unsigned.map_or(0, |_| id_form::IS_NEGATIVE);
        let (mut digits, mut count, mut separator) = (0_u128, 0_u32, id_form::FIRST_SEPARATOR);
        // Besides its digits, it takes the five separators of a time, or five others.
        for byte in
            at_most!((Id::MOST_DIGITS as usize).saturating_add(11), unprefixed.unwrap_or(text))
        {
            if count == Self::MOST_DIGITS {
                form |= id_form::IS_CUT;
                break;
            } else if is_time && !byte.is_ascii_digit() && *byte != b'.' {
                form |= id_form::IS_TIME;
            } else if *byte >= b'0' {
                let is_letter = *byte > b'9';
                form |= if is_letter && *byte < b'a' { id_form::IS_UPPER_CASE } else { 0 };
                let digit = (byte & 15).wrapping_add(if is_letter { 9 } else { 0 });
                (digits, count) = (digits >> 4 | u128::from(digit) << 124, count.wrapping_add(1));
            } else if separator > 25 {
                form |= id_form::IS_CUT;
                break;
            } else {
                form |= if *byte == b'.' { id_form::HAS_POINT } else { 0 };
                form |= count.wrapping_shl(separator);
                separator = separator.wrapping_add(5);
            }
        }
        let digits = digits.wrapping_shr(Self::MOST_DIGITS.wrapping_sub(count) << 2);
        let word = |index: u32| digits.wrapping_shr(index << 5) as u32;
        let words = [form | count, word(0), word(1), word(2), word(3)];
        Self(core::array::from_fn(|index| words.get(index).copied().unwrap_or(0)))
    }

    /// Makes none into what `new` gives for the end of a text from `at` on, which is 32 bytes at most. It takes eight at
    /// a time. Says whether they are decimal digits alone, and the text has a whole word.
    ///
    /// @relation(DATA-30, scope=function)
    #[inline(always)]
    pub fn read_digits(&mut self, text: &[u8], at: usize) -> bool {
        const EACH: u64 = u64::MAX / 255;
        let (Some((form, words)), Some(last), Some(digits)) =
            (self.0.split_first_mut(), text.last_chunk(), text.get(at..))
        else {
            return false;
        };
        let ((whole, rest), mut strays) = (digits.as_chunks(), 0);
        let mut pack = |digits: u64| {
            strays |= digits | digits.wrapping_add(EACH * (0x80 - 10));
            // Each step joins neighbours.
            let pairs = digits.wrapping_mul(0x11) >> 4 & 0x00FF_00FF_00FF_00FF;
            let fours = pairs.wrapping_mul(0x101) >> 8 & 0x0000_FFFF_0000_FFFF;
            (fours.wrapping_mul(0x1_0001) >> 16) as u32
        };
        *form = digits.len() as u32;
        if let Some(place) = words.get_mut(whole.len() % 4).filter(|_| !rest.is_empty()) {
            // The last word ends with them, and the shift drops what comes before.
            let before = (rest.len().wrapping_neg() as u32) << 3;
            *place = pack((u64::from_le_bytes(*last) ^ (EACH * 0x30)).wrapping_shr(before));
        }
        for (index, word) in at_most!(4, whole.iter().enumerate()) {
            let packed = pack(u64::from_le_bytes(*word) ^ (EACH * 0x30));
            words.get_mut(index % 4).into_iter().for_each(|place| *place = packed);
        }
        strays & (EACH * 0x80) == 0
    }

    /// Its digits as one number, and what that is to be divided by for the digits after its point. `None` unless
    /// it is a plain decimal number, or a hexadecimal one with `0x`, that fits.
    ///
    /// @relation(DET-27, scope=function)
    #[inline(never)]
    pub fn to_number(self) -> Option<(u64, u64)> {
        let (&form, words) = self.0.split_first()?;
        let base = if form & id_form::HAS_PREFIX == 0 { 10 } else { 16 };
        let (digits, point) = (form & id_form::DIGITS, form >> id_form::FIRST_SEPARATOR);
        let is_plain = point == 0 || (point < digits && form & id_form::HAS_POINT != 0);
        if !(1..=Self::MOST_DIGITS).contains(&digits) || !is_plain || form & id_form::IS_CUT != 0 {
            return None;
        }
        at_most!(Id::MOST_DIGITS as usize, 0..digits).try_fold(
            (0_u64, 1_u64),
            |(number, divisor), place| {
                let digit = u64::from(words.get(place as usize / 8)? >> ((place % 8) << 2) & 15);
                let number =
                    number.checked_mul(base)?.checked_add(digit).filter(|_| digit < base)?;
                let is_whole = point == 0 || place < point;
                Some((number, if is_whole { divisor } else { divisor.checked_mul(base)? }))
            },
        )
    }

    /// Its form, and its digits in two words.
    #[inline(always)]
    pub fn to_pairs(self) -> [u64; 3] {
        let word = |index: usize| u64::from(self.0.get(index).copied().unwrap_or(0));
        [word(0), word(1) | word(2) << 32, word(3) | word(4) << 32]
    }

    #[inline(always)]
    pub fn of_pairs([form, first, second]: [u64; 3]) -> Self {
        let words = [form, first, first >> 32, second, second >> 32];
        Self(core::array::from_fn(|index| words.get(index).map_or(0, |word| *word as u32)))
    }

    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.0.first().is_none_or(|form| *form == 0)
    }
}
