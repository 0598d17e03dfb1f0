//! For each row, a watermark: the time until which its instances were collected without its present rule,
//! and so without their order. An event from before that time says nothing about a period or a streak.
//!
//! @relation(DET-5, DET-11, scope=file)

use crate::limits::HAS_RULES;
use crate::memory::Bits;
use crate::model::{RangeId, Ticks};

#[derive(Clone, Copy)]
struct Ends {
    /// No instance that has been collected ended later. It may lie after the round's beginning.
    taken: u64,
    /// What `taken` was when the row got its rule.
    passed_over: u64,
}

const NONE: Ends = Ends { taken: 0, passed_over: 0 };
const ROWS: usize = if HAS_RULES { RangeId::COUNT } else { 0 };

pub(crate) struct Watermarks {
    rows: [Ends; ROWS],
    /// The rows whose ends are cut down to the next round's beginning. A tally keeps no times, and an
    /// instance from before a step back of the clock has a wrong one.
    unsettled: Bits<{ ROWS.div_ceil(64) }>,
}

impl Watermarks {
    pub const NEW: Self = Self { rows: [NONE; _], unsettled: Bits::EMPTY };

    pub fn clear(&mut self) {
        self.rows.fill(NONE);
    }

    /// Comes after the sample has been held against its rule.
    #[inline(always)]
    pub fn note_sample(&mut self, row: RangeId, end: Ticks) {
        if let Some(it) = self.rows.get_mut(row.index()) {
            it.taken = it.taken.max(end.0);
        }
    }

    pub fn note_tally(&mut self, row: RangeId) {
        self.note_sample(row, Ticks(u64::MAX));
        self.unsettled.insert(row.index());
    }

    pub fn begin_round(&mut self, now: Ticks) {
        for index in core::mem::replace(&mut self.unsettled, Bits::EMPTY).members() {
            if let Some(it) = self.rows.get_mut(index) {
                *it = Ends { taken: it.taken.min(now.0), passed_over: it.passed_over.min(now.0) };
            }
        }
    }

    pub fn change_rule(&mut self, row: RangeId) {
        if let Some(it) = self.rows.get_mut(row.index()) {
            it.passed_over = it.taken;
        }
        self.unsettled.insert(row.index());
    }

    /// Whether an instance of the row may have been passed over, though it came after `time`.
    pub fn hides(&self, row: RangeId, time: Ticks) -> bool {
        self.rows.get(row.index()).is_some_and(|it| time.0 < it.passed_over)
    }
}
