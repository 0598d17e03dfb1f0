//! Writes the open window as it stands, and leaves it open. The self-starting library keeps that in its log, in
//! case the window never closes. The strict library has none of this code.

use super::catalog::RUN_ITEMS;
use super::listing::Listing;
use super::{Ledger, conclude, incidents};
use crate::frame::outbox::Outbox;
use crate::frame::records::{Record, Run, end};
use crate::model::{Moment, RangeId};
use crate::record::Recorder;
use crate::supervise::flight::Item;

/// How much a preview has.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Every row, and the timeline of the last moments.
    Whole,
    /// The rows that had an alarm, and incidents without their spans.
    Brief,
}

impl Ledger {
    /// It is called between windows, and takes what the flight recorder has handed over.
    pub fn preview(
        &mut self,
        extent: Extent,
        (run, now): (Run, &Moment),
        recorder: &Recorder,
        out: &mut Outbox<'_>,
    ) {
        // The window will send the same names again.
        let (names, catalog) = (&recorder.names, &mut self.catalog.clone());
        let (is_whole, degraded) = (extent == Extent::Whole, self.round.degraded);
        out.send(&Record::Run(run));
        let mut item = 0;
        while item < RUN_ITEMS {
            item = catalog.run_item(item, false, names, out);
        }

        let (active, findings) = (self.rows.active.clone(), self.round.findings());
        let idle = findings.changed.members().filter(|index| !active.contains(*index));
        let rows = active.members().chain(idle).map(|index| RangeId(index as u16));
        for id in rows.filter(|id| is_whole || findings.has_news(*id)) {
            catalog.introduce(id, names, out);
            let row = active.contains(id.index()).then(|| self.rows.get(id)).flatten();
            if let Some(worst) = row.and_then(|row| row.preview(id, now, names, out)) {
                catalog.explain(&worst, names, out);
            }
            if names.rules.supervises(id) {
                findings.preview(id, &names.rules, out);
            }
        }

        let mut calls = is_whole.then_some(0);
        while let Some(from) = calls {
            calls = Self::send_calls(&mut self.calls, catalog, (from, false), names, out);
        }
        if is_whole {
            self.stages.preview(out);
        }

        for (id, totals) in recorder.launches.all().take_while(|_| is_whole) {
            if let Some(row) = self.rows.get(id).filter(|_| !names.rules.leaves_out(id)) {
                catalog.introduce(id, names, out);
                row.close_launches(id, &totals, out);
            }
        }

        let mut listing = Listing::new(0);
        while listing.step(now, recorder, catalog, out) {}
        out.send(&listing.state(degraded, now));
        while let Some(item) = self.incidents.pop() {
            if is_whole || matches!(item, Item::Incident { is_new: true, .. }) {
                incidents::write(item, (now, self.read_thread), recorder, catalog, out);
            }
        }
        conclude(if is_whole { end::WHOLE_PREVIEW } else { end::BRIEF_PREVIEW }, recorder, out);
    }
}
