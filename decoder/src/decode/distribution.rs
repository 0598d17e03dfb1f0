//! The durations of any number of instances: of a window, a stretch of windows, or whole runs.

use super::Histogram;
use rangekeeper_core::model::Timing;

/// Tallied samples, and those of a lost frame, may be in only one of the two.
#[derive(Clone, Default)]
pub struct Distribution {
    pub timing: Timing,
    pub histogram: Histogram,
}

impl Distribution {
    pub fn merge(&mut self, other: &Self) {
        self.timing.merge(&other.timing);
        self.histogram.merge(&other.histogram);
    }

    pub fn add(&mut self, nanos: u64) {
        self.timing.merge(&Timing::of(nanos));
        self.histogram.add_one(nanos);
    }

    pub fn min_ns(&self) -> Option<u64> {
        (self.timing.count > 0).then_some(self.timing.min_ns)
    }

    pub fn max_ns(&self) -> Option<u64> {
        (self.timing.count > 0).then_some(self.timing.max_ns)
    }

    /// The midpoint of the nearest rank's bucket, within the extremes if those are known.
    pub fn percentile_ns(&self, percent: u8) -> Option<u64> {
        let rank =
            (u128::from(self.histogram.samples()) * u128::from(percent)).div_ceil(100).max(1);
        let nanos = self.histogram.ranked(rank as u64).map(|it| it.low_ns.midpoint(it.high_ns))?;
        // Not `clamp`, which panics on a log whose minimum is above its maximum.
        Some(nanos.max(self.min_ns().unwrap_or(0)).min(self.max_ns().unwrap_or(u64::MAX)))
    }

    /// Whether the percentiles rest on fewer samples than the other figures.
    pub fn is_thinned(&self) -> bool {
        self.histogram.samples() < self.timing.count
    }
}
