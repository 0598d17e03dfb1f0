//! Sums the histograms of windows, and reads percentiles from the sum.

use super::Malformed;
use rangekeeper_core::frame::records::Histogram as Slice;
use rangekeeper_core::frame::{buckets, read};
use std::collections::BTreeMap;

/// Counts by their bucket's midpoint, so that histograms of different precisions merge.
#[derive(Default)]
pub struct Histogram {
    counts: BTreeMap<u64, u64>,
    samples: u64,
}

impl Histogram {
    pub fn samples(&self) -> u64 {
        self.samples
    }

    pub fn merge(&mut self, other: &Self) {
        for (&midpoint_ns, &count) in &other.counts {
            self.add(midpoint_ns, count);
        }
    }

    /// The midpoint of the bucket that holds the nearest rank.
    pub fn percentile_ns(&self, percent: u8) -> Option<u64> {
        let rank = (u128::from(self.samples) * u128::from(percent)).div_ceil(100).max(1);
        let mut passed = 0;
        self.counts.iter().find_map(|(&midpoint_ns, &count)| {
            passed += u128::from(count);
            (passed >= rank).then_some(midpoint_ns)
        })
    }

    fn add(&mut self, midpoint_ns: u64, count: u64) {
        let held = self.counts.entry(midpoint_ns).or_default();
        *held = held.saturating_add(count);
        self.samples = self.samples.saturating_add(count);
    }

    fn add_slice(&mut self, slice: Slice, counts: &[u8]) {
        for (bucket, count) in read::bucket_counts(slice.first_bucket, counts) {
            if let Some((least, greatest)) = buckets::bounds(bucket, slice.precision) {
                self.add(least.midpoint(greatest), count);
            }
        }
    }
}

/// A row's histograms. A window's joins the sum only once all its slices have come: a part holds
/// only the short or only the long durations, and would skew the percentiles.
#[derive(Default)]
pub struct Histograms {
    pub sum: Histogram,
    /// By window.
    incomplete: BTreeMap<u64, Histogram>,
}

impl Histograms {
    pub(super) fn add(
        &mut self,
        window: u64,
        slice: Slice,
        counts: &[u8],
    ) -> Result<(), Malformed> {
        let samples = samples_in(slice, counts).ok_or(Malformed)?;
        if samples == slice.total {
            self.sum.add_slice(slice, counts);
            return Ok(());
        }
        let part = self.incomplete.entry(window).or_default();
        part.add_slice(slice, counts);
        if part.samples == slice.total {
            self.sum.merge(part);
            self.incomplete.remove(&window);
        }
        Ok(())
    }

    pub fn incomplete(&self) -> u64 {
        self.incomplete.len() as u64
    }
}

/// The samples in a slice, if its buckets exist and it stays within its total.
fn samples_in(slice: Slice, counts: &[u8]) -> Option<u64> {
    let mut samples = 0_u64;
    for (bucket, count) in read::bucket_counts(slice.first_bucket, counts) {
        buckets::bounds(bucket, slice.precision)?;
        samples = samples.checked_add(count)?;
    }
    (slice.offset.checked_add(samples)? <= slice.total).then_some(samples)
}
