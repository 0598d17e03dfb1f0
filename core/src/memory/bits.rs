//! A set of small numbers.

use crate::model::RangeId;
use crate::sync::places::first_set;

pub(crate) type RowSet = Bits<{ RangeId::COUNT.div_ceil(64) }>;

/// The words of a set that holds the numbers up to `last`.
pub(crate) const fn words_up_to(last: usize) -> usize {
    (last / 64).wrapping_add(1)
}

/// Holds the numbers below 64 times `WORDS`.
#[derive(Clone)]
pub struct Bits<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Bits<WORDS> {
    pub const EMPTY: Self = Self([0; WORDS]);

    /// Whether the number is new to the set.
    pub fn insert(&mut self, number: usize) -> bool {
        self.0.get_mut(number / 64).is_some_and(|word| {
            let before = *word;
            *word |= 1 << (number % 64);
            *word != before
        })
    }

    pub fn remove(&mut self, number: usize) {
        if let Some(word) = self.0.get_mut(number / 64) {
            *word &= !(1 << (number % 64));
        }
    }

    pub fn contains(&self, number: usize) -> bool {
        self.0.get(number / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        core::iter::successors(self.next(0), |member| self.next(member.wrapping_add(1)))
    }

    /// The least member that is `from` or more.
    #[inline(never)]
    pub fn next(&self, from: usize) -> Option<usize> {
        first_set::<WORDS>(from, |index| self.0.get(index).copied())
    }
}
