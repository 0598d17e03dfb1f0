//! Repeats names, rules and totals, so that a log which starts late or loses frames becomes whole.

use super::catalog::{Catalog, RUN_ITEMS};
use crate::frame::outbox::Outbox;
use crate::limits::ROTATION_BYTES;
use crate::model::RangeId;
use crate::names::Names;

/// A family of ids leaves a thousand rows of one instance, which must not hold up the others. So a round
/// repeats this many such rows, and the next round goes on from there.
const ONE_OFFS: u8 = 64;

pub(super) struct Rotation {
    /// The run's own items come first, and then the rows.
    position: usize,
    /// Bytes sent that no window's allowance has paid for yet.
    debt: usize,
    /// The last row of one instance that has been repeated, and how many this round has.
    last_one_off: u16,
    one_offs: u8,
    /// The next window is to repeat all, and the present one does.
    pub is_all_wanted: bool,
    repeats_all: bool,
}

impl Rotation {
    pub const NEW: Self = Self {
        position: 0,
        debt: 0,
        last_one_off: 0,
        one_offs: 0,
        is_all_wanted: false,
        repeats_all: false,
    };

    /// A window repeats what its allowance pays for, and one round at most. The last one repeats all.
    ///
    /// @relation(DATA-25, scope=function)
    pub fn begin_window(&mut self, is_last: bool) {
        self.debt = self.debt.saturating_sub(ROTATION_BYTES);
        self.repeats_all = core::mem::take(&mut self.is_all_wanted) || is_last;
        if self.repeats_all {
            self.position = 0;
        }
    }

    fn end_round(&mut self) {
        if core::mem::take(&mut self.one_offs) < ONE_OFFS {
            self.last_one_off = 0;
        }
        self.position = 0;
    }

    fn is_turn_of_one_off(&mut self, row: RangeId) -> bool {
        let is_its_turn = row.0 > self.last_one_off && self.one_offs < ONE_OFFS;
        if is_its_turn {
            (self.last_one_off, self.one_offs) = (row.0, self.one_offs.wrapping_add(1));
        }
        is_its_turn
    }

    /// Repeats one item, and says whether the window may repeat another.
    ///
    /// @relation(DATA-25, scope=function)
    pub fn step(
        &mut self,
        names: &Names,
        catalog: &mut Catalog,
        out: &mut Outbox<'_>,
        repeat_totals: impl FnOnce(RangeId, &mut Catalog, &mut Outbox<'_>),
    ) -> bool {
        if self.debt >= ROTATION_BYTES && !self.repeats_all {
            return false;
        }
        if self.position == 0 {
            catalog.begin_round();
        }
        let before = out.work;
        if let Some(from) = self.position.checked_sub(RUN_ITEMS) {
            let Some(index) = catalog.rows.next(from) else {
                self.end_round();
                return false;
            };
            let id = RangeId(index as u16);
            self.position = index.wrapping_add(RUN_ITEMS).wrapping_add(1);
            if !self.repeats_all && names.may_be_one_off(id) && !self.is_turn_of_one_off(id) {
                return true;
            }
            catalog.describe(id, names, out);
            repeat_totals(id, catalog, out);
        } else {
            self.position = catalog.run_item(self.position, true, names, out);
        }
        if !self.repeats_all {
            self.debt = self.debt.saturating_add(out.work.saturating_sub(before));
        }
        true
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/rotation.rs"]
mod tests;
