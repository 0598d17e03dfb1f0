//! Lists the ranges that are open when a window closes, so that a log which just stops shows where.

use super::catalog::Catalog;
use crate::frame::outbox::Outbox;
use crate::frame::records::{Record, State};
use crate::limits::{IS_MICROCONTROLLER, LISTED_PUSHES, LISTED_STARTS};
use crate::model::Moment;
use crate::record::Recorder;
use crate::record::open::{FIRST_START, PLACES};

/// What looking for the next range may cost, in bytes written.
const SEARCH_WORK: usize = 48;

pub(super) struct Listing {
    next_place: usize,
    /// Each style has its own, so that leaked starts cannot hide where a thread hangs.
    pushes_left: usize,
    starts_left: usize,
    /// The thread that a signal has ended, or 0. Its pushes are listed whatever space is left.
    ended: u32,
    open: u32,
    listed: u32,
}

impl Listing {
    pub fn new(ended: u32) -> Self {
        let (pushes_left, starts_left) = (LISTED_PUSHES, LISTED_STARTS);
        Self { next_place: 0, pushes_left, starts_left, ended, open: 0, listed: 0 }
    }

    /// Lists one range, and says whether there was one.
    ///
    /// @relation(DET-18, scope=function)
    #[inline(never)]
    pub fn step(
        &mut self,
        now: &Moment,
        recorder: &Recorder,
        catalog: &mut Catalog,
        out: &mut Outbox<'_>,
    ) -> bool {
        let Some(((place, open), clock)) = recorder.next_open(self.next_place).zip(now.clock)
        else {
            return false;
        };
        let (space, end) = if place < FIRST_START {
            // The rest of one lane.
            (&mut self.pushes_left, (place | 63).wrapping_add(1))
        } else {
            (&mut self.starts_left, PLACES)
        };
        out.spend::<SEARCH_WORK>();
        let has_ended = place < FIRST_START && self.ended != 0 && !IS_MICROCONTROLLER;
        if *space == 0 && !(has_ended && open.is_some_and(|open| open.thread == self.ended)) {
            (self.open, self.next_place) =
                (self.open.saturating_add(recorder.count_open(place..end)), end);
            return true;
        }
        self.next_place = place.wrapping_add(1);
        let names = &recorder.names;
        if let Some(open) = open.filter(|open| !names.rules.leaves_out(open.tag.row())) {
            let instance = open.instance(
                clock.rate.nanos(clock.ticks.since(open.start).unwrap_or(0)),
                now,
                names,
            );
            catalog.introduce(open.tag.row(), names, out);
            catalog.explain(&instance, names, out);
            out.send(&Record::Open(open.tag.row().0, instance));
            *space = space.saturating_sub(1);
            (self.open, self.listed) = (self.open.saturating_add(1), self.listed.saturating_add(1));
        }
        true
    }

    /// The record that ends the list.
    pub fn state(&self, degraded: u32, now: &Moment) -> Record<'static> {
        let Self { open, listed, .. } = *self;
        Record::State(State { degraded, has_time_base: now.has_time_base, open, listed })
    }
}
