//! Holds what all the runs of a log add up to against the limits.

use super::{Run, Span};
use crate::input::Frame;
use crate::limits::{Limits, PastLimit};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Default)]
pub struct Usage {
    pub limits: Limits,
    /// The sum of [`Run::size`].
    amounts: [AtomicUsize; 3],
}

impl Usage {
    /// Adds a frame to its run, and says whether it is new and in the span.
    pub fn add(&self, run: &mut Run, frame: &Frame<'_>, span: &Span) -> Result<bool, PastLimit> {
        let before = run.size();
        let is_taken = run.add(frame, span);
        let (after, Limits { runs, names, gaps }) = (run.size(), self.limits);
        let limits = [("runs", runs), ("names", names), ("gaps", gaps)];
        for (index, (what, limit)) in limits.into_iter().enumerate() {
            if after[index] != before[index] {
                self.amounts[index].fetch_add(after[index].wrapping_sub(before[index]), Relaxed);
            }
            if self.amounts[index].load(Relaxed) > limit {
                return Err(PastLimit { what, limit });
            }
        }
        Ok(is_taken)
    }
}
