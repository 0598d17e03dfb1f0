//! A row's windows in a bounded number of stretches, whatever their order.

use super::{Figures, Histogram};
use rangekeeper_core::model::Timing;
use std::ops::Range;

/// Windows that lie close together, merged.
pub struct Stretch {
    /// From the first one's beginning to the last one's end.
    pub extent: Range<u64>,
    /// The end of the first window that has the maximum.
    pub peak_at: u64,
    pub timing: Timing,
    pub histogram: Histogram,
    pub misses: u64,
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

    /// `extent` places the window on any scale.
    pub fn add(&mut self, extent: Range<u64>, figures: &Figures) {
        if figures.timing.count == 0 {
            return;
        }
        let key = |start: u64| start >> self.shift;
        let is_before = |stretch: &Stretch| key(stretch.extent.start) < key(extent.start);
        let at = self.stretches.partition_point(is_before);
        if self.stretches.get(at).is_none_or(|it| key(it.extent.start) != key(extent.start)) {
            let (timing, histogram, misses) = Default::default();
            let (extent, peak_at) = (extent.clone(), extent.end);
            self.stretches.insert(at, Stretch { extent, peak_at, timing, histogram, misses });
        }
        let (peak_at, misses) = (extent.end, figures.misses().unwrap_or(0));
        self.stretches[at].add(extent, peak_at, &figures.timing, &figures.histogram, misses);
        while self.stretches.len() > self.most {
            self.thin();
        }
    }

    fn thin(&mut self) {
        self.shift += 1;
        self.stretches.dedup_by(|later, kept| {
            let is_same = later.extent.start >> self.shift == kept.extent.start >> self.shift;
            if is_same {
                let Stretch { extent, peak_at, timing, histogram, misses } = later;
                kept.add(extent.clone(), *peak_at, timing, histogram, *misses);
            }
            is_same
        });
    }
}

impl Stretch {
    fn add(
        &mut self,
        extent: Range<u64>,
        peak_at: u64,
        timing: &Timing,
        histogram: &Histogram,
        misses: u64,
    ) {
        if (timing.max_ns, self.peak_at) > (self.timing.max_ns, peak_at) {
            self.peak_at = peak_at;
        }
        self.extent = self.extent.start.min(extent.start)..self.extent.end.max(extent.end);
        self.timing.merge(timing);
        self.histogram.merge(histogram);
        self.misses = self.misses.saturating_add(misses);
    }
}
