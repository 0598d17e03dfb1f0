//! The matcher of patterns: `*` stands for any text, and `?` for one character. An id may have
//! any length, so `?` does not stand for the `#` that is left of one.
//!
//! Each byte of a pattern is a bit of the state, which is set while the text so far matches the pattern
//! up to that byte. Nothing backtracks, so the time is linear in the text. [`matches`] runs one pattern,
//! and `automaton.rs` runs many at once, by the same steps.

use crate::bound::at_most;
use crate::limits::{KERNEL_NAME_BYTES, NAME_BYTES, rolled};
use crate::model::fields::{Choice, Fields, ID};
use core::ops::Range;

/// So many bytes of a pattern, and the bit that ends them, lie in one word.
pub const LONGEST_PATTERN: usize = 63;
const MOST_WORDS: usize = KERNEL_NAME_BYTES.div_ceil(LONGEST_PATTERN);

/// The bits of one word that may stay set when a byte is taken.
#[derive(Clone, Copy)]
pub(super) struct Wildcards {
    pub stars: u64,
    /// The bits that follow a `?`, which stay set through the rest of a character.
    pub after_any: u64,
}

fn continues_a_character(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// Whether `byte` of a text moves the state past `wanted` of a pattern.
pub(super) fn passes(wanted: u8, byte: u8) -> bool {
    if wanted == b'?' { !continues_a_character(byte) } else { wanted == byte && wanted != b'*' }
}

impl Wildcards {
    pub fn of(pattern: &[u8]) -> Self {
        let mut found = Self { stars: 0, after_any: 0 };
        for wanted in at_most!(LONGEST_PATTERN, pattern.iter().rev().take(rolled(LONGEST_PATTERN)))
        {
            found.stars = found.stars << 1 | u64::from(*wanted == b'*');
            found.after_any = (found.after_any | u64::from(*wanted == b'?')) << 1;
        }
        found
    }

    /// A star may stand for nothing. The sum carries a bit through a whole run of them.
    #[inline(always)]
    pub fn past_stars(self, state: u64) -> u64 {
        state | ((state & self.stars).wrapping_add(self.stars) ^ self.stars)
    }

    /// Takes one byte of the text, before `rest`. `passed` has the bits that [`passes`] lets move on.
    ///
    /// @relation(TIME-2, DET-14, scope=function)
    #[inline(always)]
    pub fn step(self, state: u64, passed: u64, byte: u8, rest: &[u8]) -> u64 {
        // No id comes before a digit or another id, so such a `#` is the name's own.
        let is_id = byte == ID && !matches!(rest, [b'0'..=b'9' | ID, ..]);
        let passed = if is_id { passed & !(self.after_any >> 1) } else { passed };
        let stays =
            if continues_a_character(byte) { self.stars | self.after_any } else { self.stars };
        self.past_stars((state & passed) << 1 | state & stays)
    }

    /// Takes a whole name, and returns the state after it. Each of `ids` may also be taken as one `#`. `passed` gives the
    /// bits that a byte lets move on.
    ///
    /// @relation(TIME-2, DET-14, DET-19, scope=function)
    #[inline(always)]
    pub fn run(
        self,
        firsts: u64,
        name: &[u8],
        mut ids: impl Iterator<Item = Range<usize>>,
        passed: impl Fn(u8) -> u64,
    ) -> u64 {
        let (mut state, mut id, mut past_id) = (self.past_stars(firsts), ids.next(), 0);
        for (at, &byte) in at_most!(NAME_BYTES, name.iter().enumerate()) {
            let next = at.wrapping_add(1);
            if id.as_ref().is_some_and(|id| id.start == at) {
                past_id = self.step(state, passed(ID), ID, &[]);
            }
            state = self.step(state, passed(byte), byte, name.get(next..).unwrap_or_default());
            if id.as_ref().is_some_and(|id| id.end == next) {
                (state, id) = (state | core::mem::take(&mut past_id), ids.next());
            }
            if (state, past_id) == (0, 0) {
                break;
            }
        }
        state
    }
}

/// Whether the pattern covers the name, with any of these fields taken as ids. One that no word holds covers none.
pub fn matches_with_ids(pattern: &[u8], fields: &Fields<'_>, ids: Choice) -> bool {
    let passed =
        |byte| pattern.iter().rev().fold(0, |bits, it| bits << 1 | u64::from(passes(*it, byte)));
    let state = Wildcards::of(pattern).run(1, fields.name(), fields.places(ids), passed);
    state.checked_shr(pattern.len() as u32).is_some_and(|end| end != 0)
}

/// Whether the pattern covers all of `text`. One that is longer than any name matches only itself.
pub fn matches(pattern: &[u8], mut text: &[u8]) -> bool {
    // The bit that ends a word is the first of the next.
    let (mut words, mut carry) = (heapless::Vec::<_, MOST_WORDS>::new(), 1);
    let end = |state: u64, part: &[u8]| state.wrapping_shr(part.len() as u32) & 1;
    for part in pattern.chunks(LONGEST_PATTERN) {
        let wildcards = Wildcards::of(part);
        let state = wildcards.past_stars(carry);
        carry = end(state, part);
        if words.push((wildcards, state)).is_err() {
            return pattern == text;
        }
    }
    while let Some(&byte) = text.split_off_first() {
        let mut alive = 0;
        carry = 0;
        for ((wildcards, state), part) in words.iter_mut().zip(pattern.chunks(LONGEST_PATTERN)) {
            let (mut passed, mut left) = (0, *state);
            while let Some(wanted) = part.get(left.trailing_zeros() as usize) {
                passed |= u64::from(passes(*wanted, byte)).wrapping_shl(left.trailing_zeros());
                left &= left.wrapping_sub(1);
            }
            *state = wildcards.step(*state, passed, byte, text) | wildcards.past_stars(carry);
            (carry, alive) = (end(*state, part), alive | *state);
        }
        if alive == 0 {
            return false;
        }
    }
    carry == 1
}
