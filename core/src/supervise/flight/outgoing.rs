//! The incidents and spans of a closing window, on their way into frames.

use crate::frame::records::Earlier;
use crate::limits::{HAS_FLIGHT_RECORDER, INCIDENT_SPANS};
use crate::model::{Moment, Sample, alarm};
use core::cmp::Ordering;
use heapless::Vec;

/// The incidents that a window keeps.
pub(super) const CAPTURES: usize = if HAS_FLIGHT_RECORDER { 3 } else { 0 };
/// That of the run's end.
pub(super) const ENDINGS: usize = HAS_FLIGHT_RECORDER as usize;
/// Those, and a quarter as many late spans for each of the last window's. Each has up to three other items.
const ITEMS: usize =
    (CAPTURES + ENDINGS) * (INCIDENT_SPANS + 3) + CAPTURES * (INCIDENT_SPANS / 4 + 3);

#[derive(Clone, Copy)]
pub(crate) struct KeptSpan {
    pub nanos: u64,
    /// Where there is no space, the least is left out.
    pub rank: u32,
    pub is_open: bool,
    pub sample: Sample,
}

impl Ord for KeptSpan {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.rank, self.nanos).cmp(&(other.rank, other.nanos))
    }
}

impl PartialOrd for KeptSpan {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for KeptSpan {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for KeptSpan {}

/// An incident without its row and instance, which would double the size of every item.
pub(crate) struct Head {
    pub number: u32,
    pub kind: u8,
    pub rule: u16,
    pub limit_ns: u64,
    pub spans: u16,
    pub left_out: u32,
    pub is_complete: bool,
}

impl Head {
    pub fn is_of_alarm(&self) -> bool {
        self.kind != alarm::OUTLIER
    }
}

/// A thread, and the time of it that an incident is about, on the monotonic time line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject {
    pub thread: u32,
    /// When the instance before began, or else `start_ns`.
    pub earlier_ns: u64,
    pub start_ns: u64,
    pub end_ns: u64,
}

impl Subject {
    pub(crate) fn new(sample: &Sample, ago_ns: u64, now: &Moment) -> Self {
        let [start_ns, end_ns] = [sample.start, sample.end()].map(|it| now.monotonic_at(it));
        Self {
            thread: sample.thread,
            earlier_ns: start_ns.saturating_sub(ago_ns),
            start_ns,
            end_ns,
        }
    }
}

/// An incident with its own instance, or a part of it.
pub(crate) enum Item {
    Incident {
        head: Head,
        span: KeptSpan,
        is_new: bool,
    },
    Span {
        incident: u32,
        span: KeptSpan,
    },
    Earlier(Earlier),
    /// Those of the sample's thread, from `ago_ns` before it.
    Readings {
        incident: u32,
        sample: Sample,
        ago_ns: u64,
    },
}

/// Written from the end.
pub(crate) struct Outgoing(Vec<Item, ITEMS>);

impl Outgoing {
    pub const EMPTY: Self = Self(Vec::new());

    pub(super) fn push(&mut self, item: Item) {
        // There is space for all that a window can hold.
        let _ = self.0.push(item);
    }

    pub fn pop(&mut self) -> Option<Item> {
        self.0.pop()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/outgoing.rs"]
mod tests;
