//! Holds a name against all configured patterns at once, in a time that is linear in its length. A
//! recording thread does this for a new name, where backtracking would have no useful bound.
//!
//! Each byte of a pattern is a bit, which is set while the name so far matches the pattern up to it.
//!
//! @relation(TIME-2, DET-14, scope=file)

use super::fields::ID;
use crate::limits::PATTERN_WORDS;
use crate::sync::AtomicU64;
use core::sync::atomic::{AtomicU16, Ordering::Relaxed};

/// A pattern and the bit that ends it lie in one word.
pub const LONGEST_PATTERN: usize = 63;

pub(super) struct Automaton([Word; PATTERN_WORDS]);

struct Word {
    firsts: AtomicU64,
    ends: AtomicU64,
    stars: AtomicU64,
    /// The bits that follow a `?`, which stay set through the rest of a character.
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
    /// Takes the bits of a pattern, and returns the first. `None` if there is no room.
    pub fn take(&mut self, pattern: &[u8]) -> Option<Self> {
        let bits = Some(pattern.len()).filter(|length| *length <= LONGEST_PATTERN)?.wrapping_add(1);
        let fits = self.bit.wrapping_add(bits) <= 64;
        let first = if fits { *self } else { Self { word: self.word.wrapping_add(1), bit: 0 } };
        *self = Self { bit: first.bit.wrapping_add(bits), ..first };
        (first.word < PATTERN_WORDS).then_some(first)
    }
}

fn continues_a_character(byte: u8) -> bool {
    byte & 0xC0 == 0x80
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
    pub fn add(&self, at: Position, pattern: &[u8], rule: u16) {
        let Some(word) = self.0.get(at.word) else { return };
        let set = |bits: &AtomicU64, bit: u64| _ = bits.fetch_or(bit, Relaxed);
        let first = 1_u64.wrapping_shl(at.bit as u32);
        let (mut bit, mut previous) = (first, 0);
        for &wanted in pattern {
            match wanted {
                b'*' if previous == b'*' => continue,
                b'*' => set(&word.stars, bit),
                b'?' => {
                    let beginnings = (0..=u8::MAX)
                        .zip(&word.passes)
                        .filter(|(byte, _)| !continues_a_character(*byte));
                    beginnings.for_each(|(_, passes)| set(passes, bit));
                    set(&word.after_any, bit << 1);
                }
                _ => _ = word.passes.get(usize::from(wanted)).inspect(|passes| set(passes, bit)),
            }
            (bit, previous) = (bit << 1, wanted);
        }
        word.rules.get(bit.trailing_zeros() as usize).inspect(|place| place.store(rule, Relaxed));
        set(&word.firsts, first);
        set(&word.ends, bit);
    }

    /// The rules whose patterns cover all of `name`, in the order in which they were added. It leaves
    /// out those that cover `folded` too, whatever ids that stands for.
    pub fn matches(&self, name: &[u8], folded: Option<&[u8]>) -> impl Iterator<Item = u16> {
        self.0.iter().take_while(|word| word.ends.load(Relaxed) != 0).flat_map(move |word| {
            let mut ends = word.run(name, false);
            if let Some(folded) = folded.filter(|_| ends != 0) {
                ends &= !word.run(folded, true);
            }
            core::iter::from_fn(move || {
                let rule = word.rules.get(ends.trailing_zeros() as usize)?;
                ends &= ends.wrapping_sub(1);
                Some(rule.load(Relaxed))
            })
        })
    }
}

impl Word {
    /// A `?` does not stand for the `#` of a name that has ids.
    #[inline(never)]
    fn run(&self, name: &[u8], has_ids: bool) -> u64 {
        let (stars, after_any) = (self.stars.load(Relaxed), self.after_any.load(Relaxed));
        // A star may stand for nothing.
        let past_stars = |state: u64| state | (state & stars) << 1;
        let mut state = past_stars(self.firsts.load(Relaxed));
        let at_id = if has_ids { !(after_any >> 1) } else { u64::MAX };
        for &byte in name {
            let passes =
                self.passes.get(usize::from(byte)).map_or(0, |passes| passes.load(Relaxed));
            let passes = if byte == ID { passes & at_id } else { passes };
            let stays = if continues_a_character(byte) { stars | after_any } else { stars };
            state = past_stars((state & passes) << 1 | state & stays);
            if state == 0 {
                break;
            }
        }
        state & self.ends.load(Relaxed)
    }
}
