//! What supervision remembers of the ranges that are open.

use crate::limits::HAS_RULES;
use crate::memory::{Array, zeroed};
use crate::model::Ticks;
use crate::record::open::PLACES;

/// For each place, the last range with a budget that a round has seen there. A new one is all zeros.
pub(super) struct OpenRanges(Array<Open, { if HAS_RULES { PLACES } else { 0 } }, 256>);

pub(super) struct Open {
    /// One more than its start.
    mark: u64,
    /// Its stall has been reported.
    pub is_stalled: bool,
    /// It was open when the clock stepped, so its age is not known.
    pub spans_a_step: bool,
}

zeroed!(Open);

impl OpenRanges {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const NEW: Self = Self(Array::new());

    /// @relation(DET-2, scope=function)
    pub fn at(&mut self, place: usize, start: Ticks) -> Option<&mut Open> {
        let (open, mark) = (self.0.claim_mut(place)?, start.0.wrapping_add(1));
        if open.mark != mark {
            *open = Open { mark, is_stalled: false, spans_a_step: false };
        }
        Some(open)
    }
}
