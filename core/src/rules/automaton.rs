//! All configured patterns, laid side by side in words, with a table of the bits that each byte passes.
//! A recording thread holds a new name against them all in one pass for each word.

use super::pattern::{LONGEST_PATTERN, Wildcards, passes};
use crate::bound::{at_most, only_for, turns, way};
use crate::limits::{NAME_BYTES, PATTERN_WORDS, RULES, rolled};
use crate::memory::{Bits, words_up_to};
use crate::sync::AtomicU64;
use core::sync::atomic::AtomicU16;
use core::sync::atomic::Ordering::Relaxed;

/// Some of the rules in force.
pub type RuleIds = Bits<{ words_up_to(RULES) }>;

pub(super) struct Automaton([Word; PATTERN_WORDS]);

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
        Self(
            [const {
                Word {
                    firsts: AtomicU64::new(0),
                    ends: AtomicU64::new(0),
                    stars: AtomicU64::new(0),
                    after_any: AtomicU64::new(0),
                    passes: [const { AtomicU64::new(0) }; _],
                    rules: [const { AtomicU16::new(0) }; _],
                }
            }; _],
        )
    }

    /// Until its last store, the pattern matches nothing.
    ///
    /// @relation(DET-14, scope=function)
    pub fn add(&self, at: Position, pattern: &[u8], rule: u16) {
        let Some(word) = self.0.get(at.word) else { return };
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
        set(&word.firsts, first);
        set(&word.ends, bit);
    }

    /// The rules whose patterns cover all of `name`. It leaves out those that cover `folded` too, whatever ids
    /// that stands for.
    ///
    /// @relation(TIME-2, DET-14, scope=function)
    #[inline(always)]
    pub fn matches(&self, name: &[u8], folded: Option<&[u8]>) -> RuleIds {
        let (mut found, turns) = (RuleIds::EMPTY, turns!(RULES));
        for word in at_most!(PATTERN_WORDS, &self.0).take_while(|word| word.ends.load(Relaxed) != 0)
        {
            only_for::<{ way::PATTERNS }>();
            let mut ends = word.run(name);
            if let Some(folded) = folded.filter(|_| ends != 0) {
                ends &= !word.run(folded);
            }
            while let Some(rule) = word.rules.get(ends.trailing_zeros() as usize) {
                turns.take();
                ends &= ends.wrapping_sub(1);
                found.insert(rule.load(Relaxed).into());
            }
        }
        found
    }
}

impl Word {
    /// @relation(TIME-2, DET-14, scope=function)
    #[inline(never)]
    fn run(&self, mut name: &[u8]) -> u64 {
        let (stars, after_any) = (self.stars.load(Relaxed), self.after_any.load(Relaxed));
        let wildcards = Wildcards { stars, after_any };
        let mut state = wildcards.past_stars(self.firsts.load(Relaxed));
        let turns = turns!(NAME_BYTES);
        while let Some(&byte) = name.split_off_first() {
            turns.take();
            let passed = self.passes.get(usize::from(byte)).map_or(0, |bits| bits.load(Relaxed));
            state = wildcards.step(state, passed, byte, name);
            if state == 0 {
                break;
            }
        }
        state & self.ends.load(Relaxed)
    }
}
