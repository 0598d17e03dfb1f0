//! Numbered places that any thread can take, fill and send off, and that one reader frees again.
//!
//! **States.** A place is free, taken, or sent off.
//!
//! **Invariant.** A place has one owner: its taker until it is sent off, and then the reader. Each sees what
//! the one before wrote.
//!
//! **Callers.** Any thread takes and sends off. One thread at a time reads.

use crate::bound::{at_most, turns};
use crate::limits::rolled;
use crate::sync::{AtomicU64, Ordering};

/// Races for a free place that a thread may lose and still search all the words.
const LOST_RACES: usize = 16;

/// 64 places for each word. All zeros is a new one.
pub struct Places<const WORDS: usize> {
    taken: [AtomicU64; WORDS],
    sent: [AtomicU64; WORDS],
}

#[inline(always)]
fn bit(index: usize) -> u64 {
    1 << (index % 64)
}

/// The least number from `from` on whose bit is set. `word` reads one of so many words.
#[inline(always)]
pub(crate) fn first_set<const WORDS: usize>(
    from: usize,
    word: impl Fn(usize) -> Option<u64>,
) -> Option<usize> {
    let mut mask = u64::MAX << (from % 64);
    at_most!(WORDS, from / 64..WORDS).find_map(|index| {
        let bits = word(index)? & core::mem::replace(&mut mask, u64::MAX);
        (bits != 0).then(|| number_of(index, bits.trailing_zeros()))
    })
}

/// The number that a bit of the word with this index stands for.
#[inline(always)]
pub(crate) fn number_of(word: usize, bit: u32) -> usize {
    word.wrapping_mul(64) | bit as usize
}

/// As [`first_set`], in words that threads share.
#[inline(never)]
pub fn next_set<const WORDS: usize>(words: &[AtomicU64; WORDS], from: usize) -> Option<usize> {
    // Sync "place-sent": pairs with the Release in `send_off`.
    first_set::<WORDS>(from, |index| Some(words.get(index)?.load(Ordering::Acquire)))
}

impl<const WORDS: usize> Places<WORDS> {
    #[allow(clippy::new_without_default, reason = "it is built in constants only")]
    pub const fn new() -> Self {
        Self { taken: [const { AtomicU64::new(0) }; _], sent: [const { AtomicU64::new(0) }; _] }
    }

    /// The lowest free place in the first `words`, which is now the caller's.
    ///
    /// @relation(TIME-1, TIME-3, scope=function)
    #[inline(always)]
    pub fn take(&self, words: usize) -> Option<usize> {
        let (mut later, mut tries) = (self.taken.get(..words)?, words.wrapping_add(2 * LOST_RACES));
        // A full word takes one try, and a lost race two.
        let turns = turns!(WORDS).and::<{ 2 * LOST_RACES }>();
        loop {
            let (taken, rest) = later.split_first()?;
            let held = taken.load(Ordering::Relaxed);
            if held == u64::MAX {
                (later, tries) = (rest, tries.checked_sub(1)?);
                turns.take();
                continue;
            }
            let free = held.trailing_ones() as usize;
            // Sync "place-free": pairs with the Release in `free`.
            if taken.fetch_or(bit(free), Ordering::Acquire) & bit(free) == 0 {
                return Some(number_of(words.wrapping_sub(later.len()), free as u32));
            }
            tries = tries.checked_sub(2)?;
            turns.take_as::<2>();
        }
    }

    #[inline(always)]
    pub fn send_off(&self, index: usize) {
        if let Some(sent) = self.sent.get(index / 64) {
            // Sync "place-sent": pairs with the Acquire in `next_set`.
            sent.fetch_or(bit(index), Ordering::Release);
        }
    }

    /// The first place from `from` on that has been sent off.
    pub fn next_sent(&self, from: usize) -> Option<usize> {
        next_set(&self.sent, from)
    }

    /// For the place's owner.
    pub fn free(&self, index: usize) {
        if let Some((taken, sent)) = self.taken.get(index / 64).zip(self.sent.get(index / 64)) {
            sent.fetch_and(!bit(index), Ordering::Relaxed);
            // Sync "place-free": pairs with the Acquire in `take`.
            taken.fetch_and(!bit(index), Ordering::Release);
        }
    }

    /// Frees every place, whoever has it, and says how many were taken.
    pub fn clear(&self) -> u64 {
        at_most!(WORDS, self.sent.iter().take(rolled(WORDS)))
            .for_each(|word| word.store(0, Ordering::Relaxed));
        let taken = at_most!(WORDS, self.taken.iter().take(rolled(WORDS)))
            .map(|word| word.swap(0, Ordering::Relaxed).count_ones());
        taken.fold(0, |sum, count| sum.wrapping_add(count.into()))
    }
}
