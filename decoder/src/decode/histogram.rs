//! Sums the histograms of windows.

use super::Malformed;
use rangekeeper_core::frame::records::Histogram as Slice;
use rangekeeper_core::frame::{buckets, read};
use std::collections::BTreeMap;

/// A bucket's key and count. The key is its precision above its index, so that histograms of
/// different precisions merge.
type Entry = (usize, u64);

const INDEX_BITS: u32 = 16;

/// So many durations were from `low_ns` to `high_ns`, both included.
#[derive(Clone, Copy)]
pub struct Bucket {
    pub low_ns: u64,
    pub high_ns: u64,
    pub count: u64,
}

#[derive(Clone, Default)]
pub struct Histogram {
    /// In rising order.
    buckets: Vec<Entry>,
    samples: u64,
}

impl Histogram {
    pub fn samples(&self) -> u64 {
        self.samples
    }

    pub fn merge(&mut self, other: &Self) {
        self.add(&other.buckets, other.samples);
    }

    /// For a duration that the host has worked out.
    pub(super) fn add_one(&mut self, nanos: u64) {
        const PRECISION: u8 = 6;
        self.add(
            &[(usize::from(PRECISION) << INDEX_BITS | buckets::index(nanos, PRECISION), 1)],
            1,
        );
    }

    /// Those that are not empty, by their midpoints. Buckets of two precisions may overlap.
    pub fn buckets(&self) -> Vec<Bucket> {
        let bucket = |&(key, count): &Entry| {
            let (low_ns, high_ns) =
                buckets::bounds(key % (1 << INDEX_BITS), (key >> INDEX_BITS) as u8)?;
            (count > 0).then_some(Bucket { low_ns, high_ns, count })
        };
        let mut all: Vec<_> = self.buckets.iter().filter_map(bucket).collect();
        all.sort_unstable_by_key(|bucket| bucket.low_ns.midpoint(bucket.high_ns));
        all
    }

    /// The bucket that holds the sample of this rank, from 1.
    pub fn ranked(&self, rank: u64) -> Option<Bucket> {
        let mut passed = 0_u64;
        self.buckets().into_iter().find(|bucket| {
            passed = passed.saturating_add(bucket.count);
            passed >= rank
        })
    }

    /// `more` is in rising order, and most often its next bucket is our next.
    fn add(&mut self, more: &[Entry], samples: u64) {
        self.samples = self.samples.saturating_add(samples);
        let Some(&(first, _)) = more.first() else { return };
        if self.buckets.is_empty() {
            return self.buckets.extend_from_slice(more);
        }
        let mut at = self.buckets.partition_point(|bucket| bucket.0 < first);
        let mut more = more.iter().peekable();
        while let Some(&&(key, count)) = more.peek() {
            match self.buckets.get_mut(at) {
                Some(bucket) if bucket.0 == key => {
                    bucket.1 = bucket.1.saturating_add(count);
                    more.next();
                }
                Some(bucket) if bucket.0 < key => {}
                _ => {
                    self.buckets.insert(at, (key, count));
                    more.next();
                }
            }
            at += 1;
        }
    }
}

/// By row and window: the histograms that still lack a slice. One joins its row's sum only when it
/// is whole, because a part holds only the short or only the long durations.
#[derive(Clone, Default)]
pub struct Incomplete(BTreeMap<(u16, u64), Histogram>);

impl Incomplete {
    pub(super) fn add(
        &mut self,
        sum: &mut Histogram,
        window: u64,
        slice: Slice,
        counts: &[u8],
    ) -> Result<(), Malformed> {
        // A record has at most this many bytes, and a bucket takes one at least.
        let mut buckets = heapless::Vec::<Entry, { u8::MAX as usize }>::new();
        let (mut samples, precision) = (0_u64, slice.precision);
        let known = if precision > buckets::MAX_PRECISION { 0 } else { buckets::count(precision) };
        for (index, count) in read::bucket_counts(slice.first_bucket, counts) {
            samples = samples.checked_add(count).filter(|_| index < known).ok_or(Malformed)?;
            let key = usize::from(precision) << INDEX_BITS | index;
            buckets.push((key, count)).map_err(|_| Malformed)?;
        }
        if slice.offset.checked_add(samples).is_none_or(|end| end > slice.total) {
            return Err(Malformed);
        }
        if samples == slice.total {
            sum.add(&buckets, samples);
            return Ok(());
        }
        let part = self.0.entry((slice.row, window)).or_default();
        part.add(&buckets, samples);
        if part.samples == slice.total {
            sum.merge(part);
            self.0.remove(&(slice.row, window));
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
