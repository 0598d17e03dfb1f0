//! Writes a window out, a bounded step at a time.

use super::catalog::{Catalog, RUN_TEXTS};
use super::histogram;
use super::outbox::Outbox;
use super::rows::Rows;
use crate::frame::records::{Counter, Record, Run, SLICE_BYTES, end};
use crate::frame::write::{FrameBuilder, HEADER_BYTES, SLICE_RECORD_BYTES};
use crate::limits::{FRAME_BYTES, KERNEL_NAME_BYTES, NAME_BYTES, ROTATION_BYTES};
use crate::names::RangeId;
use crate::record::Recorder;
use crate::time::Moment;

/// The most frames that one step completes: a row with a full histogram and every name it needs.
pub(super) const FRAMES_PER_STEP: usize = 20;
const _: () = {
    // Records of a slice at most: the histogram's, a kernel's name, that of its parent with a domain
    // and a category, that of a thread, and six that are no slice. A frame may be part full at first.
    let names = KERNEL_NAME_BYTES.div_ceil(SLICE_BYTES) + 4 * NAME_BYTES.div_ceil(SLICE_BYTES);
    let records = histogram::MOST_SLICES + names + 6;
    let in_a_frame = (FrameBuilder::<FRAME_BYTES>::ROOM - HEADER_BYTES) / SLICE_RECORD_BYTES;
    assert!(records.div_ceil(in_a_frame) < FRAMES_PER_STEP);
};
/// What a step costs before it has written anything.
const STEP_WORK: usize = 16;

/// A window that is being written.
pub(super) struct Closing {
    pub moment: Moment,
    run: Run,
    is_last: bool,
    stage: Stage,
}

enum Stage {
    Run,
    /// The next fact or label.
    NewRunTexts(usize),
    /// The least row that may still be active.
    Rows(usize),
    /// The least row whose launches may have changed.
    Launches(usize),
    Rotation,
    Health,
}

/// Repeats names and totals, so that a log which starts late or loses frames becomes whole.
pub(super) struct Rotation {
    /// The run's texts come first, and then the rows.
    position: usize,
    /// Bytes sent that no window's allowance has paid for yet.
    debt: usize,
}

impl Rotation {
    pub const NEW: Self = Self { position: 0, debt: 0 };
}

/// What a closing window works on.
pub(super) struct Ledger {
    pub rows: Rows,
    pub catalog: Catalog,
    pub rotation: Rotation,
}

impl Closing {
    pub fn new(moment: Moment, run: Run, is_last: bool) -> Self {
        Self { moment, run, is_last, stage: Stage::Run }
    }

    /// Takes one step, and says whether it was the window's last.
    pub fn step(&mut self, ledger: &mut Ledger, recorder: &Recorder, out: &mut Outbox<'_>) -> bool {
        out.spend(STEP_WORK);
        self.stage = match self.stage {
            Stage::Run => {
                out.send(&Record::Run(self.run));
                Stage::NewRunTexts(0)
            }
            Stage::NewRunTexts(RUN_TEXTS..) => Stage::Rows(0),
            Stage::NewRunTexts(index) => {
                ledger.catalog.run_text(index, false, &recorder.names, out);
                Stage::NewRunTexts(index.wrapping_add(1))
            }
            Stage::Rows(from) => self.close_row(from, ledger, recorder, out),
            Stage::Launches(from) => self.close_launches(from, ledger, recorder, out),
            Stage::Rotation => self.rotate(ledger, recorder, out),
            Stage::Health => {
                for (number, value) in recorder.health.non_zero() {
                    out.send(&Record::Health(Counter { number, value }));
                }
                if self.is_last {
                    out.send(&Record::End(end::FINISHED));
                }
                out.flush();
                return true;
            }
        };
        false
    }

    fn close_row(
        &self,
        from: usize,
        ledger: &mut Ledger,
        recorder: &Recorder,
        out: &mut Outbox<'_>,
    ) -> Stage {
        let Ledger { rows, catalog, .. } = ledger;
        let Some(index) = rows.active.next(from) else { return Stage::Launches(0) };
        let (id, names) = (RangeId(index as u16), &recorder.names);
        rows.active.remove(index);
        catalog.introduce(id, names, out);
        if let Some(worst) =
            rows.get(id).and_then(|row| row.close_window(id, &self.moment, names, out))
        {
            catalog.explain(&worst, names, out);
        }
        Stage::Rows(index.wrapping_add(1))
    }

    fn close_launches(
        &self,
        from: usize,
        ledger: &mut Ledger,
        recorder: &Recorder,
        out: &mut Outbox<'_>,
    ) -> Stage {
        let Ledger { rows, catalog, rotation } = ledger;
        let Some((id, totals)) = recorder.launches.next(from) else {
            rotation.debt = rotation.debt.saturating_sub(ROTATION_BYTES);
            if self.is_last {
                rotation.position = 0;
            }
            return Stage::Rotation;
        };
        catalog.introduce(id, &recorder.names, out);
        if let Some(row) = rows.get(id) {
            row.close_launches(id, &totals, out);
        }
        Stage::Launches(id.index().wrapping_add(1))
    }

    /// A window repeats what its allowance pays for, and one round at most. The last one repeats all.
    fn rotate(&self, ledger: &mut Ledger, recorder: &Recorder, out: &mut Outbox<'_>) -> Stage {
        let (Ledger { rows, catalog, rotation }, names) = (ledger, &recorder.names);
        if rotation.debt >= ROTATION_BYTES && !self.is_last {
            return Stage::Health;
        }
        if rotation.position == 0 {
            catalog.begin_round();
        }
        let before = out.work;
        if let Some(from) = rotation.position.checked_sub(RUN_TEXTS) {
            let Some(index) = catalog.rows.next(from) else {
                rotation.position = 0;
                return Stage::Health;
            };
            let id = RangeId(index as u16);
            catalog.describe(id, names, out);
            if let Some(worst) = rows.get(id).and_then(|row| row.repeat(id, &self.moment, out)) {
                catalog.explain(&worst, names, out);
            }
            rotation.position = index.wrapping_add(RUN_TEXTS);
        } else {
            catalog.run_text(rotation.position, true, names, out);
        }
        rotation.position = rotation.position.wrapping_add(1);
        rotation.debt = rotation.debt.saturating_add(out.work.saturating_sub(before));
        Stage::Rotation
    }
}
