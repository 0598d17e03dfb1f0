//! Names whose text is gone, because they were folded or found a table full. A budget that comes later cannot be
//! held against such a name, nor any against the middle of one that was cut. Where it may be for it, the status says so.

use super::Names;
use crate::bound::{only_for, turns, way};
use crate::limits::NAME_BYTES;
use crate::model::fields::ID;
use crate::model::{Name, RangeId, RowKey, Rule, SEPARATOR};
use crate::rules::{LONGEST_PATTERN, Ruling, Sort};

/// The bytes of a rule that are compared from its two ends. Only a pattern can be without a `#` to stop at.
const BOTH_ENDS: usize = NAME_BYTES + LONGEST_PATTERN;

impl Names {
    /// A counter has been folded or has no row, or a name that is not known has found a table full.
    ///
    /// @relation(DET-10, scope=function)
    #[inline(never)]
    pub fn note_lost(&self, counter: Option<&Name>) {
        self.lost_counters.add(counter);
        self.note_full();
    }

    pub(super) fn note_full(&self) {
        self.lost_counters.note_loss(self.rules.count());
    }

    /// Whether a rule for this name may be for a counter that is lost.
    pub(crate) fn may_be_lost_counter(&self, name: &[u8]) -> bool {
        self.lost_counters.may_have(&Name::whole(name))
    }

    /// For a counter or GPU work whose name is gone, and which has this row now.
    ///
    /// @relation(DET-10, scope=function)
    pub(super) fn is_row_in_doubt(&self, row: RangeId, is_gpu: bool) -> bool {
        let last = self.rules.last(if is_gpu { Sort::Gpu } else { Sort::LostCounters });
        self.lost_counters.came_before(last) && !self.rules.of_row(row).has(last as u16)
    }

    /// For a name that is cut, and has this row.
    ///
    /// @relation(DET-10, scope=function)
    pub(super) fn may_have_lost_its_budget(
        &self,
        (key, row): (RowKey, RangeId),
        name: &Name,
    ) -> bool {
        self.rules.last_inexact() != 0
            && row != RangeId::NONE
            && self.rules.of_row(row) == Ruling::NONE
            && self.is_string_in_doubt((key, row), Some(name.bytes()), |_| false)
    }

    /// For a string of which `folded` is left, or nothing, and which has this row. `was_asked` says whether
    /// its whole text has been held against a rule.
    ///
    /// @relation(DET-10, scope=function)
    #[inline(never)]
    pub(super) fn is_string_in_doubt(
        &self,
        (key, row): (RowKey, RangeId),
        folded: Option<&[u8]>,
        was_asked: impl Fn(&Rule) -> bool,
    ) -> bool {
        only_for::<{ way::PATTERNS }>();
        let ruling = self.rules.of_row(row);
        self.rules.budgets().filter(|rule| !was_asked(rule) && self.is_for(rule, key)).any(|rule| {
            let text = self.string(rule.name.into()).map_or(&[][..], |text| text.bytes());
            let has_id = self.rules.has_id(rule);
            if ruling.has(rule.id) {
                // Its row stands for several names, which each have a period of their own.
                return rule.is_pattern && !has_id && rule.budget.limits_starts();
            }
            match folded {
                _ if ruling.has_budget() || !(rule.is_pattern || has_id) => false,
                Some(folded) => {
                    let turns = turns!(BOTH_ENDS);
                    agree(turns.of(text), folded.iter())
                        && agree(turns.of(text.iter().rev()), folded.iter().rev())
                }
                None => true,
            }
        })
    }
}

/// Whether a rule's text and a folded name are the same, up to the first wildcard, id or cut in either.
fn agree<'a>(rule: impl Iterator<Item = &'a u8>, folded: impl Iterator<Item = &'a u8>) -> bool {
    let is_literal = |(ours, its): &(&u8, &u8)| {
        !matches!(**ours, b'*' | b'?' | ID) && !matches!(**its, ID | SEPARATOR)
    };
    rule.zip(folded).take_while(is_literal).all(|(ours, its)| ours == its)
}
