//! Folds frames into the state of each run. Memory follows runs, names and gaps.

mod calendar;
mod callers;
pub mod chain;
mod course;
mod distribution;
mod folds;
mod histogram;
mod namesakes;
mod open;
mod preview;
mod replay;
mod row;
mod row_map;
mod run;
mod sequence;
mod shared_ids;
mod span;
mod texts;
mod times;
mod trend;
mod usage;
mod window;

pub use calendar::When;
pub use callers::Caller;
pub use course::{Course, Stretches};
pub use distribution::Distribution;
pub use histogram::{Bucket, Histogram};
pub use open::Open;
pub use replay::{Replay, Reread, TakeWindow};
pub use row::{RowState, Worst, add_launches, has_fault};
pub use row_map::RowMap;
pub use run::Run;
pub use sequence::Numbers;
pub use shared_ids::share_ids;
pub use span::{Span, Time};
pub use trend::{Stretch, Trend};
pub use window::{Figures, Window};

use crate::input::{Damage, Frame, Take};
use crate::limits::PastLimit;
use anyhow::Result;
use indexmap::IndexMap;
use usage::Usage;

/// All that has been read.
#[derive(Default)]
pub struct Log {
    /// By id, in the order of their first frames.
    pub runs: IndexMap<u64, Run>,
    /// Nothing tells to which run a damaged frame belonged.
    pub damage: Damage,
    pub span: Span,
    pub usage: Usage,
    /// Those of the runs and the times that were not chosen.
    pub incidents_elsewhere: u64,
    /// They take a pass of their own over the instances of their stages.
    pub chains: Vec<chain::Joined>,
}

impl Log {
    /// For when all has been read: takes from each run's last preview what its windows lack, and shows that to `take`.
    pub fn settle(&mut self, take: Take<'_>) -> Result<()> {
        self.runs.values_mut().try_for_each(|run| run.settle(&self.span, take))
    }

    /// The same for a log to which more may be added. `None` if there is nothing to take.
    pub fn settled(&self) -> Option<Self> {
        self.runs.values().any(|run| run.previews.frames() != 0).then(|| {
            let mut log = Self {
                runs: self.runs.clone(),
                chains: self.chains.clone(),
                usage: Usage::default(),
                ..*self
            };
            log.settle(&mut |_| Ok(())).map(|()| log).ok()
        })?
    }

    /// Says whether the frame is new, and in the span. A preview's is not, until the log is settled.
    pub fn add(&mut self, frame: &Frame<'_>) -> Result<bool, PastLimit> {
        self.usage.add(self.runs.entry(frame.header.run).or_default(), frame, &self.span)
    }
}

/// A record that decodes, but contradicts itself.
struct Malformed;

/// The value that came in the frame with the highest sequence number.
#[derive(Clone)]
pub struct Latest<T>(Option<(u64, T)>);

impl<T> Latest<T> {
    fn offer(&mut self, sequence: u64, value: T) {
        if self.0.as_ref().is_none_or(|(latest, _)| sequence >= *latest) {
            self.0 = Some((sequence, value));
        }
    }

    pub fn get(&self) -> Option<&T> {
        self.0.as_ref().map(|(_, value)| value)
    }
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::read_stream;
    use crate::limits::Limits;
    use rangekeeper_core::frame::records::{Header, Record};
    use rangekeeper_core::frame::write::FrameBuilder;
    use rangekeeper_core::model::Timing;

    /// Reads a frame for each run, sequence number and row, under limits far below the real ones.
    fn read(frames: impl Iterator<Item = (u64, u64, u16)>) -> Result<(), String> {
        let mut bytes = Vec::new();
        for (run, sequence, row) in frames {
            let mut frame = FrameBuilder::<256>::new();
            frame.push(&Record::Header(Header { run, sequence, ..Header::default() })).unwrap();
            frame.push(&Record::Window(row, Timing::of(1))).unwrap();
            bytes.extend(frame.finish());
        }
        let mut log = Log::default();
        log.usage.limits = Limits { runs: 4, names: 6, gaps: 9 };
        let reading = read_stream("log", &bytes[..], &mut |frame| Ok(log.add(frame).map(drop)?));
        reading.map(drop).map_err(|error| format!("{error:#}"))
    }

    fn refusal(amount: &str) -> Result<(), String> {
        Err(format!(
            "log: the logs have more than {amount}, which is the limit: give fewer at a time"
        ))
    }

    #[test]
    fn each_limit_can_be_reached_and_not_passed() {
        let runs = |count| read((0..count).map(|run| (run, 0, 1)));
        assert_eq!([runs(4), runs(5)], [Ok(()), refusal("4 runs")]);
        let names = |count| read((0..count).map(|row| (row % 2, row / 2, row as u16)));
        assert_eq!([names(6), names(7)], [Ok(()), refusal("6 names")]);
        // The one window is an interval too.
        let gaps = |count| read((0..count).map(|index| (1, 2 * index, 1)));
        assert_eq!([gaps(8), gaps(9)], [Ok(()), refusal("9 gaps")]);
    }

    #[test]
    fn a_gap_that_has_been_filled_no_longer_counts() {
        assert_eq!(read((0..1000).map(|index| (1, index ^ 1, 1))), Ok(()));
    }
}
