//! A pass over all lanes that moves their samples into the rows, in as many polls as it takes.
//!
//! **States.** At a lane: taking what its queue held on arrival, and then its tallies.
//!
//! **Invariant.** A sample is in exactly one of a queue, a tally and a row.
//!
//! **Callers.** The collector.

use super::calls::AllCalls;
use super::rows::AllStatistics;
use super::stages::Stages;
use crate::bound::{Turns, at_most};
use crate::frame::records::Pair;
use crate::limits::{HAS_CALLS, LANES, SAMPLES_PER_POLL};
use crate::model::{Health, RangeId, Rate, Sample, Tag, Ticks, alarm};
use crate::record::Recorder;
use crate::record::lane::{SLOTS, Visit};
use crate::record::tally::Tally;
use crate::rules::{Rules, Ruling};
use crate::supervise::share::Share;
use crate::supervise::{Context, Listener};

/// What a tally or a trigger costs, in samples.
const TALLY_COST: usize = 8;
/// A sample takes a slot, and another for an id. A lane's last slot may be an id whose sample has yet to come.
pub(super) const SLOTS_PER_POLL: usize = 2 * SAMPLES_PER_POLL + LANES;

pub(super) struct Sweep {
    lane: usize,
    /// Slots still to take from this lane's queue. Only those that were there on arrival count,
    /// so that a busy thread cannot hold the sweep.
    backlog: Option<usize>,
    /// An earlier pass had to leave a bank in this lane. The lane's newer tallies are in the other.
    has_left_over: bool,
}

/// What a poll works on, and how many more samples it may take.
pub(super) struct Work<'a, 'b, L> {
    pub rows: &'a mut AllStatistics,
    pub calls: &'a mut AllCalls,
    pub stages: &'a mut Stages,
    pub context: &'a mut Context<'b, L>,
    pub share: Share,
}

impl Sweep {
    pub const NEW: Self = Self { lane: 0, backlog: None, has_left_over: false };

    pub fn clear(&mut self) {
        *self = Self::NEW;
    }

    /// Carries on, and says whether the pass is complete. A run's last pass takes only the banks that were left:
    /// any other has only what came after the end, and a thread could be inside that.
    ///
    /// @relation(TIME-5, DATA-2, DATA-28, scope=function)
    pub fn advance(&mut self, work: &mut Work<'_, '_, impl Listener>, is_last: bool) -> bool {
        let (lanes, slots) = (&work.context.recorder.lanes, Turns::allow::<SLOTS_PER_POLL>());
        for index in at_most!(LANES, self.lane..lanes.in_use()) {
            self.lane = index;
            let visit = |visit: &mut Visit<'_>| {
                self.has_left_over |= visit.tallies_are_held_up();
                self.take_queued(visit, work, &slots)
                    && (!self.has_left_over || work.take_tallies(visit))
                    && {
                        self.has_left_over = false;
                        is_last || work.take_tallies(visit)
                    }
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
    ///
    /// @relation(TIME-5, scope=function)
    #[inline(never)]
    fn take_queued(
        &mut self,
        visit: &mut Visit<'_>,
        work: &mut Work<'_, '_, impl Listener>,
        slots: &Turns<SLOTS>,
    ) -> bool {
        let mut backlog = self.backlog.unwrap_or_else(|| visit.queued());
        let (rules, rate) = (&work.context.recorder.names.rules, work.context.rate);
        if work.share.left != 0 {
            backlog = visit.dequeue(
                backlog,
                slots,
                #[inline(always)]
                |sample| {
                    work.take_sample(sample, rules, rate);
                    work.share.spend::<1>();
                    work.share.left != 0
                },
            );
        }
        self.backlog = Some(backlog);
        backlog == 0
    }
}

impl<L: Listener> Work<'_, '_, L> {
    /// @relation(DATA-1, DATA-34, scope=function)
    #[inline(always)]
    fn take_sample(&mut self, sample: Sample, rules: &Rules, rate: Rate) {
        let (row, nanos) = (sample.tag.row(), sample.nanos(rate));
        let is_unusual = !rules.of_row(row).is_usual()
            || row == RangeId::NONE
            || self.context.flight.is_capturing()
            || rules.chains.are_set();
        if is_unusual && !self.see_unusual(sample, nanos) {
            return;
        }
        self.rows.add_sample(&sample, nanos, rate);
        self.context.flight.remember(sample);
        if !HAS_CALLS || sample.tag.is_instant() || sample.tag.is_in_nanos() {
            return;
        }
        let parent = sample.tag.parent();
        let is_outermost = parent == Tag::OUTERMOST || rules.leaves_out(parent);
        let pair = Pair { row: row.0, parent: if is_outermost { 0 } else { parent.0 } };
        if let Some(usual) = self.calls.add(pair, nanos) {
            self.share.spend::<TALLY_COST>();
            self.keep_outlier(sample, usual);
        }
    }

    /// Says whether it counts, and is not left out.
    ///
    /// @relation(DATA-35, DET-17, scope=function)
    #[cold]
    #[inline(never)]
    fn see_unusual(&mut self, sample: Sample, nanos: u64) -> bool {
        let (names, row) = (&self.context.recorder.names, sample.tag.row());
        if names.rules.leaves_out(row) {
            return false;
        } else if names.rules.of_row(row) == Ruling::TRIGGER {
            self.context.raise(alarm::TRIGGER, (0, 0), &sample, 1);
            self.share.spend::<TALLY_COST>();
        } else if names.rules.chains.are_set() {
            self.stages.add(
                &sample,
                (nanos, self.rows.count(row)),
                self.context.moment,
                names,
                &mut self.share,
            );
        }
        self.context.flight.offer(&sample, self.context.rate, &mut self.share);
        true
    }

    /// A budget says what is too long, and the overflow row is of many names.
    ///
    /// @relation(DET-28, scope=function)
    #[cold]
    #[inline(never)]
    fn keep_outlier(&mut self, sample: Sample, usual: (u64, u8)) {
        let (row, rules) = (sample.tag.row(), &self.context.recorder.names.rules);
        let has_max = rules.get(rules.of_row(row).times()).is_some_and(|it| it.budget.max_ns != 0);
        if !has_max && row != RangeId::OVERFLOW {
            self.context.keep_outlier(&sample, usual);
        }
    }

    /// Whether the sweep may move on. A bank that its thread is still writing waits for the next pass.
    ///
    /// @relation(TIME-5, DATA-2, scope=function)
    #[inline(never)]
    fn take_tallies(&mut self, visit: &mut Visit<'_>) -> bool {
        let mut done = true;
        visit.read_tallies(|bank| {
            let (mut tallied, mut tally) = (0_u64, Tally::Empty);
            while self.share.left >= TALLY_COST
                && let Some(row) = bank.take(&mut tally)
            {
                self.share.spend::<TALLY_COST>();
                tallied = tallied.saturating_add(self.take_tally(row, &tally));
            }
            self.context.recorder.health.add(Health::SamplesTallied, tallied);
            done = bank.is_empty();
            done
        });
        done
    }

    /// Returns how many samples it kept out of a histogram.
    fn take_tally(&mut self, row: RangeId, tally: &Tally) -> u64 {
        let rules = &self.context.recorder.names.rules;
        if rules.leaves_out(row) {
            return 0;
        }
        self.context.flight.note_tally(self.context.now);
        if let (Ruling::TRIGGER, Tally::Instant(all)) = (rules.of_row(row), tally) {
            let all = all.values();
            let sample = Sample::instant(row, Ticks(all.last_ns));
            self.context.raise(alarm::TRIGGER, (0, 0), &sample, all.count);
        }
        self.rows.add_tally(row, tally, self.context.rate)
    }
}

pub(super) fn has_queued(recorder: &Recorder) -> bool {
    recorder.lanes.all().any(|lane| lane.visit(|visit| visit.queued()) != Some(0))
}

/// Lanes whose thread was stopped inside a tally when the last pass came by.
#[inline(never)]
pub(super) fn held_up_lanes(recorder: &Recorder) -> usize {
    recorder
        .lanes
        .all()
        .filter(|lane| lane.visit(|visit| visit.tallies_are_held_up()) == Some(true))
        .count()
}
