//! Turns one run's Stages records, in their order, into a chain's instances, and into the gaps that losses leave.

use super::joiner::{Gap, Instance, Joiner};
use crate::decode::Run;
use crate::decode::chain::{Basis, Chain, Joined, Leg};
use rangekeeper_core::frame::records::Header;
use rangekeeper_core::frame::stages::{self, NUMBERS};
use std::collections::HashMap;

/// A run without an end may have gone on for a window that the log lacks, which is a second unless it is set.
const UNSEEN_NS: i64 = 2_000_000_000;

pub struct Feed {
    chain: Chain,
    basis: Basis,
    rows: HashMap<u16, RowFeed>,
}

#[derive(Default)]
struct RowFeed {
    /// A bit for each stage that it is of.
    stages: u64,
    /// The number and the end of its last instance.
    last: Option<(u16, i64)>,
    /// Its instances that have come, and those that are known to have been between them.
    seen: u64,
    skipped: u64,
    /// Those before its first, modulo [`NUMBERS`].
    before: u64,
}

impl Feed {
    pub fn new(set: &Joined) -> Self {
        Self { chain: set.chain.clone(), basis: set.basis, rows: HashMap::new() }
    }

    /// A monotonic time of the run, on the set's time line. Times in a log may be anything.
    fn place(&self, run: &Run, header: Option<&Header>, monotonic_ns: u64) -> i64 {
        let placed = match (self.basis, header) {
            (Basis::Monotonic, _) => Some(monotonic_ns),
            (_, Some(header)) => run.calendar.when(header, monotonic_ns).paired_ns(),
            (_, None) => run.calendar.steady(monotonic_ns).paired_ns(),
        };
        placed.unwrap_or(0).min(1 << 62).cast_signed()
    }

    pub fn opened_ns(&self, run: &Run) -> i64 {
        self.place(run, None, run.calendar.opened_ns())
    }

    /// Returns when the record's window closed.
    pub fn add(&mut self, run: &Run, header: &Header, bytes: &[u8], joiner: &mut Joiner) -> i64 {
        let opened_ns = self.opened_ns(run);
        for it in stages::unpack(header.monotonic_ns, bytes) {
            let (end_ns, duration_ns) =
                (self.place(run, Some(header), it.end_ns), it.duration_ns.min(1 << 61));
            let row = self.rows.entry(it.row).or_default();
            if row.stages == 0 {
                row.stages = self.chain.stages_of(run, it.row);
            }
            let (next, last_ns) =
                row.last.map_or((0, opened_ns), |(number, end_ns)| (number + 1, end_ns));
            let skipped = u64::from(it.number.wrapping_sub(next) % NUMBERS);
            *if row.last.is_some() { &mut row.skipped } else { &mut row.before } += skipped;
            let lacking = if row.last.is_some() { skipped } else { 0 };
            (row.last, row.seen) = (Some((it.number, end_ns)), row.seen + 1);
            for stage in places(row.stages) {
                if skipped != 0 {
                    joiner.add_gap(
                        stage,
                        Gap { from_ns: last_ns.min(end_ns), to_ns: last_ns.max(end_ns) },
                        lacking,
                    );
                }
                let monotonic_ns = it.end_ns.saturating_sub(duration_ns);
                let leg = Leg { run: run.id, row: it.row, monotonic_ns, duration_ns, wait_ns: 0 };
                joiner.add(Instance {
                    stage,
                    start_ns: end_ns - duration_ns.cast_signed(),
                    id: it.has_id.then_some(it.id),
                    leg,
                });
            }
        }
        self.place(run, Some(header), header.monotonic_ns)
    }

    /// After its last record. A row's totals say how many of its instances there were, if they are `of_whole_run`.
    pub fn finish(&mut self, run: &Run, of_whole_run: bool, joiner: &mut Joiner) {
        let (opened_ns, closed_ns) =
            (self.opened_ns(run), self.place(run, None, run.calendar.closed_ns()));
        let open = run.open.last().into_iter().flat_map(|it| &it.ranges);
        for stage in open.filter(|it| self.chain.stages_of(run, it.row) != 0) {
            joiner.add_open(stage.instance.duration_ns);
        }
        for (id, state) in run.rows.iter() {
            let row = self.rows.remove(&id).unwrap_or_default();
            let lacking = state.count().saturating_sub(row.seen + row.skipped);
            let has_all =
                run.ends_in_order() && lacking <= if of_whole_run { row.before } else { 0 };
            for stage in places(self.chain.stages_of(run, id)) {
                let from_ns = row.last.map_or(opened_ns, |(_, end_ns)| end_ns);
                let to_ns = if has_all { from_ns } else { closed_ns.saturating_add(UNSEEN_NS) };
                joiner.add_gap(stage, Gap { from_ns, to_ns }, lacking);
            }
        }
    }
}

fn places(bits: u64) -> impl Iterator<Item = usize> {
    (0..(u64::BITS - bits.leading_zeros()) as usize).filter(move |place| bits >> place & 1 == 1)
}
