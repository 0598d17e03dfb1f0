//! What the frames of one window say of each row.

use super::histogram::Incomplete;
use super::row_map::RowMap;
use super::{Distribution, add_launches, has_fault, times};
use crate::input::Frame;
use rangekeeper_core::frame::records::{Header, Record};
use rangekeeper_core::model::{Findings, Launches, Timing, Values};

pub struct Window {
    /// Of any of its frames.
    pub header: Header,
    rows: RowMap<Figures>,
    incomplete: Incomplete,
}

/// A lost frame can take any of these, and leave the others.
#[derive(Clone, Default)]
pub struct Figures {
    pub times: Distribution,
    pub values: Values,
    /// If the row had a budget.
    pub findings: Option<Findings>,
    /// The times between its starts, if its budget limits those.
    pub periods: Timing,
    /// Of this GPU work, or inside this range.
    pub launches: Launches,
    /// The duration and the start of what may be its longest instance.
    pub(crate) worst: Option<(u64, u64)>,
}

impl Window {
    pub fn new(header: Header) -> Self {
        Self { header, rows: RowMap::default(), incomplete: Incomplete::default() }
    }

    /// Takes each of its frames once, in any order.
    pub fn add(&mut self, frame: &Frame<'_>) {
        for record in frame.records().flatten() {
            match record {
                Record::Window(id, timing) => self.rows.entry(id).times.timing.merge(&timing),
                Record::WindowValues(id, values) => self.rows.entry(id).values.merge(&values),
                Record::Histogram(slice, counts) => {
                    let sum = &mut self.rows.entry(slice.row).times.histogram;
                    // The run has counted a malformed one.
                    let _ = self.incomplete.add(sum, self.header.window, slice, counts);
                }
                Record::WindowFindings(id, found) => {
                    self.rows.entry(id).findings.get_or_insert_default().merge(&found);
                }
                Record::WindowPeriods(id, periods) => self.rows.entry(id).periods.merge(&periods),
                Record::WindowLaunches(id, launches) => {
                    add_launches(&mut self.rows.entry(id).launches, &launches)
                }
                // The rotation may also repeat the run's longest, which is no shorter.
                Record::Worst(id, it) => {
                    let rank = |(duration_ns, start_ns): &(u64, u64)| (*duration_ns, !*start_ns);
                    let worst = &mut self.rows.entry(id).worst;
                    *worst = worst
                        .iter()
                        .copied()
                        .chain([(it.duration_ns, it.start_ns)])
                        .min_by_key(rank);
                }
                // Where nothing was found, only this says that there was a budget.
                Record::LifetimeFindings(id, all) => {
                    let found = self.rows.entry(id).findings.get_or_insert_default();
                    (found.rule, found.value_rule) = (all.rule, all.value_rule);
                }
                _ => {}
            }
        }
    }

    /// A row, if something happened in it.
    pub fn row(&self, id: u16) -> Option<&Figures> {
        self.rows.get(id).filter(|row| !row.is_idle())
    }

    /// The rows in which something happened, by id.
    pub fn rows(&self) -> impl Iterator<Item = (u16, &Figures)> {
        self.rows.iter().filter(|(_, row)| !row.is_idle())
    }

    /// On the monotonic clock.
    pub fn opened_ns(&self) -> u64 {
        times::opened_ns(&self.header)
    }
}

impl Figures {
    pub fn merge(&mut self, other: &Self) {
        if other.times.timing.max_ns > self.times.timing.max_ns {
            self.worst = other.worst;
        }
        self.periods.merge(&other.periods);
        add_launches(&mut self.launches, &other.launches);
        self.times.merge(&other.times);
        self.values.merge(&other.values);
        if let Some(found) = &other.findings {
            self.findings.get_or_insert_default().merge(found);
        }
    }

    /// When its longest instance began, on the monotonic clock.
    pub fn worst_start_ns(&self) -> Option<u64> {
        self.worst
            .filter(|(duration_ns, _)| *duration_ns == self.times.timing.max_ns)
            .map(|it| it.1)
    }

    fn is_idle(&self) -> bool {
        self.times.timing.count | self.times.histogram.samples() | self.values.count == 0
            && self.launches == Launches::EMPTY
            && self.periods.count == 0
            && !self.has_fault()
    }

    /// One of its sums, unless what is left of the row shows that their frame is lost.
    pub fn sum(&self, sum: u64) -> Option<u64> {
        let has_run = self.times.histogram.samples() > 0 || self.misses() > Some(0);
        (self.times.timing.count | self.values.count > 0 || !has_run).then_some(sum)
    }

    /// Overruns and underruns, or values past their limits, if the row had a budget.
    pub fn misses(&self) -> Option<u64> {
        self.findings.map(|found| found.overruns.saturating_add(found.underruns))
    }

    /// The values past their limits, if it had any.
    pub fn value_misses(&self) -> Option<u64> {
        self.misses().filter(|_| self.findings.is_some_and(|found| found.value_rule != 0))
    }

    /// The greatest age of a timestamp, if any was judged.
    pub fn oldest_ns(&self) -> Option<u64> {
        self.findings.map(|found| found.oldest_ns).filter(|age_ns| *age_ns != 0)
    }

    pub fn mean_value(&self) -> Option<f64> {
        (self.values.valued > 0).then(|| self.values.sum / self.values.valued as f64)
    }

    pub fn has_fault(&self) -> bool {
        self.findings.as_ref().is_some_and(has_fault)
    }
}
