//! Writes a window out, a bounded step at a time.
//!
//! **States.** Those of `Stage`, in their order, which is that of the records in the log.
//!
//! **Invariant.** A step completes `FRAMES_PER_STEP` frames at most, and describes a row before it sends any of
//! the row's figures.
//!
//! **Callers.** The collector, which takes a step only if the frame queue has space for it, or frames may be dropped.

mod capacity;
mod catalog;
mod incidents;
mod listing;
mod preview;
mod rotation;

pub(super) use capacity::{FRAMES_PER_STEP, allowance};
pub use catalog::FACTS;
pub use incidents::ReadThread;
pub use preview::Extent;

use super::calls::AllCalls;
use super::rows::AllStatistics;
use super::stages::Stages;
use crate::frame::outbox::Outbox;
use crate::frame::records::{Counter, Record, Run, end};
use crate::limits::{HAS_CALLS, QUEUED_FRAMES};
use crate::model::{Moment, Name, RangeId};
use crate::names::Names;
use crate::record::Recorder;
use crate::supervise::Round;
use crate::supervise::flight::Outgoing;
use catalog::{Catalog, RUN_ITEMS};
use listing::Listing;
use rotation::Rotation;

/// What a step costs before it has written anything.
const STEP_WORK: usize = 16;

/// A window that is being written.
pub(super) struct Closing {
    pub moment: Moment,
    run: Run,
    degraded: u32,
    listing: Listing,
    /// Why no window follows this one, or 0.
    end: u8,
    stage: Stage,
}

/// A number is the least item or row that is still to do.
#[derive(Clone, Copy)]
enum Stage {
    Run,
    NewRunItems(usize),
    Rows(usize),
    Calls(usize),
    Passages,
    Launches(usize),
    Findings(usize),
    Open,
    Incidents,
    Rotation,
    Health,
}

/// What a closing window works on.
pub(super) struct Ledger {
    pub rows: AllStatistics,
    pub calls: AllCalls,
    pub stages: Stages,
    pub round: Round,
    pub incidents: Outgoing,
    pub read_thread: Option<ReadThread>,
    catalog: Catalog,
    rotation: Rotation,
}

impl Ledger {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const NEW: Self = Self {
        rows: AllStatistics::EMPTY,
        calls: AllCalls::EMPTY,
        stages: Stages::EMPTY,
        round: Round::NEW,
        incidents: Outgoing::EMPTY,
        read_thread: None,
        catalog: Catalog::new([Name::EMPTY; FACTS]),
        rotation: Rotation::NEW,
    };

    pub fn begin_run(&mut self, facts: [Name; FACTS], recorder: &Recorder) {
        self.rows.clear(&recorder.names);
        self.calls.clear();
        self.stages.clear();
        self.round.clear(recorder);
        self.incidents.clear();
        (self.catalog, self.rotation) = (Catalog::new(facts), Rotation::NEW);
    }

    pub fn repeat_all(&mut self) {
        self.rotation.is_all_wanted = true;
    }

    fn rotate(&mut self, now: &Moment, names: &Names, out: &mut Outbox<'_>) -> bool {
        let Self { rows, round, catalog, rotation, .. } = self;
        rotation.step(names, catalog, out, |id, catalog, out| {
            if let Some(worst) = rows.get(id).and_then(|row| row.repeat(id, now, out)) {
                catalog.explain(&worst, names, out);
            }
            round.findings().repeat(id, out);
        })
    }
}

impl Closing {
    pub fn new(moment: Moment, run: Run, degraded: u32, (end, thread): (u8, u32)) -> Self {
        Self { moment, run, degraded, listing: Listing::new(thread), end, stage: Stage::Run }
    }

    /// Takes one step, and says whether it was the window's last.
    ///
    /// @relation(TIME-6, DATA-27, scope=function)
    pub fn step(&mut self, ledger: &mut Ledger, recorder: &Recorder, out: &mut Outbox<'_>) -> bool {
        let (names, now) = (&recorder.names, &self.moment);
        // Incidents leave half of the frame queue to statistics.
        let has_space = self.end != 0 || out.space() > QUEUED_FRAMES / 2;
        out.spend::<STEP_WORK>();
        self.stage = match self.stage {
            Stage::Run => {
                out.send(&Record::Run(self.run));
                Stage::NewRunItems(0)
            }
            Stage::NewRunItems(RUN_ITEMS..) => Stage::Rows(0),
            Stage::NewRunItems(index) => {
                Stage::NewRunItems(ledger.catalog.run_item(index, false, names, out))
            }
            Stage::Rows(from) => {
                ledger.close_row(from, now, recorder, out).map_or(Stage::Calls(0), Stage::Rows)
            }
            Stage::Calls(from) => Ledger::send_calls(
                &mut ledger.calls,
                &mut ledger.catalog,
                (from, self.end != 0),
                names,
                out,
            )
            .map_or(Stage::Passages, Stage::Calls),
            Stage::Passages if ledger.stages.send_next(out) => Stage::Passages,
            Stage::Passages => Stage::Launches(0),
            Stage::Launches(from) => ledger
                .close_launches(from, recorder, out)
                .map_or(Stage::Findings(0), Stage::Launches),
            Stage::Findings(from) => {
                ledger.close_findings(from, recorder, out).map_or(Stage::Open, Stage::Findings)
            }
            Stage::Open if self.listing.step(now, recorder, &mut ledger.catalog, out) => {
                Stage::Open
            }
            Stage::Open => {
                out.send(&self.listing.state(self.degraded, now));
                ledger.rotation.begin_window(!matches!(self.end, 0 | end::PROVISIONAL));
                Stage::Incidents
            }
            Stage::Incidents
                if incidents::write_next(
                    &mut ledger.incidents,
                    has_space,
                    (now, ledger.read_thread),
                    recorder,
                    &mut ledger.catalog,
                    out,
                ) =>
            {
                Stage::Incidents
            }
            Stage::Incidents => Stage::Rotation,
            Stage::Rotation if ledger.rotate(now, names, out) => Stage::Rotation,
            Stage::Rotation => Stage::Health,
            Stage::Health => {
                conclude(self.end, recorder, out);
                return true;
            }
        };
        false
    }
}

/// `end` is 0 if more is to follow.
///
/// @relation(DATA-13, scope=function)
fn conclude(end: u8, recorder: &Recorder, out: &mut Outbox<'_>) {
    for (number, value) in recorder.health.non_zero() {
        out.send(&Record::Health(Counter { number, value }));
    }
    if end != 0 {
        out.send(&Record::End(end));
    }
    out.flush();
}

/// Each writes the first row from `from` on that has something to write, and returns the next.
impl Ledger {
    fn close_row(
        &mut self,
        from: usize,
        now: &Moment,
        recorder: &Recorder,
        out: &mut Outbox<'_>,
    ) -> Option<usize> {
        let (id, names) = (RangeId(self.rows.active.next(from)? as u16), &recorder.names);
        // In a step of its own, so that a small frame queue has space for either.
        if self.catalog.introduce(id, names, out) {
            return Some(id.index());
        }
        self.rows.active.remove(id.index());
        if names.rules.supervises(id) {
            // Its findings say that it has a budget, also if nothing was found.
            self.round.findings().of(id);
        }
        if let Some(worst) = self.rows.get(id)?.close_window(id, now, names, out) {
            self.catalog.explain(&worst, names, out);
        }
        Some(id.index().wrapping_add(1))
    }

    /// A parent may have no figures yet, and so be unknown to the log.
    ///
    /// @relation(DATA-34, scope=function)
    fn send_calls(
        calls: &mut AllCalls,
        catalog: &mut Catalog,
        (from, is_last): (usize, bool),
        names: &Names,
        out: &mut Outbox<'_>,
    ) -> Option<usize> {
        let (place, pair) = HAS_CALLS.then(|| calls.next(from, is_last))??;
        if calls.has_figures(place) {
            catalog.introduce(RangeId(pair.parent), names, out);
            calls.send(place, is_last, out);
        }
        Some(place.wrapping_add(1))
    }

    fn close_launches(
        &mut self,
        from: usize,
        recorder: &Recorder,
        out: &mut Outbox<'_>,
    ) -> Option<usize> {
        let (id, totals) = recorder.launches.next(from)?;
        if !recorder.names.rules.leaves_out(id) {
            self.catalog.introduce(id, &recorder.names, out);
            self.rows.get(id)?.close_launches(id, &totals, out);
        }
        Some(id.index().wrapping_add(1))
    }

    /// @relation(DET-6, scope=function)
    fn close_findings(
        &mut self,
        from: usize,
        recorder: &Recorder,
        out: &mut Outbox<'_>,
    ) -> Option<usize> {
        let id = RangeId(self.round.findings().changed.next(from)? as u16);
        self.catalog.introduce(id, &recorder.names, out);
        self.round.findings().close_window(id, &recorder.names.rules, out);
        Some(id.index().wrapping_add(1))
    }
}
