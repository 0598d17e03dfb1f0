//! What is known of the counters whose names are gone. A counter has no handle that could carry a hash.
//!
//! Only rules that come after a loss ask about it, and no other data hangs on these words. So they are Relaxed.

use crate::bound::at_most;
use crate::limits::{HAS_RULES, RULES};
use crate::model::{Name, two_bits};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU32, AtomicUsize};

pub(super) struct LostCounters {
    /// Two bits for each name. Another name seems to be among them, rarely.
    names: [AtomicU32; RULES / 2],
    /// The id of the first rule that came after a loss, or 0.
    first_later_rule: AtomicUsize,
}

impl LostCounters {
    pub const fn new() -> Self {
        Self { names: [const { AtomicU32::new(0) }; _], first_later_rule: AtomicUsize::new(0) }
    }

    fn place(&self, name: &Name) -> Option<(&AtomicU32, u32)> {
        let hash = name.hash(0);
        let word = self.names.get((hash as usize).checked_rem(self.names.len())?)?;
        Some((word, two_bits(hash)))
    }

    /// `None` may be any name.
    ///
    /// @relation(DET-10, scope=function)
    pub fn add(&self, name: Option<&Name>) {
        match name.and_then(|name| self.place(name)) {
            Some((word, bits)) => _ = word.fetch_or(bits, Relaxed),
            None => at_most!(RULES / 2, &self.names).for_each(|word| word.store(u32::MAX, Relaxed)),
        }
    }

    /// @relation(DET-10, scope=function)
    pub fn may_have(&self, name: &Name) -> bool {
        self.place(name).is_none_or(|(word, bits)| word.load(Relaxed) & bits == bits)
    }

    /// A name was lost while there were so many rules.
    pub fn note_loss(&self, rules: usize) {
        if HAS_RULES {
            _ = self.first_later_rule.compare_exchange(0, rules.wrapping_add(1), Relaxed, Relaxed);
        }
    }

    pub fn came_before(&self, rule: usize) -> bool {
        (1..=rule).contains(&self.first_later_rule.load(Relaxed))
    }
}
