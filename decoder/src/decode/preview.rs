//! Previews: a window that was still open, as it stood at one moment. The latest whole one stands in for
//! whatever of that window never reached the log.

use crate::input::Frame;
use rangekeeper_core::frame::envelope::{CHECKSUM_BYTES, PREFIX_BYTES};
use rangekeeper_core::frame::read;
use rangekeeper_core::frame::records::{Header, Preview, Record, end};
use std::collections::BTreeMap;

/// A tail also holds the ends of earlier previews that were longer.
const MOST_PREVIEWS: usize = 8;

/// By number. None is kept before the last that is whole.
#[derive(Clone, Default)]
pub struct Previews(BTreeMap<u64, Parts>);

#[derive(Clone, Default)]
pub(super) struct Parts {
    pub header: Header,
    version: u16,
    frames: BTreeMap<u32, Box<[u8]>>,
    /// The index of its last frame, and the reason in that one's End.
    last: Option<(u32, u8)>,
}

/// Which of a preview's records the run has not had since.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// The figures of its window.
    pub window: bool,
    /// Its open ranges and its incidents.
    pub state: bool,
    /// The incident of the run's end.
    pub ending: bool,
}

/// A frame with the records that were wanted.
#[derive(Clone)]
pub struct Settled {
    header: Header,
    version: u16,
    bytes: Vec<u8>,
}

impl Previews {
    pub(super) fn add(&mut self, frame: &Frame<'_>, Preview { number, index }: Preview) {
        if self.whole().is_some_and(|whole| number <= whole) {
            return;
        }
        let parts = self.0.entry(number).or_default();
        (parts.header, parts.version) = (frame.header, frame.version);
        parts.frames.insert(index, frame.bytes.into());
        if let Some(Ok(Record::End(reason))) = frame.records().last() {
            parts.last = Some((index, reason));
        }
        if parts.is_whole() {
            self.0 = self.0.split_off(&number);
        } else if self.0.len() > MOST_PREVIEWS {
            let oldest = self.0.keys().copied().find(|it| Some(*it) != self.whole());
            self.0.retain(|number, _| Some(*number) != oldest);
        }
    }

    fn whole(&self) -> Option<u64> {
        self.0.first_key_value().filter(|(_, parts)| parts.is_whole()).map(|(number, _)| *number)
    }

    pub(super) fn take_whole(&mut self) -> Option<Parts> {
        std::mem::take(&mut self.0).into_values().next().filter(Parts::is_whole)
    }

    /// Whether one is from after the frame of this number.
    pub(super) fn has_any_after(&self, sequence: u64) -> bool {
        self.0.values().any(|parts| parts.header.sequence > sequence)
    }

    pub fn frames(&self) -> usize {
        self.0.values().map(|parts| parts.frames.len()).sum()
    }
}

impl Parts {
    fn is_whole(&self) -> bool {
        let last = self.last.map(|(index, _)| index);
        last == self.frames.keys().next_back().copied()
            && last.is_some_and(|last| last as usize + 1 == self.frames.len())
    }

    /// Whether it has every row, as those in a log's tail have.
    pub fn has_all_rows(&self) -> bool {
        self.last.is_some_and(|(_, reason)| reason == end::WHOLE_PREVIEW)
    }

    pub fn settle(&self, wanted: Wanted) -> Vec<Settled> {
        let settle = |frame: &[u8]| {
            let (prefix, mut rest) = frame[..frame.len() - CHECKSUM_BYTES].split_at(PREFIX_BYTES);
            let mut bytes = prefix.to_vec();
            while let [1..=u8::MAX, length, ..] = rest {
                let (record, later) = rest.split_at(rest.len().min(2 + usize::from(*length)));
                if read::records(record).flatten().all(|record| wanted.has(&record)) {
                    bytes.extend(record);
                }
                rest = later;
            }
            bytes.extend([0; CHECKSUM_BYTES]);
            Settled { header: self.header, version: self.version, bytes }
        };
        self.frames.values().map(|frame| settle(frame)).collect()
    }
}

impl Wanted {
    /// Names and the run's totals are always wanted: later ones outrank them.
    fn has(self, record: &Record<'_>) -> bool {
        match record {
            Record::Window(..)
            | Record::Histogram(..)
            | Record::WindowValues(..)
            | Record::WindowLaunches(..)
            | Record::WindowCalls(..)
            | Record::Stages(_)
            | Record::WindowFindings(..)
            | Record::WindowPeriods(..) => self.window,
            Record::Incident(incident) if incident.number == 0 => self.ending,
            Record::Span(span) if span.incident == 0 => self.ending,
            Record::Open(..)
            | Record::State(_)
            | Record::Incident(_)
            | Record::Span(_)
            | Record::Earlier(_)
            | Record::Reading(..) => self.state,
            Record::End(_) => false,
            _ => true,
        }
    }
}

impl Settled {
    pub fn frame(&self) -> Frame<'_> {
        let Self { header, version, ref bytes } = *self;
        Frame { offset: 0, version, header, preview: Some(Preview::default()), checksum: 0, bytes }
    }
}
