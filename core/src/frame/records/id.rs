//! The id that an instance had in its name.
//!
//! @relation(DATA-30, scope=file)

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
    /// It had more digits or separators than there is room for.
    pub const IS_CUT: u32 = 1 << 9;
    /// From here on, five bits for each separator say how many digits come before it.
    pub const FIRST_SEPARATOR: u32 = 10;
}

impl Id {
    pub const NONE: Self = Self([0; _]);
    /// As many as a UUID has.
    const MOST_DIGITS: u32 = 32;

    /// `text` is a field of a name.
    #[inline(never)]
    pub fn new(text: &[u8]) -> Self {
        let mut id = Self::NONE;
        let Some((form, words)) = id.0.split_first_mut() else { return id };
        let (mut digits, mut separator) = (0_u32, id_form::FIRST_SEPARATOR);
        for byte in text {
            if digits == Self::MOST_DIGITS || (separator > 25 && *byte == b'-') {
                *form |= id_form::IS_CUT;
                break;
            }
            match char::from(*byte).to_digit(16) {
                Some(digit) => {
                    let word = words.get_mut(digits as usize / 8);
                    word.into_iter().for_each(|word| *word |= digit << ((digits % 8) << 2));
                    *form |= if byte.is_ascii_uppercase() { id_form::IS_UPPER_CASE } else { 0 };
                    digits = digits.wrapping_add(1);
                }
                None if byte.is_ascii_alphabetic() => (*form, digits) = (id_form::HAS_PREFIX, 0),
                None => {
                    *form |= if *byte == b'.' { id_form::HAS_POINT } else { 0 };
                    *form |= digits.wrapping_shl(separator);
                    separator = separator.wrapping_add(5);
                }
            }
        }
        *form |= digits;
        id
    }

    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.0.first().is_none_or(|form| *form == 0)
    }
}
