//! The space in the frame queue that one step of a closing window may need.

use crate::bound::Turns;
use crate::collect::histogram::{BUCKETS, FULL_SLICE_BYTES, MOST_BYTES};
use crate::collect::stages::PACKING_WORK;
use crate::frame::outbox::{Allowance, RECORDS_PER_POLL};
use crate::frame::records::{Counter, Row, SLICE_BYTES, Text, ThreadReading};
use crate::frame::write::{FrameBuilder, HEADER_BYTES, SLICE_RECORD_BYTES, record_bytes};
use crate::limits::*;
use crate::model::{Health, Instance, Timing};

const TIMING: usize = record_bytes::<(u16, Timing)>();
const INSTANCE: usize = record_bytes::<(u16, Instance)>();

/// A row's figures, with the longest histogram.
const FIGURES: Packing = {
    let figures = Packing::FULL.records(2, TIMING).records(1, INSTANCE);
    let figures = figures.records(MOST_BYTES / FULL_SLICE_BYTES, SLICE_RECORD_BYTES);
    let rest = SLICE_RECORD_BYTES - SLICE_BYTES + MOST_BYTES % FULL_SLICE_BYTES;
    figures.records(1, rest).explanation()
};

/// The rotation has most around a description. Other steps have a part of this.
const REPETITION: Packing = {
    let name_bytes = if LONG_KERNEL_NAMES == 0 { NAME_BYTES } else { KERNEL_NAME_BYTES };
    let described = Packing::FULL.description(name_bytes).records(3, TIMING).records(1, INSTANCE);
    described.explanation().records(2, TIMING)
};

const CHAINS: Packing = Packing::FULL.text(if HAS_CHAINS { CHAIN_BYTES } else { 0 });
const READINGS: Packing =
    Packing::FULL.records(INCIDENT_READINGS, record_bytes::<(u32, ThreadReading)>());

/// Every counter and the End, after which the frame is completed.
const HEALTH_FRAMES: usize = {
    const COUNTER: usize = record_bytes::<Counter>();
    Packing::FULL.records(Health::LAST as usize, COUNTER).records(1, COUNTER).completed + 1
};

/// The most frames that one step completes. Shorter records never take more frames.
pub(crate) const FRAMES_PER_STEP: usize = greater(
    greater(greater(FIGURES.completed, REPETITION.completed), HEALTH_FRAMES),
    greater(CHAINS.completed, READINGS.completed),
);

/// What a poll writes before it stops, and one more step.
#[inline(always)]
pub(crate) fn allowance() -> Allowance {
    /// Besides its slices of a histogram and of a long text, a step has a few descriptions or the health counters.
    const RECORDS: usize = MOST_BYTES / FULL_SLICE_BYTES
        + greater(KERNEL_NAME_BYTES, CHAIN_BYTES) / SLICE_BYTES
        + INCIDENT_READINGS
        + 48;
    /// Two frames that follow each other have more than one can hold.
    const FRAMES: usize =
        2 * WINDOW_WORK_PER_POLL / (FrameBuilder::<FRAME_BYTES>::CAPACITY - HEADER_BYTES) + 2;
    Allowance {
        work: Turns::allow::<
            { WINDOW_WORK_PER_POLL + greater(BUCKETS, SLICE_BYTES / 4 * PACKING_WORK) + 64 },
        >(),
        records: Turns::allow::<{ RECORDS_PER_POLL + RECORDS }>(),
        frames: Turns::allow::<{ FRAMES + FRAMES_PER_STEP }>(),
    }
}

const fn greater(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

const _: () = assert!(
    FRAMES_PER_STEP <= QUEUED_FRAMES,
    "QUEUED_FRAMES is too small for one row's names and histogram in frames of FRAME_BYTES"
);

#[derive(Clone, Copy)]
struct Packing {
    completed: usize,
    space: usize,
}

#[allow(
    clippy::arithmetic_side_effects,
    reason = "it runs in the compiler, which refuses overflow"
)]
impl Packing {
    /// The frame in the making has no space left.
    const FULL: Self = Self { completed: 0, space: 0 };

    /// @relation(TIME-6, scope=function)
    const fn records(mut self, mut count: usize, bytes: usize) -> Self {
        while count > 0 {
            if bytes > self.space {
                let space = FrameBuilder::<FRAME_BYTES>::CAPACITY - HEADER_BYTES;
                self = Self { completed: self.completed + 1, space };
            }
            (self.space, count) = (self.space - bytes, count - 1);
        }
        self
    }

    const fn text(self, bytes: usize) -> Self {
        // With the varint of the slice's length.
        let head = record_bytes::<Text>() + 2;
        let whole = self.records(bytes / SLICE_BYTES, head + SLICE_BYTES);
        whole.records(1, head + bytes % SLICE_BYTES)
    }

    /// An instance's parent and thread.
    const fn explanation(self) -> Self {
        let parent = self.description(NAME_BYTES);
        if NAMED_THREADS == 0 { parent } else { parent.text(NAME_BYTES) }
    }

    /// A row, with its name, domain and category.
    const fn description(self, name_bytes: usize) -> Self {
        let row = self.records(1, record_bytes::<Row>()).records(1, record_bytes::<u16>());
        let named = row.text(name_bytes).text(NAME_BYTES);
        if CATEGORIES == 0 { named } else { named.text(NAME_BYTES) }
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/capacity.rs"]
mod tests;
