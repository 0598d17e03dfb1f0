//! A pass over all lanes that moves their samples into the rows, in as many polls as it takes.

use super::rows::Rows;
use crate::health::Health;
use crate::limits::SAMPLES_PER_POLL;
use crate::record::Recorder;
use crate::record::lane::Visit;
use crate::time::Rate;

/// What a tally costs, in samples.
const TALLY_COST: usize = 8;

pub(super) struct Sweep {
    lane: usize,
    /// Samples still to take from this lane's queue. Only those that were there on arrival count,
    /// so that a busy thread cannot hold the sweep.
    backlog: Option<usize>,
}

impl Sweep {
    pub const NEW: Self = Self { lane: 0, backlog: None };

    /// Carries on, and says whether the pass is complete.
    pub fn advance(&mut self, recorder: &Recorder, rows: &mut Rows, rate: Rate) -> bool {
        let mut budget = SAMPLES_PER_POLL;
        for index in self.lane..recorder.lanes.in_use() {
            self.lane = index;
            let done = recorder.lanes.get(index).and_then(|lane| {
                lane.visit(|visit| {
                    self.take_queued(visit, rows, rate, &mut budget)
                        && take_tallies(visit, recorder, rows, rate, &mut budget)
                })
            });
            if done == Some(false) {
                return false;
            }
            self.backlog = None;
        }
        self.lane = 0;
        true
    }

    fn take_queued(
        &mut self,
        visit: &mut Visit<'_>,
        rows: &mut Rows,
        rate: Rate,
        budget: &mut usize,
    ) -> bool {
        let backlog = self.backlog.unwrap_or_else(|| visit.queued());
        let share = backlog.min(*budget);
        for sample in (0..share).map_while(|_| visit.dequeue()) {
            rows.add_sample(&sample, rate);
        }
        *budget = budget.wrapping_sub(share);
        self.backlog = Some(backlog.wrapping_sub(share));
        share == backlog
    }
}

/// Whether the sweep may move on. A bank that its thread is still writing waits for the next pass.
fn take_tallies(
    visit: &mut Visit<'_>,
    recorder: &Recorder,
    rows: &mut Rows,
    rate: Rate,
    budget: &mut usize,
) -> bool {
    let mut done = true;
    visit.read_tallies(|bank| {
        let mut tallied = 0_u64;
        for (row, tally) in (0..*budget / TALLY_COST).map_while(|_| bank.take()) {
            tallied = tallied.saturating_add(rows.add_tally(row, &tally, rate));
            *budget = budget.saturating_sub(TALLY_COST);
        }
        recorder.health.add(Health::SamplesTallied, tallied);
        done = bank.is_empty();
        done
    });
    done
}

/// Lanes whose thread was stopped inside a tally when the last pass came by.
pub(super) fn held_up_lanes(recorder: &Recorder) -> usize {
    let lanes = (0..recorder.lanes.in_use()).filter_map(|index| recorder.lanes.get(index));
    lanes.filter(|lane| lane.visit(|visit| visit.tallies_are_held_up()) == Some(true)).count()
}
