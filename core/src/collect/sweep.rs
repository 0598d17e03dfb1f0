//! A pass over all lanes that moves their samples into the rows, in as many polls as it takes.
//!
//! @relation(TIME-5, DATA-2, scope=file)

use super::rows::Rows;
use super::supervise::{Scene, Supervisor};
use crate::frame::records::alarm;
use crate::health::Health;
use crate::limits::BATCH_SAMPLES;
use crate::names::{RangeId, Rules, Ruling};
use crate::record::Recorder;
use crate::record::lane::Visit;
use crate::record::sample::Sample;
use crate::record::tally::Tally;
use crate::time::{Rate, Ticks};
use core::mem;
use core::ops::Range;

// In samples: what a tally costs, and what a sample or a tally costs more if its row has a rule.
const TALLY_COST: usize = 8;
const RULE_COST: usize = 7;

pub(super) struct Sweep {
    lane: usize,
    /// Samples still to take from this lane's queue. Only those that were there on arrival count,
    /// so that a busy thread cannot hold the sweep.
    backlog: Option<usize>,
    /// Samples that have left the queue, of which those in `unread` are still to be taken. A queue's two
    /// indices share a cache line, which the thread misses for as long as the collector keeps taking
    /// from it. So the collector takes many in one go, and then leaves the queue alone.
    batch: [Sample; BATCH_SAMPLES],
    unread: Range<usize>,
    /// An earlier pass had to leave a bank in this lane. The lane's newer tallies are in the other.
    has_left_over: bool,
}

/// Where samples go, and how many more this poll may take.
pub(super) struct Intake<'a, 'b> {
    pub rows: &'a mut Rows,
    pub supervisor: &'a mut Supervisor,
    pub scene: &'a mut Scene<'b>,
    pub budget: &'a mut usize,
}

impl Sweep {
    pub const NEW: Self = Self {
        lane: 0,
        backlog: None,
        batch: [Sample::EMPTY; _],
        unread: 0..0,
        has_left_over: false,
    };

    pub fn clear(&mut self) {
        (self.lane, self.backlog, self.unread, self.has_left_over) = (0, None, 0..0, false);
    }

    /// Carries on, and says whether the pass is complete.
    pub fn advance(&mut self, intake: &mut Intake<'_, '_>) -> bool {
        let lanes = &intake.scene.recorder.lanes;
        for index in self.lane..lanes.in_use() {
            self.lane = index;
            let visit = |visit: &mut Visit<'_>| {
                self.has_left_over |= visit.tallies_are_held_up();
                self.take_queued(visit, intake)
                    && intake.take_tallies(visit)
                    // A bank that is still held up must keep the round from judging, though its
                    // thread goes on at this very moment.
                    && (!mem::take(&mut self.has_left_over)
                        || visit.tallies_are_held_up()
                        || intake.take_tallies(visit))
            };
            if lanes.get(index).and_then(|lane| lane.visit(visit)) == Some(false) {
                return false;
            }
            self.backlog = None;
        }
        self.lane = 0;
        true
    }

    /// Apart, so that its loop has the registers to itself.
    #[inline(never)]
    fn take_queued(&mut self, visit: &mut Visit<'_>, intake: &mut Intake<'_, '_>) -> bool {
        let (mut backlog, mut budget) =
            (self.backlog.unwrap_or_else(|| visit.queued()), *intake.budget);
        let (rules, rate) = (&intake.scene.recorder.names.rules, intake.scene.rate);
        // Each turn spends budget, or takes a batch out of the backlog.
        while budget != 0 {
            if let Some(sample) = self.unread.next().and_then(|index| self.batch.get(index)) {
                budget = budget.saturating_sub(intake.take_sample(*sample, rules, rate));
                intake.supervisor.horizon.note_sample(sample.tag.row(), sample.end());
            } else if backlog == 0 {
                break;
            } else {
                let places = self.batch.iter_mut().take(backlog);
                self.unread =
                    0..places.map_while(|place| visit.dequeue().map(|it| *place = it)).count();
                backlog = backlog.saturating_sub(BATCH_SAMPLES);
            }
        }
        (self.backlog, *intake.budget) = (Some(backlog), budget);
        backlog == 0 && self.unread.is_empty()
    }
}

impl Intake<'_, '_> {
    /// Returns its cost.
    #[inline(always)]
    fn take_sample(&mut self, sample: Sample, rules: &Rules, rate: Rate) -> usize {
        let (row, nanos) = (sample.tag.row(), sample.tag.rate(rate).nanos(sample.duration_ticks));
        let ruling = rules.ruling(row);
        let is_usual = ruling.is_plain() || self.supervisor.can_pass_over(row, ruling, nanos);
        if !is_usual || row == RangeId::NONE || self.scene.flight.is_capturing() {
            return self.take_unusual(sample, ruling, nanos);
        }
        self.rows.add_sample(&sample, nanos, rate);
        self.scene.flight.remember(sample);
        1
    }

    #[cold]
    #[inline(never)]
    fn take_unusual(&mut self, sample: Sample, ruling: Ruling, nanos: u64) -> usize {
        let (rules, rate) = (&self.scene.recorder.names.rules, self.scene.rate);
        if rules.leaves_out(sample.tag.row()) {
            return 1;
        }
        self.rows.add_sample(&sample, nanos, rate);
        self.scene.flight.remember(sample);
        let cost = self.scene.flight.offer(&sample, rate);
        match rules.rule(ruling) {
            _ if ruling.is_plain()
                || self.supervisor.can_pass_over(sample.tag.row(), ruling, nanos) =>
            {
                return cost;
            }
            Some(rule) => self.supervisor.see_sample(&sample, (ruling, rule), self.scene),
            None => self.scene.raise(alarm::TRIGGER, (0, 0), &sample, 1),
        }
        cost.wrapping_add(RULE_COST)
    }

    /// Whether the sweep may move on. A bank that its thread is still writing waits for the next pass.
    fn take_tallies(&mut self, visit: &mut Visit<'_>) -> bool {
        let mut done = true;
        visit.read_tallies(|bank| {
            let (mut tallied, mut tally) = (0_u64, Tally::Empty);
            while *self.budget >= TALLY_COST
                && let Some(row) = bank.take(&mut tally)
            {
                *self.budget = self.budget.saturating_sub(TALLY_COST);
                tallied = tallied.saturating_add(self.take_tally(row, &tally));
                self.supervisor.horizon.note_tally(row);
            }
            self.scene.recorder.health.add(Health::SamplesTallied, tallied);
            done = bank.is_empty();
            done
        });
        done
    }

    /// Returns how many samples it kept out of a histogram.
    fn take_tally(&mut self, row: RangeId, tally: &Tally) -> u64 {
        let rules = &self.scene.recorder.names.rules;
        if rules.leaves_out(row) {
            return 0;
        }
        self.scene.flight.note_tally(self.scene.now);
        let ruling = rules.ruling(row);
        if let Some(rule) = rules.rule(ruling) {
            *self.budget = self.budget.saturating_sub(RULE_COST);
            self.supervisor.see_tally(row, tally, rule, self.scene);
        } else if let (Ruling::TRIGGER, Tally::Instant(all)) = (ruling, tally) {
            let sample = Sample::instant(row, Ticks(all.last_ns));
            self.scene.raise(alarm::TRIGGER, (0, 0), &sample, all.count);
        }
        self.rows.add_tally(row, tally, self.scene.rate)
    }
}

/// Lanes whose thread was stopped inside a tally when the last pass came by.
pub(super) fn held_up_lanes(recorder: &Recorder) -> usize {
    let lanes = (0..recorder.lanes.in_use()).filter_map(|index| recorder.lanes.get(index));
    lanes.filter(|lane| lane.visit(|visit| visit.tallies_are_held_up()) == Some(true)).count()
}
