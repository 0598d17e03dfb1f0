//! What is kept of a name that is too long: `head~letters~digits~tail`.
//!
//! The letters are a hash of the words that are left out, so that such names stay apart. The digits are a
//! hash of the numbers there too, and fold like an id if they are one. The head and the tail are measured in
//! bytes that can be no part of an id, so that they end at the same word however long an id in them is.

use super::hash_of;
use crate::bound::{at_most, up_to};
use crate::limits::{HASHED_NAME_BYTES, NAME_BYTES};

pub(crate) const SEPARATOR: u8 = b'~';
const HASH_LENGTH: usize = if NAME_BYTES < 64 { 4 } else { 10 };
const TAIL_BYTES: usize = NAME_BYTES * 5 / 32;
const HEAD_BYTES: usize = NAME_BYTES - TAIL_BYTES - 2 * HASH_LENGTH - 3;

/// Gives `append` the pieces of the short form.
///
/// @relation(DATA-14, scope=function)
#[inline(always)]
pub(super) fn shorten(text: &[u8], mut append: impl FnMut(&[u8])) {
    let text = text.get(..HASHED_NAME_BYTES).unwrap_or(text);
    let front = text.get(..HEAD_BYTES).unwrap_or_default();
    let head = if has_digit(front) {
        reach(at_most!(HEAD_BYTES, front), HEAD_BYTES * 9 / 16)
    } else {
        HEAD_BYTES
    };
    let back = text.iter().rev().take(TAIL_BYTES.saturating_sub(3));
    let tail = reach(at_most!(TAIL_BYTES, back), TAIL_BYTES / 3);
    let (rest, tail) = split(text, text.len().saturating_sub(tail));
    let (head, left_out) = split(rest, head);
    let all = || at_most!(HASHED_NAME_BYTES, left_out);
    let words = hash_of(all().filter(|byte| !byte.is_ascii_hexdigit()));
    append(head);
    let hashes = [(words, b'g', 20), (hash_of(all()), b'0', 10)];
    for (hash, zero, base) in up_to!(2).filter_map(|it| hashes.get(it)) {
        append(&[SEPARATOR]);
        up_to!(HASH_LENGTH).fold(*hash, |left, _| {
            append(&[zero.wrapping_add(left.checked_rem(*base).unwrap_or(0) as u8)]);
            left.checked_div(*base).unwrap_or(0)
        });
    }
    append(&[SEPARATOR]);
    append(tail);
}

/// How many of the bytes it takes to have so many that are no part of an id.
#[inline(always)]
fn reach<'a>(mut bytes: impl Iterator<Item = &'a u8>, mut wanted: usize) -> usize {
    let mut taken = 0_usize;
    while wanted != 0
        && let Some(byte) = bytes.next()
    {
        wanted = wanted.wrapping_sub((!byte.is_ascii_hexdigit() && *byte != b'-').into());
        taken = taken.wrapping_add(1);
    }
    taken
}

/// At `at`, or at the beginning of the character there.
fn split(text: &[u8], at: usize) -> (&[u8], &[u8]) {
    text.split_at_checked(cut_length(text, at)).unwrap_or_default()
}

/// How much of `text` fits into `space` bytes without splitting a UTF-8 character.
#[inline(never)]
pub(crate) fn cut_length(text: &[u8], space: usize) -> usize {
    let mut length = text.len().min(space);
    for _ in at_most!(3, 0..3) {
        if text.get(length).is_some_and(|byte| byte & 0xC0 == 0x80) {
            length = length.saturating_sub(1);
        }
    }
    length
}

/// It looks at no more than a name has space for.
pub fn has_digit(text: &[u8]) -> bool {
    at_most!(NAME_BYTES, text.get(..NAME_BYTES).unwrap_or(text)).any(u8::is_ascii_digit)
}
