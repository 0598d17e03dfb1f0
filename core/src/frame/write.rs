//! Packs records into a frame.

use super::body::Body;
use super::envelope::{self, CHECKSUM_BYTES, PREFIX_BYTES, SMALLEST_FRAME};
use super::records::{
    Counter, Header, Histogram, Incident, Preview, Record, Row, Run, SLICE_BYTES, Span, State,
    Text, ThreadReading, kind,
};
use crate::bound::{at_most, within};
use crate::limits::{
    HAS_CALLS, HAS_CHAINS, HAS_FLIGHT_RECORDER, HAS_IDS, HAS_SCOPES, ID_WORDS, IS_MICROCONTROLLER,
};
use crate::model::{Configuration, Detail, Findings, Instance, Launches, Rule, Timing, Values};
use postcard::experimental::max_size::MaxSize;
use serde::Serialize;

/// A record's kind and length.
const RECORD_PREFIX_BYTES: usize = 2;

/// The longest record with these fields, with its kind and length.
pub(crate) const fn record_bytes<Fields: MaxSize>() -> usize {
    RECORD_PREFIX_BYTES.saturating_add(Fields::POSTCARD_MAX_SIZE)
}

/// The longest header, with its kind and length.
pub(crate) const HEADER_BYTES: usize = record_bytes::<Header>();
/// The longest record: what the smallest frame has left beside its header.
pub(crate) const RECORD_BYTES: usize =
    SMALLEST_FRAME - PREFIX_BYTES - CHECKSUM_BYTES - HEADER_BYTES;
const BODY_BYTES: usize = RECORD_BYTES - RECORD_PREFIX_BYTES;
/// A slice, with the varint of its length.
const SLICE_FIELD_BYTES: usize = SLICE_BYTES + 2;
/// The longest record with a slice.
pub(crate) const SLICE_RECORD_BYTES: usize = record_bytes::<Histogram>() + SLICE_FIELD_BYTES;

const _: () = {
    assert!(BODY_BYTES <= u8::MAX as usize);
    assert!(Run::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Counter::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Row::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Text::POSTCARD_MAX_SIZE + SLICE_FIELD_BYTES <= BODY_BYTES);
    assert!(<(u16, Timing)>::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(<(u16, Instance)>::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Histogram::POSTCARD_MAX_SIZE + SLICE_FIELD_BYTES <= BODY_BYTES);
    assert!(<(u16, Launches)>::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Configuration::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Rule::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(<(u16, Findings)>::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(<(u32, ThreadReading)>::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(State::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Incident::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Span::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(<(u16, Values)>::POSTCARD_MAX_SIZE <= BODY_BYTES);
    // A slice is the longest record, and a preview's header is longer than any other.
    assert!(SLICE_RECORD_BYTES + Preview::POSTCARD_MAX_SIZE <= RECORD_BYTES);
};

/// A frame of `N` bytes that is being filled.
pub struct FrameBuilder<const N: usize> {
    bytes: [u8; N],
    /// Bytes of records so far.
    used: usize,
}

impl<const N: usize> FrameBuilder<N> {
    /// Bytes for records, the header included.
    pub(crate) const CAPACITY: usize = N - PREFIX_BYTES - CHECKSUM_BYTES;

    pub const fn new() -> Self {
        Self { bytes: [0; N], used: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// Appends a record and returns its length, or `None` if the frame has no space for it.
    ///
    /// @relation(DATA-22, scope=function)
    pub fn push(&mut self, record: &Record<'_>) -> Option<usize> {
        let space = self.bytes.get_mut(PREFIX_BYTES..)?.get_mut(self.used..Self::CAPACITY)?;
        let (prefix, body) = space.split_first_chunk_mut()?;
        let (kind, length) = encode(record, body)?;
        *prefix = [kind, u8::try_from(length).ok()?];
        let length = length.saturating_add(RECORD_PREFIX_BYTES);
        self.used = self.used.saturating_add(length);
        Some(length)
    }

    /// Completes the frame. The next record begins a new one.
    ///
    /// @relation(DATA-22, scope=function)
    pub fn finish(&mut self) -> &[u8; N] {
        if let Some(padding) = self.bytes.get_mut(PREFIX_BYTES.saturating_add(self.used)..) {
            within!(N, padding.fill(0));
        }
        self.used = 0;
        envelope::seal(&mut self.bytes);
        &self.bytes
    }
}

impl<const N: usize> Default for FrameBuilder<N> {
    fn default() -> Self {
        Self::new()
    }
}

/// Returns the record's kind and length.
///
/// @relation(DATA-22, scope=function)
fn encode(record: &Record<'_>, out: &mut [u8]) -> Option<(u8, usize)> {
    let mut body = Body::new(out);
    Some(match record {
        Record::Header(it) => body.put(it)?.of(kind::HEADER),
        Record::Run(it) => body.put(it)?.of(kind::RUN),
        Record::Health(it) => body.put(it)?.of(kind::HEALTH),
        Record::Row(it) => body.put(it)?.of(kind::ROW),
        Record::Text(it, bytes) => body.put(it)?.put_bytes(bytes)?.of(kind::TEXT),
        Record::Window(row, it) => body.put(row)?.put(it)?.of(kind::WINDOW),
        Record::Lifetime(row, it) => body.put(row)?.put(it)?.of(kind::LIFETIME),
        Record::Worst(row, it) => body.put(row)?.put(it)?.detail(it)?.of(kind::WORST),
        Record::Histogram(it, counts) => body.put(it)?.put_bytes(counts)?.of(kind::HISTOGRAM),
        Record::WindowValues(row, it) => body.put(row)?.put(it)?.of(kind::WINDOW_VALUES),
        Record::LifetimeValues(row, it) => body.put(row)?.put(it)?.of(kind::LIFETIME_VALUES),
        Record::End(reason) => body.put(reason)?.of(kind::END),
        Record::WindowLaunches(row, it) => body.put(row)?.put(it)?.of(kind::WINDOW_LAUNCHES),
        Record::LifetimeLaunches(row, it) => body.put(row)?.put(it)?.of(kind::LIFETIME_LAUNCHES),
        Record::Configuration(it) => body.put(it)?.of(kind::CONFIGURATION),
        Record::Rule(it) => body.put(it)?.tail(&it.budget.tail())?.of(kind::RULE),
        Record::WindowFindings(row, it) => body.findings(row, it)?.of(kind::WINDOW_FINDINGS),
        Record::LifetimeFindings(row, it) => body.findings(row, it)?.of(kind::LIFETIME_FINDINGS),
        Record::WindowPeriods(row, it) => body.put(row)?.put(it)?.of(kind::WINDOW_PERIODS),
        Record::LifetimePeriods(row, it) => body.put(row)?.put(it)?.of(kind::LIFETIME_PERIODS),
        Record::Open(row, it) => body.put(row)?.put(it)?.detail(it)?.of(kind::OPEN),
        Record::State(it) => body.put(it)?.of(kind::STATE),
        Record::Incident(it) => body.put(it)?.detail(&it.instance)?.of(kind::INCIDENT),
        Record::Span(it) => body.put(it)?.detail(&it.instance)?.of(kind::SPAN),
        Record::RepeatingIds(row) => body.put(row)?.of(kind::REPEATING_IDS),
        Record::Timeouts(it) => body.put(it)?.of(kind::TIMEOUTS),
        Record::Preview(_, _) if IS_MICROCONTROLLER => return None,
        Record::Preview(header, it) => body.put(header)?.put(it)?.of(kind::PREVIEW),
        Record::WindowCalls(..) | Record::LifetimeCalls(..) if !HAS_CALLS => return None,
        Record::WindowCalls(pair, it) => body.put(pair)?.put(it)?.of(kind::WINDOW_CALLS),
        Record::LifetimeCalls(pair, it) => body.put(pair)?.put(it)?.of(kind::LIFETIME_CALLS),
        Record::Stages(_) if !HAS_CHAINS => return None,
        Record::Stages(bytes) => body.put_bytes(bytes)?.of(kind::STAGES),
        Record::Earlier(_) | Record::Reading(..) if !HAS_FLIGHT_RECORDER => return None,
        Record::Earlier(it) => body.put(it)?.of(kind::EARLIER),
        Record::Reading(incident, it) => body.put(incident)?.put(it)?.of(kind::READING),
    })
}

impl Body<'_> {
    /// Fields at a record's end, which are left out if they say nothing.
    fn tail<T: Serialize + Default + PartialEq>(&mut self, tail: &T) -> Option<&mut Self> {
        if *tail == T::default() { Some(self) } else { self.put(tail) }
    }

    fn findings(&mut self, row: &u16, findings: &Findings) -> Option<&mut Self> {
        self.put(row)?.put(findings)?.tail(&findings.tail())
    }

    fn detail(&mut self, Instance { detail, .. }: &Instance) -> Option<&mut Self> {
        if !(HAS_IDS || HAS_SCOPES) || *detail == Detail::default() {
            return Some(self);
        }
        at_most!(ID_WORDS, &detail.id.0)
            .try_fold(self.put(&detail.is_scope)?, |body, word| body.put(word))
    }

    fn of(&self, kind: u8) -> (u8, usize) {
        (kind, self.length)
    }
}

#[cfg(test)]
#[path = "../../tests/unit/write.rs"]
mod tests;
