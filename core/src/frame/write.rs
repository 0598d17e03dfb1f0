//! Packs records into a frame.
//!
//! @relation(DATA-22, scope=file)

use super::envelope::{self, CHECKSUM_BYTES, PREFIX_BYTES, SMALLEST_FRAME};
use super::records::{
    Configuration, Counter, Detail, Findings, Header, Histogram, Incident, Instance, Launches,
    Record, Row, Rule, Run, SLICE_BYTES, Span, State, Text, Timing, Values, kind,
};
use crate::limits::{HAS_IDS, HAS_SCOPES};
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
    assert!(State::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Incident::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(Span::POSTCARD_MAX_SIZE <= BODY_BYTES);
    assert!(<(u16, Values)>::POSTCARD_MAX_SIZE <= BODY_BYTES);
};

/// A frame of `N` bytes that is being filled.
pub struct FrameBuilder<const N: usize> {
    bytes: [u8; N],
    /// Bytes of records so far.
    used: usize,
}

impl<const N: usize> FrameBuilder<N> {
    /// Bytes for records, the header included.
    pub(crate) const ROOM: usize = N - PREFIX_BYTES - CHECKSUM_BYTES;

    pub const fn new() -> Self {
        Self { bytes: [0; N], used: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// Appends a record and returns its length, or `None` if the frame has no room for it.
    pub fn push(&mut self, record: &Record<'_>) -> Option<usize> {
        let room = self.bytes.get_mut(PREFIX_BYTES..)?.get_mut(self.used..Self::ROOM)?;
        let (prefix, body) = room.split_first_chunk_mut()?;
        let (kind, length) = encode(record, body)?;
        *prefix = [kind, u8::try_from(length).ok()?];
        let length = length.saturating_add(RECORD_PREFIX_BYTES);
        self.used = self.used.saturating_add(length);
        Some(length)
    }

    /// Completes the frame. The next record begins a new one.
    pub fn finish(&mut self) -> &[u8; N] {
        if let Some(padding) = self.bytes.get_mut(PREFIX_BYTES.saturating_add(self.used)..) {
            padding.fill(0);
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

fn encode(record: &Record<'_>, out: &mut [u8]) -> Option<(u8, usize)> {
    fn body(kind: u8, fields: &impl Serialize, out: &mut [u8]) -> Option<(u8, usize)> {
        Some((kind, postcard::to_slice(fields, out).ok()?.len()))
    }
    fn detailed(
        (kind, fields): (u8, &impl Serialize),
        Instance { detail, .. }: &Instance,
        out: &mut [u8],
    ) -> Option<(u8, usize)> {
        let (_, length) = body(kind, fields, out)?;
        if !(HAS_IDS || HAS_SCOPES) || *detail == Detail::default() {
            return Some((kind, length));
        }
        Some((kind, length.saturating_add(body(kind, detail, out.get_mut(length..)?)?.1)))
    }
    match record {
        Record::Header(header) => body(kind::HEADER, header, out),
        Record::Run(run) => body(kind::RUN, run, out),
        Record::Health(counter) => body(kind::HEALTH, counter, out),
        Record::Row(row) => body(kind::ROW, row, out),
        Record::Text(text, bytes) => body(kind::TEXT, &(text, bytes), out),
        Record::Window(row, timing) => body(kind::WINDOW, &(row, timing), out),
        Record::Lifetime(row, timing) => body(kind::LIFETIME, &(row, timing), out),
        Record::Worst(row, instance) => detailed((kind::WORST, &(row, instance)), instance, out),
        Record::Histogram(slice, counts) => body(kind::HISTOGRAM, &(slice, counts), out),
        Record::WindowValues(row, values) => body(kind::WINDOW_VALUES, &(row, values), out),
        Record::LifetimeValues(row, values) => body(kind::LIFETIME_VALUES, &(row, values), out),
        Record::End(reason) => body(kind::END, reason, out),
        Record::WindowLaunches(row, all) => body(kind::WINDOW_LAUNCHES, &(row, all), out),
        Record::LifetimeLaunches(row, all) => body(kind::LIFETIME_LAUNCHES, &(row, all), out),
        Record::Configuration(it) => body(kind::CONFIGURATION, it, out),
        Record::Rule(it) => body(kind::RULE, it, out),
        Record::WindowFindings(row, it) => body(kind::WINDOW_FINDINGS, &(row, it), out),
        Record::LifetimeFindings(row, it) => body(kind::LIFETIME_FINDINGS, &(row, it), out),
        Record::WindowPeriods(row, it) => body(kind::WINDOW_PERIODS, &(row, it), out),
        Record::LifetimePeriods(row, it) => body(kind::LIFETIME_PERIODS, &(row, it), out),
        Record::Open(row, it) => detailed((kind::OPEN, &(row, it)), it, out),
        Record::State(it) => body(kind::STATE, it, out),
        Record::Incident(it) => detailed((kind::INCIDENT, it), &it.instance, out),
        Record::Span(it) => detailed((kind::SPAN, it), &it.instance, out),
        Record::RepeatingIds(row) => body(kind::REPEATING_IDS, row, out),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The assertions above hold each record to these.
    #[test]
    fn a_record_has_what_the_smallest_frame_leaves_beside_the_longest_header() {
        assert_eq!([HEADER_BYTES, RECORD_BYTES, BODY_BYTES], [62, 256 - 12 - 62, 180]);
    }
}
