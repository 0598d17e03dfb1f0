//! A row's windows in a bounded number of stretches, whatever their order.

use super::{Distribution, Figures};
use rangekeeper_core::model::{Findings, Timing};
use std::ops::Range;

/// Windows that lie close together, merged.
#[derive(Default)]
pub struct Stretch {
    /// From the first one's beginning to the last one's end.
    pub extent: Range<u64>,
    /// Where the first instance began that has the maximum, if that is known; or else the middle of its window.
    pub peak_at: u64,
    pub is_peak_known: bool,
    pub times: Distribution,
    /// Only a row with a budget has these.
    pub judged: Option<Box<(Findings, Timing)>>,
}

/// Windows share a stretch if their beginnings agree but for the lowest `shift` bits. That is as few
/// as keep the stretches within their number, so a row that seldom runs keeps its detail.
pub struct Trend {
    most: usize,
    shift: u32,
    /// In order.
    stretches: Vec<Stretch>,
}

impl Trend {
    pub fn new(most: usize) -> Self {
        Self { most: most.max(2), shift: 0, stretches: Vec::new() }
    }

    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// `extent` places the window on any scale, and `peak_at` its longest instance.
    pub fn add(&mut self, extent: Range<u64>, peak_at: Option<u64>, figures: &Figures) {
        if figures.times.timing.count | figures.periods.count == 0 {
            return;
        }
        let key = |start: u64| start >> self.shift;
        let is_before = |stretch: &Stretch| key(stretch.extent.start) < key(extent.start);
        let at = self.stretches.partition_point(is_before);
        if self.stretches.get(at).is_none_or(|it| key(it.extent.start) != key(extent.start)) {
            let empty = Stretch { extent: extent.clone(), peak_at: u64::MAX, ..Stretch::default() };
            self.stretches.insert(at, empty);
        }
        let peak = (peak_at.unwrap_or(extent.start.midpoint(extent.end)), peak_at.is_some());
        let judged = figures.findings.map(|found| (found, figures.periods));
        self.stretches[at].add(extent, peak, &figures.times, judged.as_ref());
        while self.stretches.len() > self.most {
            self.thin();
        }
    }

    fn thin(&mut self) {
        self.shift += 1;
        self.stretches.dedup_by(|later, kept| {
            let is_same = later.extent.start >> self.shift == kept.extent.start >> self.shift;
            if is_same {
                let peak = (later.peak_at, later.is_peak_known);
                kept.add(later.extent.clone(), peak, &later.times, later.judged.as_deref());
            }
            is_same
        });
    }
}

impl Stretch {
    fn add(
        &mut self,
        extent: Range<u64>,
        peak: (u64, bool),
        times: &Distribution,
        judged: Option<&(Findings, Timing)>,
    ) {
        if (times.timing.max_ns, self.peak_at) > (self.times.timing.max_ns, peak.0) {
            (self.peak_at, self.is_peak_known) = peak;
        }
        self.extent = self.extent.start.min(extent.start)..self.extent.end.max(extent.end);
        self.times.merge(times);
        if let Some((found, periods)) = judged {
            let all = self.judged.get_or_insert_default();
            all.0.merge(found);
            all.1.merge(periods);
        }
    }
}
