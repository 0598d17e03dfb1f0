//! Starts and ends, waiting to be taken in the order of their times.

use crate::bound::within;
use crate::limits::ORDERED_EVENTS;
use crate::model::{Miss, Sample, Ticks};
use core::cmp::Ordering;
use heapless::binary_heap::{BinaryHeap, Min};

/// Those of the heap.
const LEVELS: usize = (ORDERED_EVENTS | 1).ilog2() as usize + 1;

#[derive(Clone, Copy)]
pub(super) struct Event {
    /// The earliest time at which a round must have begun, to be sure of all that came before.
    pub time: Ticks,
    /// Keeps events of one time in the order of their arrival.
    serial: u32,
    pub edge: Edge,
    pub sample: Sample,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edge {
    /// Of a range that is still open, and will come again.
    OpenStart,
    Start,
    End(Option<Miss>),
}

impl Event {
    /// A range may still begin on the very tick at which the round did, so a start waits one more.
    pub fn new(sample: &Sample, edge: Edge) -> Self {
        let time = match edge {
            Edge::End(_) => sample.end(),
            _ => Ticks(sample.start.0.saturating_add(1)),
        };
        Self { time, serial: 0, edge, sample: *sample }
    }
}

impl Ord for Event {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time.0, self.serial).cmp(&(other.time.0, other.serial))
    }
}

impl PartialOrd for Event {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Event {}

pub(super) struct Order {
    events: BinaryHeap<Event, Min, ORDERED_EVENTS>,
    serial: u32,
}

impl Order {
    pub const EMPTY: Self = Self { events: BinaryHeap::new(), serial: 0 };

    /// Whether there was space.
    ///
    /// @relation(DET-3, DET-5, scope=function)
    #[inline(never)]
    pub fn push(&mut self, event: Event) -> bool {
        self.serial = if self.events.is_empty() { 0 } else { self.serial.wrapping_add(1) };
        within!(LEVELS, self.events.push(Event { serial: self.serial, ..event }).is_ok())
    }

    /// @relation(DET-3, DET-5, scope=function)
    pub fn pop_until(&mut self, time: Ticks) -> Option<Event> {
        self.events.peek().filter(|event| event.time.0 <= time.0)?;
        within!(LEVELS, self.events.pop())
    }

    pub fn clear(&mut self) {
        self.events.clear();
    }
}

#[cfg(test)]
#[path = "../../tests/unit/order.rs"]
mod tests;
