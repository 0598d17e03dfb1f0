//! The instances of chains' stages, from their collection to the end of their window.
//!
//! One that is tallied or finds no space is left out. The numbers of the others show that.

use crate::frame::outbox::Outbox;
use crate::frame::records::Record;
use crate::frame::stages::{NUMBERS, Packed, Passage};
use crate::limits::{CHAIN_STAGES, HAS_CHAINS, STAGE_INSTANCES};
use crate::memory::{Array, Bits, zeroed};
use crate::model::{Moment, RangeId, Sample};
use crate::names::Names;
use crate::supervise::share::Share;
use core::ops::Range;

/// What looking for a row among the stages costs, in samples.
const LOOKING_COST: usize = 2 * CHAIN_STAGES;

/// What packing an instance costs besides its bytes, of which it has four at least.
pub(super) const PACKING_WORK: usize = 8;

type Rows = Bits<{ if HAS_CHAINS { RangeId::COUNT.div_ceil(64) } else { 0 } }>;

/// A new one is all zeros.
pub(super) struct Stages {
    /// The rows that have been looked for, and those that were found.
    known: Rows,
    rows: Rows,
    ring: Array<Passage, STAGE_INSTANCES, 16>,
    /// These count instances, and wrap: those still to be sent, and where the closed window's end.
    unsent: Range<usize>,
    closed: usize,
}

zeroed!(Passage);

impl Stages {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const EMPTY: Self =
        Self { known: Bits::EMPTY, rows: Bits::EMPTY, ring: Array::new(), unsent: 0..0, closed: 0 };

    pub fn clear(&mut self) {
        (self.unsent, self.closed) = (0..0, 0);
    }

    /// Keeps the sample if it is a stage's. `before` counts those of its row.
    ///
    /// @relation(DATA-35, scope=function)
    #[inline(never)]
    pub fn add(
        &mut self,
        sample: &Sample,
        (nanos, before): (u64, u64),
        now: &Moment,
        names: &Names,
        share: &mut Share,
    ) {
        let row = sample.tag.row();
        share.spend::<2>();
        if !self.known.contains(row.index()) {
            share.spend::<LOOKING_COST>();
            self.look_for(row, names);
        }
        if self.rows.contains(row.index())
            && self.waiting() < STAGE_INSTANCES
            && let Some(place) = self.ring.claim_mut(place_of(self.unsent.end))
        {
            // Placed in time now and not with its window, so that two processes agree to a microsecond.
            let (end_ns, key) = (now.monotonic_at(sample.end()), sample.key());
            let (number, has_id, id) = (before as u16 % NUMBERS, key.is_some(), key.unwrap_or(0));
            *place = Passage { row: row.0, number, has_id, end_ns, duration_ns: nanos, id };
            self.unsent.end = self.unsent.end.wrapping_add(1);
        }
    }

    fn look_for(&mut self, row: RangeId, names: &Names) {
        names.rules.chains.text.try_with(|text| {
            self.known.insert(row.index());
            if let Some((key, name)) = names.row(row).filter(|(key, _)| !key.is_gpu())
                && text.has_stage(
                    names.domain(key.domain()).map_or(&[], |it| it.bytes()),
                    name.bytes(),
                )
            {
                self.rows.insert(row.index());
            }
        });
    }

    fn waiting(&self) -> usize {
        self.unsent.end.wrapping_sub(self.unsent.start)
    }

    /// The window should then close early.
    pub fn are_piling_up(&self) -> bool {
        HAS_CHAINS && self.waiting() > STAGE_INSTANCES / 4
    }

    pub fn close_window(&mut self) {
        self.closed = self.unsent.end;
    }

    /// Sends one record of the closed window, and says whether there was any.
    ///
    /// @relation(DATA-35, scope=function)
    pub fn send_next(&mut self, out: &mut Outbox<'_>) -> bool {
        let has_any = HAS_CHAINS && self.unsent.start != self.closed;
        if has_any {
            self.unsent.start = self.send(self.unsent.start..self.closed, out);
        }
        has_any
    }

    /// Sends all that wait, and keeps them.
    pub fn preview(&self, out: &mut Outbox<'_>) {
        let mut rest = self.unsent.clone();
        while rest.start != rest.end {
            rest.start = self.send(rest.clone(), out);
        }
    }

    /// Returns the first that did not fit. One always does.
    fn send(&self, Range { mut start, end }: Range<usize>, out: &mut Outbox<'_>) -> usize {
        let mut packed = Packed::new(out.header().monotonic_ns);
        while start != end
            && self.ring.get(place_of(start)).is_none_or(|it| packed.push(it).is_some())
        {
            out.spend::<PACKING_WORK>();
            start = start.wrapping_add(1);
        }
        out.send(&Record::Stages(packed.bytes()));
        start
    }
}

fn place_of(number: usize) -> usize {
    number.checked_rem(STAGE_INSTANCES).unwrap_or(0)
}
