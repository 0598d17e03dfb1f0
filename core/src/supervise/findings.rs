//! What supervision has found in each row, for the open window and for the run.

use crate::bound::at_most;
use crate::frame::outbox::Outbox;
use crate::frame::records::Record;
use crate::limits::HAS_RULES;
use crate::memory::{Array, Bits, RowSet, zeroed};
use crate::model::{Findings, RangeId, Timing};
use crate::rules::Rules;

/// A new one is all zeros.
pub(crate) struct AllFindings {
    rows: Array<RowFindings, { if HAS_RULES { RangeId::COUNT } else { 0 } }, 512>,
    /// The rows that have been used, and those that the open window is to send.
    used: RowSet,
    pub changed: RowSet,
}

#[derive(Clone, Default)]
pub(crate) struct RowFindings {
    pub window: Findings,
    lifetime: Findings,
    /// The times between exact starts.
    pub window_periods: Timing,
    lifetime_periods: Timing,
}

zeroed!(RowFindings);

impl AllFindings {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const EMPTY: Self = Self { rows: Array::new(), used: Bits::EMPTY, changed: Bits::EMPTY };

    /// Leaves the rows that were never used untouched.
    pub fn clear(&mut self) {
        for index in at_most!(RangeId::COUNT, self.used.members()) {
            if let Some(row) = self.rows.get_mut(index) {
                *row = RowFindings::default();
            }
        }
        (self.used, self.changed) = (Bits::EMPTY, Bits::EMPTY);
    }

    /// The open window will send the row's findings.
    #[inline(never)]
    pub fn of(&mut self, row: RangeId) -> Option<&mut RowFindings> {
        self.used.insert(row.index());
        self.changed.insert(row.index());
        self.rows.claim_mut(row.index())
    }

    /// @relation(DET-6, scope=function)
    #[inline(always)]
    pub fn add(
        &mut self,
        row: RangeId,
        amount: u64,
        counter: impl FnOnce(&mut Findings) -> &mut u64,
    ) {
        if let Some(counter) = self.of(row).map(|row| counter(&mut row.window)) {
            *counter = counter.saturating_add(amount);
        }
    }

    /// It goes out whenever the row's totals do, and is no reason by itself to send them.
    pub fn set_overdue(&mut self, row: RangeId, nanos: u64) {
        if let Some(row) = self.rows.get_mut(row.index()) {
            row.lifetime.overdue_ns = nanos;
        }
    }

    /// Whether the open window has found anything in the row.
    pub fn has_news(&self, id: RangeId) -> bool {
        self.rows.get(id.index()).is_some_and(|row| row.window != Findings::EMPTY)
    }

    pub fn close_window(&mut self, id: RangeId, rules: &Rules, out: &mut Outbox<'_>) {
        self.changed.remove(id.index());
        if let Some(row) = self.rows.get_mut(id.index()) {
            row.close_window(id, rules, out);
        }
    }

    pub fn preview(&self, id: RangeId, rules: &Rules, out: &mut Outbox<'_>) {
        self.rows.get(id.index()).cloned().unwrap_or_default().close_window(id, rules, out);
    }

    pub fn repeat(&self, id: RangeId, out: &mut Outbox<'_>) {
        let row = self.rows.get(id.index()).filter(|_| self.used.contains(id.index()));
        let Some(RowFindings { lifetime, lifetime_periods, .. }) = row else { return };
        if lifetime.rule | lifetime.value_rule != 0 {
            out.send(&Record::LifetimeFindings(id.0, *lifetime));
        }
        if lifetime_periods.count != 0 {
            out.send(&Record::LifetimePeriods(id.0, *lifetime_periods));
        }
    }
}

impl RowFindings {
    /// @relation(DET-6, scope=function)
    fn close_window(&mut self, id: RangeId, rules: &Rules, out: &mut Outbox<'_>) {
        let ruling = rules.of_row(id);
        let counts = core::mem::take(&mut self.window);
        let window = Findings { rule: ruling.times(), value_rule: ruling.values(), ..counts };
        if counts != Findings::EMPTY {
            out.send(&Record::WindowFindings(id.0, window));
        }
        // In every window, so that a lost frame cannot hide a miss.
        self.lifetime.merge(&Findings { overdue_ns: self.lifetime.overdue_ns, ..window });
        out.send(&Record::LifetimeFindings(id.0, self.lifetime));
        let periods = core::mem::take(&mut self.window_periods);
        if periods.count != 0 {
            self.lifetime_periods.merge(&periods);
            out.send(&Record::WindowPeriods(id.0, periods));
            out.send(&Record::LifetimePeriods(id.0, self.lifetime_periods));
        }
    }
}
