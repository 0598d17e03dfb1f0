//! Merges the rows of runs.

use super::figures::{Range, Series, WorstInstance};
use super::identity::{Identity, Name};
use super::{Grouping, RunId};
use crate::decode::{self, Histogram};
use rangekeeper_core::frame::records::{Timing, Values};
use std::collections::BTreeMap;

pub struct Rows {
    grouping: Grouping,
    ranges: BTreeMap<Identity, Durations>,
    series: BTreeMap<Identity, Values>,
}

#[derive(Default)]
struct Durations {
    timing: Timing,
    histogram: Histogram,
    worst: Option<WorstInstance>,
}

/// The rows of a run that the report cannot show as they were meant.
#[derive(Clone, Copy, Default)]
pub struct Doubts {
    pub unknown_rows: u64,
    pub unnamed_rows: u64,
}

impl Rows {
    pub fn new(grouping: Grouping) -> Self {
        Self { grouping, ranges: BTreeMap::new(), series: BTreeMap::new() }
    }

    pub fn add(&mut self, run_id: RunId, run: &decode::Run) -> Doubts {
        let mut doubts = Doubts::default();
        for (&id, row) in &run.rows {
            let Some(mut identity) = Identity::new(run_id, run, id, row) else {
                doubts.unknown_rows += 1;
                continue;
            };
            let shown = row.timing().is_some() || row.values().is_some();
            doubts.unnamed_rows += u64::from(shown && !identity.is_whole());
            identity.run = self.grouping.split_runs.then_some(run_id);
            if self.grouping.merge_categories {
                identity.category = Name::EMPTY;
            }
            if let Some(timing) = row.timing() {
                let durations = self.ranges.entry(identity).or_default();
                durations.timing.merge(timing);
                durations.histogram.merge(&row.histograms.sum);
                let worst = row.worst.map(|worst| WorstInstance::new(run_id, run, worst));
                let both = worst.into_iter().chain(durations.worst.take());
                durations.worst = both.max_by_key(|worst| worst.duration_ns);
            } else if let Some(values) = row.values() {
                self.series.entry(identity).or_default().merge(values);
            }
        }
        doubts
    }

    pub fn finish(self) -> (Vec<Range>, Vec<Series>) {
        let ranges = self.ranges.into_iter();
        let ranges = ranges.map(|(id, all)| Range::new(id, &all.timing, &all.histogram, all.worst));
        let series = self.series.into_iter().map(|(id, values)| Series::new(id, &values));
        (ranges.collect(), series.collect())
    }
}
