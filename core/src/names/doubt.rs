//! Names whose text is gone, because they were folded or found a table full. A budget that comes later cannot be
//! held against such a name, so where it may be for it, the status says so.
//!
//! @relation(DET-10, DET-15, scope=file)

use super::Names;
use crate::limits::{HAS_RULES, RULES};
use crate::model::fields::ID;
use crate::model::{Name, RangeId, RowKey, Rule};
use crate::rules::Sort;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicU32, AtomicUsize};

/// The counters whose names are gone. A counter has no handle that could carry a hash.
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
        Some((word, 1 << (hash >> 59) | 1 << (hash >> 54 & 31)))
    }

    pub fn may_have(&self, name: &Name) -> bool {
        self.place(name).is_none_or(|(word, bits)| word.load(SeqCst) & bits == bits)
    }
}

impl Names {
    /// A counter has been folded or has no row, or a name that is not known has found a table full.
    #[inline(never)]
    pub fn note_lost(&self, counter: Option<&Name>) {
        let lost = &self.lost_counters;
        match counter.and_then(|name| lost.place(name)) {
            Some((word, bits)) => _ = word.fetch_or(bits, SeqCst),
            None => lost.names.iter().for_each(|word| word.store(u32::MAX, SeqCst)),
        }
        self.note_full();
    }

    pub(super) fn note_full(&self) {
        let first = &self.lost_counters.first_later_rule;
        if HAS_RULES && first.load(SeqCst) == 0 {
            first.store(self.rules.count().wrapping_add(1), SeqCst);
        }
    }

    /// Whether a rule for this name may be for a counter that is lost.
    pub(crate) fn may_be_lost_counter(&self, name: &[u8]) -> bool {
        self.lost_counters.may_have(&Name::new(name))
    }

    /// For a counter or GPU work whose name is gone, and which has this row now.
    pub(super) fn is_row_in_doubt(&self, row: RangeId, is_gpu: bool) -> bool {
        let last = self.rules.last(if is_gpu { Sort::Gpu } else { Sort::LostCounters });
        let ruling = self.rules.of_row(row);
        (1..=last).contains(&self.lost_counters.first_later_rule.load(SeqCst))
            && ![ruling.times(), ruling.values()].map(usize::from).contains(&last)
    }

    /// For a string of which `folded` is left, or nothing, and which has this row. `was_asked` says whether
    /// its whole text has been held against a rule.
    #[inline(never)]
    pub(super) fn is_string_in_doubt(
        &self,
        (key, row): (RowKey, RangeId),
        folded: Option<&[u8]>,
        was_asked: &dyn Fn(&Rule) -> bool,
    ) -> bool {
        let ruling = self.rules.of_row(row);
        self.rules.budgets().filter(|rule| !was_asked(rule) && self.is_for(rule, key)).any(|rule| {
            let text = self.string(rule.name.into()).map_or(&[][..], |text| text.bytes());
            let has_id = text.contains(&ID);
            if [ruling.times(), ruling.values()].contains(&rule.id) {
                // Its row stands for several names, which each have a period of their own.
                return rule.is_pattern && !has_id && rule.budget.limits_starts();
            }
            match folded {
                _ if ruling.has_budget() || !(rule.is_pattern || has_id) => false,
                Some(folded) => {
                    agree(text.iter(), folded.iter())
                        && agree(text.iter().rev(), folded.iter().rev())
                }
                None => true,
            }
        })
    }
}

/// Whether a rule's text and a folded name are the same, up to the first wildcard or id in either.
fn agree<'a>(rule: impl Iterator<Item = &'a u8>, folded: impl Iterator<Item = &'a u8>) -> bool {
    let is_literal = |(ours, its): &(&u8, &u8)| ![b'*', b'?', ID].contains(ours) && **its != ID;
    rule.zip(folded).take_while(is_literal).all(|(ours, its)| ours == its)
}
