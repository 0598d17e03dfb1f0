//! A row's windows in a bounded number of stretches, whatever their order.

use super::{Distribution, Figures};
use std::ops::Range;

/// Windows that lie close together, merged.
#[derive(Default)]
pub struct Stretch {
    /// From the first one's beginning to the last one's end.
    pub extent: Range<u64>,
    /// The end of the first window that has the maximum.
    pub peak_at: u64,
    pub times: Distribution,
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
        if figures.times.timing.count == 0 {
            return;
        }
        let key = |start: u64| start >> self.shift;
        let is_before = |stretch: &Stretch| key(stretch.extent.start) < key(extent.start);
        let at = self.stretches.partition_point(is_before);
        if self.stretches.get(at).is_none_or(|it| key(it.extent.start) != key(extent.start)) {
            let empty =
                Stretch { extent: extent.clone(), peak_at: extent.end, ..Stretch::default() };
            self.stretches.insert(at, empty);
        }
        let (peak_at, misses) = (extent.end, figures.misses().unwrap_or(0));
        self.stretches[at].add(extent, peak_at, &figures.times, misses);
        while self.stretches.len() > self.most {
            self.thin();
        }
    }

    fn thin(&mut self) {
        self.shift += 1;
        self.stretches.dedup_by(|later, kept| {
            let is_same = later.extent.start >> self.shift == kept.extent.start >> self.shift;
            if is_same {
                kept.add(later.extent.clone(), later.peak_at, &later.times, later.misses);
            }
            is_same
        });
    }
}

impl Stretch {
    fn add(&mut self, extent: Range<u64>, peak_at: u64, times: &Distribution, misses: u64) {
        if (times.timing.max_ns, self.peak_at) > (self.times.timing.max_ns, peak_at) {
            self.peak_at = peak_at;
        }
        self.extent = self.extent.start.min(extent.start)..self.extent.end.max(extent.end);
        self.times.merge(times);
        self.misses = self.misses.saturating_add(misses);
    }
}
