//! Which launches are timed. All are counted.

use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};
use rangekeeper_core::limits::{KERNEL_PATTERNS, ROWS_OF_EITHER};
use rangekeeper_core::memory::{Table, slots_for};
use rangekeeper_core::model::{Name, RangeId};
use rangekeeper_core::rules::pattern;
use rangekeeper_core::rules::symbol::identifiers;

/// As rangekeeper_cuda.h describes it.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    pub kernels: &'a [u8],
    pub skip: u64,
    pub at_most: u64,
    pub one_in: u64,
    pub wait_for_start: bool,
}

/// A launch that meets a change of selection may see part of the old and part of the new.
pub struct Selection {
    is_stopped: AtomicBool,
    /// Whether any of the fields below leaves a launch out.
    is_partial: AtomicBool,
    /// An id in `patterns`, or 0 for all kernels.
    pattern: AtomicU16,
    skip: AtomicU64,
    at_most: AtomicU64,
    one_in: AtomicU64,
    matched: AtomicU64,
    chosen: AtomicU64,
    patterns: Table<Name, KERNEL_PATTERNS, { slots_for(KERNEL_PATTERNS) }>,
    /// For each row, the pattern that it was last held against, and in the lowest bit the verdict.
    verdicts: [AtomicU32; ROWS_OF_EITHER],
    /// Each kernel counts for itself: one count for all would fall in step with a periodic program,
    /// and time the same kernel each time.
    turns: [AtomicU64; ROWS_OF_EITHER],
}

impl Selection {
    #[allow(clippy::new_without_default, reason = "it is built in constants only")]
    pub const fn new() -> Self {
        Self {
            is_stopped: AtomicBool::new(false),
            is_partial: AtomicBool::new(false),
            pattern: AtomicU16::new(0),
            skip: AtomicU64::new(0),
            at_most: AtomicU64::new(0),
            one_in: AtomicU64::new(0),
            matched: AtomicU64::new(0),
            chosen: AtomicU64::new(0),
            patterns: Table::new(),
            verdicts: [const { AtomicU32::new(0) }; _],
            turns: [const { AtomicU64::new(0) }; _],
        }
    }

    /// Starts counting anew. `false` says that too many distinct patterns have been set.
    pub fn choose(&self, choice: &Choice<'_>) -> bool {
        let name = Name::new(choice.kernels);
        let pattern = match choice.kernels {
            [] => Some(0),
            _ => self.patterns.add(name.hash(0), &name).map(|added| added.id.get()),
        };
        let Some(pattern) = pattern else { return false };
        self.pattern.store(pattern, Relaxed);
        self.skip.store(choice.skip, Relaxed);
        self.at_most.store(choice.at_most, Relaxed);
        self.one_in.store(choice.one_in, Relaxed);
        self.turns
            .iter()
            .chain([&self.matched, &self.chosen])
            .for_each(|count| count.store(0, Relaxed));
        let is_partial =
            pattern != 0 || choice.skip != 0 || choice.at_most != 0 || choice.one_in > 1;
        self.is_partial.store(is_partial, Relaxed);
        self.set_stopped(choice.wait_for_start);
        true
    }

    pub fn set_stopped(&self, is_stopped: bool) {
        self.is_stopped.store(is_stopped, Relaxed);
    }

    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// Whether to time this launch of a kernel.
    #[inline(always)]
    pub fn takes<'a>(&self, row: RangeId, name: impl FnOnce() -> &'a [u8]) -> bool {
        !self.is_partial.load(Relaxed) || (self.matches(row, name) && self.is_its_turn(row))
    }

    #[inline(never)]
    fn matches<'a>(&self, row: RangeId, name: impl FnOnce() -> &'a [u8]) -> bool {
        let id = self.pattern.load(Relaxed);
        let (Some(list), Some(verdict)) =
            (self.patterns.get(id.into()), self.verdicts.get(row.index()))
        else {
            return true;
        };
        let known = verdict.load(Relaxed);
        if known >> 1 == u32::from(id) {
            return known & 1 == 1;
        }
        let matches = names_kernel(list.bytes(), name());
        verdict.store(u32::from(id) << 1 | u32::from(matches), Relaxed);
        matches
    }

    #[inline(never)]
    fn is_its_turn(&self, row: RangeId) -> bool {
        let (at_most, one_in) = (self.at_most.load(Relaxed), self.one_in.load(Relaxed));
        let turn = || self.turns.get(row.index()).map_or(0, |turn| turn.fetch_add(1, Relaxed));
        self.matched.fetch_add(1, Relaxed) >= self.skip.load(Relaxed)
            && turn().checked_rem(one_in).unwrap_or(0) == 0
            && (at_most == 0 || self.chosen.fetch_add(1, Relaxed) < at_most)
    }
}

/// Whether one of the comma-separated patterns matches the symbol, or else whether its parts between
/// colons match identifiers in the symbol, in their order.
pub fn names_kernel(patterns: &[u8], symbol: &[u8]) -> bool {
    patterns.split(|byte| *byte == b',').map(<[u8]>::trim_ascii).any(|wanted| {
        let mut identifiers = identifiers(symbol);
        let mut parts =
            wanted.split(|byte| *byte == b':').filter(|part| !part.is_empty()).peekable();
        pattern::matches(wanted, symbol)
            || (parts.peek().is_some()
                && parts.all(|part| identifiers.any(|it| pattern::matches(part, it))))
    })
}
