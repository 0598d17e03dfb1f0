//! All configured patterns, laid side by side in words, with a table of the bits that each byte passes.
//! A recording thread holds a new name against them all in one pass for each word.

use super::pattern::{LONGEST_PATTERN, Wildcards, passes};
use crate::bound::{at_most, only_for, turns, way};
use crate::limits::{PATTERN_WORDS, RULES, rolled};
use crate::memory::{Bits, words_up_to};
use crate::model::fields::{Choice, Fields};
use crate::sync::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU16};

/// Some of the rules in force.
pub type RuleIds = Bits<{ words_up_to(RULES) }>;

pub(crate) struct Automaton {
    words: [Word; PATTERN_WORDS],
    /// For each rule that is a pattern, the word and the bit that end it.
    ends: [[AtomicU8; 2]; RULES],
}

struct Word {
    firsts: AtomicU64,
    ends: AtomicU64,
    /// Its [`Wildcards`].
    stars: AtomicU64,
    after_any: AtomicU64,
    /// For each byte, the bits that it lets move on.
    passes: [AtomicU64; 256],
    /// For each bit in `ends`, its rule.
    rules: [AtomicU16; 64],
}

/// Where the next pattern goes.
#[derive(Clone, Copy, Default)]
pub struct Position {
    word: usize,
    bit: usize,
}

impl Position {
    /// Takes the bits of a pattern, and returns the first. `None` if there is no space.
    pub fn take(&mut self, pattern: &[u8]) -> Option<Self> {
        let bits = Some(pattern.len()).filter(|length| *length <= LONGEST_PATTERN)?.wrapping_add(1);
        let fits = self.bit.wrapping_add(bits) <= 64;
        let first = if fits { *self } else { Self { word: self.word.wrapping_add(1), bit: 0 } };
        *self = Self { bit: first.bit.wrapping_add(bits), ..first };
        (first.word < PATTERN_WORDS).then_some(first)
    }
}

impl Automaton {
    pub const fn new() -> Self {
        Self {
            ends: [const { [const { AtomicU8::new(0) }; _] }; _],
            words: [const {
                Word {
                    firsts: AtomicU64::new(0),
                    ends: AtomicU64::new(0),
                    stars: AtomicU64::new(0),
                    after_any: AtomicU64::new(0),
                    passes: [const { AtomicU64::new(0) }; _],
                    rules: [const { AtomicU16::new(0) }; _],
                }
            }; _],
        }
    }

    /// Until its last store, the pattern matches nothing.
    ///
    /// @relation(DET-14, scope=function)
    pub fn add(&self, at: Position, pattern: &[u8], rule: u16) {
        let Some(word) = self.words.get(at.word) else { return };
        let set = |bits: &AtomicU64, bit: u64| _ = bits.fetch_or(bit, Relaxed);
        let first = 1_u64.wrapping_shl(at.bit as u32);
        let (mut bit, Wildcards { stars, after_any }) = (first, Wildcards::of(pattern));
        for &wanted in at_most!(LONGEST_PATTERN, pattern) {
            for (byte, bits) in at_most!(256, word.passes.iter().enumerate().take(rolled(256))) {
                if passes(wanted, byte as u8) {
                    set(bits, bit);
                }
            }
            bit <<= 1;
        }
        set(&word.stars, stars.wrapping_shl(at.bit as u32));
        set(&word.after_any, after_any.wrapping_shl(at.bit as u32));
        if let Some(place) = word.rules.get(bit.trailing_zeros() as usize) {
            place.store(rule, Relaxed);
        }
        if let Some([its_word, its_bit]) = self.ends.get(usize::from(rule).wrapping_sub(1)) {
            its_word.store(at.word as u8, Relaxed);
            its_bit.store(bit.trailing_zeros() as u8, Relaxed);
        }
        set(&word.firsts, first);
        set(&word.ends, bit);
    }

    /// The rules whose patterns cover all of `name`. It leaves out those that cover `folded` too, whatever ids
    /// that stands for.
    ///
    /// @relation(TIME-2, DET-14, scope=function)
    #[inline(never)]
    pub fn matches(&self, name: &[u8], folded: Option<&[u8]>) -> RuleIds {
        self.rules_of(|word| {
            let ends = word.run(name);
            folded.filter(|_| ends != 0).map_or(ends, |folded| ends & !word.run(folded))
        })
    }

    /// The rules whose patterns cover the name, with any of its fields taken as ids.
    ///
    /// @relation(TIME-2, DET-19, scope=function)
    #[inline(always)]
    pub fn matches_with_ids(&self, fields: &Fields<'_>) -> RuleIds {
        self.rules_of(|word| word.run_with_ids(fields, Choice::ALL))
    }

    /// Whether one rule's pattern does so with any of these fields.
    ///
    /// @relation(TIME-2, DET-19, scope=function)
    #[inline(always)]
    pub fn has_match(&self, rule: u16, fields: &Fields<'_>, ids: Choice) -> bool {
        self.ends.get(usize::from(rule).wrapping_sub(1)).is_some_and(|[word, bit]| {
            let word = self.words.get(usize::from(word.load(Relaxed)));
            let ends = word.map_or(0, |it| it.run_with_ids(fields, ids));
            ends.wrapping_shr(bit.load(Relaxed).into()) & 1 == 1
        })
    }

    /// `run` gives the bits of a word whose patterns have matched.
    #[inline(always)]
    fn rules_of(&self, run: impl Fn(&Word) -> u64) -> RuleIds {
        let (mut found, turns) = (RuleIds::EMPTY, turns!(RULES));
        for word in
            at_most!(PATTERN_WORDS, &self.words).take_while(|word| word.ends.load(Relaxed) != 0)
        {
            only_for::<{ way::PATTERNS }>();
            let mut ends = run(word);
            while let Some(rule) = word.rules.get(ends.trailing_zeros() as usize) {
                turns.take();
                ends &= ends.wrapping_sub(1);
                found.insert(rule.load(Relaxed).into());
            }
        }
        found
    }
}

/// Each returns the bits that end a pattern which has matched.
impl Word {
    #[inline(never)]
    fn run(&self, name: &[u8]) -> u64 {
        self.take(name, core::iter::empty())
    }

    #[inline(never)]
    fn run_with_ids(&self, fields: &Fields<'_>, ids: Choice) -> u64 {
        self.take(fields.name(), fields.places(ids))
    }

    #[inline(always)]
    fn take(&self, name: &[u8], ids: impl Iterator<Item = core::ops::Range<usize>>) -> u64 {
        let (stars, after_any) = (self.stars.load(Relaxed), self.after_any.load(Relaxed));
        let passed = |byte| self.passes.get(usize::from(byte)).map_or(0, |bits| bits.load(Relaxed));
        Wildcards { stars, after_any }.run(self.firsts.load(Relaxed), name, ids, passed)
            & self.ends.load(Relaxed)
    }
}
