//! A row's durations in the open window, by bucket.

use crate::frame::body::Body;
use crate::frame::buckets;
use crate::frame::outbox::Outbox;
use crate::frame::records::{self, Record, SLICE_BYTES};
use crate::limits::{BUCKET_BYTES, HISTOGRAM_NS, HISTOGRAM_PRECISION};
use crate::memory::Array;
use crate::model::{RangeId, Timing};

const PRECISION: u8 = HISTOGRAM_PRECISION as u8;
const FIRST_BUCKET: usize = buckets::index(HISTOGRAM_NS.0, PRECISION);
pub(super) const BUCKETS: usize = buckets::index(HISTOGRAM_NS.1, PRECISION) + 1 - FIRST_BUCKET;
const COUNT_VARINT_BYTES: usize = (8 * BUCKET_BYTES).div_ceil(7);
/// A zero and a gap, as varints.
const GAP_BYTES: usize = 4;
const ENTRY_BYTES: usize = GAP_BYTES + COUNT_VARINT_BYTES;
/// Of a histogram in which every count is as long as can be. A gap is shorter than its buckets.
pub(super) const MOST_BYTES: usize = COUNT_VARINT_BYTES * BUCKETS;
/// Every slice but the last has more.
pub(super) const FULL_SLICE_BYTES: usize = SLICE_BYTES - ENTRY_BYTES;

/// Gives the unsigned integer of so many bytes.
trait Width {
    type Count;
}

impl Width for [u8; 2] {
    type Count = u16;
}

impl Width for [u8; 4] {
    type Count = u32;
}

pub(super) struct Histogram(Array<<[u8; BUCKET_BYTES] as Width>::Count, BUCKETS, 16>);

#[inline(always)]
fn place_of(nanos: u64) -> usize {
    let (shortest, longest) = HISTOGRAM_NS;
    buckets::index(nanos.clamp(shortest, longest), PRECISION).wrapping_sub(FIRST_BUCKET)
}

impl Histogram {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const EMPTY: Self = Self(Array::new());

    /// Whether the sample was taken: a bucket may be full.
    ///
    /// @relation(DATA-4, scope=function)
    #[inline(always)]
    pub fn add(&mut self, nanos: u64) -> bool {
        let bucket = self.0.claim_mut(place_of(nanos));
        bucket.and_then(|count| count.checked_add(1).map(|more| *count = more)).is_some()
    }

    /// Sends the histogram of the samples in `window`, and empties it unless that is for a preview.
    ///
    /// @relation(DATA-4, scope=function)
    pub fn send(&mut self, row: RangeId, window: &Timing, out: &mut Outbox<'_>) {
        let (first, last) = (place_of(window.min_ns), place_of(window.max_ns));

        let mut slice = Slice::new(row, window.count.saturating_sub(window.tallied));
        for place in first..last.wrapping_add(1) {
            out.spend::<1>();
            let Some(count) = self.0.get_mut(place).filter(|count| **count != 0) else { continue };
            if slice.length > FULL_SLICE_BYTES {
                slice.send(out);
            }
            slice.add(place.wrapping_add(FIRST_BUCKET), *count);
            if !out.is_preview() {
                *count = 0;
            }
        }
        slice.send(out);
    }
}

/// The slice that is being filled.
struct Slice {
    head: records::Histogram,
    samples: u64,
    next_bucket: usize,
    length: usize,
    bytes: [u8; SLICE_BYTES],
}

impl Slice {
    fn new(row: RangeId, total: u64) -> Self {
        let head = records::Histogram {
            row: row.0,
            precision: PRECISION,
            total,
            offset: 0,
            first_bucket: 0,
        };
        Self { head, samples: 0, next_bucket: 0, length: 0, bytes: [0; SLICE_BYTES] }
    }

    fn add(&mut self, bucket: usize, count: impl Into<u32>) {
        let count = count.into();
        if self.length == 0 {
            self.head.first_bucket = bucket as u16;
        } else if bucket != self.next_bucket {
            self.varint(0);
            self.varint(bucket.wrapping_sub(self.next_bucket) as u32);
        }
        self.varint(count);
        self.next_bucket = bucket.wrapping_add(1);
        self.samples = self.samples.wrapping_add(count.into());
    }

    #[inline(never)]
    fn varint(&mut self, value: u32) {
        let space = self.bytes.get_mut(self.length..).unwrap_or_default();
        let mut body = Body::new(space);
        let written = body.varint_within::<5>(value.into()).map_or(0, |()| body.length);
        self.length = self.length.wrapping_add(written);
    }

    fn send(&mut self, out: &mut Outbox<'_>) {
        if let Some(counts @ [_, ..]) = self.bytes.get(..self.length) {
            out.send(&Record::Histogram(self.head, counts));
        }
        (self.head.offset, self.length) = (self.samples, 0);
    }
}
