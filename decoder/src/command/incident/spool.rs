//! Keeps incidents and their spans until the whole log has been read. Only then are all names
//! known, and which incidents are the worst; and frames may have come in any order.

use crate::input::Frame;
use anyhow::{Context, Result};
use parking_lot::Mutex;
use rangekeeper_core::frame::records::{Earlier, Header, Incident, Record, Span, ThreadReading};
use rangekeeper_core::model::Detail;
use serde::{Deserialize, Serialize};
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use tempfile::SpooledTempFile;

/// More than this goes to a temporary file.
const MEMORY_BYTES: usize = 4 << 20;
/// An entry's length is one byte.
const LONGEST_ENTRY: usize = u8::MAX as usize;
const FAILURE: &str = "cannot keep the incidents in a temporary file (see TMPDIR)";

#[derive(Serialize, Deserialize)]
pub(super) enum Item {
    Incident(Incident),
    Span(Span),
    Earlier(Earlier),
    Reading(u32, ThreadReading),
}

impl Item {
    /// It is not serialised with the rest.
    fn detail(&mut self) -> Option<&mut Detail> {
        match self {
            Self::Incident(incident) => Some(&mut incident.instance.detail),
            Self::Span(span) => Some(&mut span.instance.detail),
            Self::Earlier(_) | Self::Reading(..) => None,
        }
    }

    /// The number of the incident that it is a part of.
    pub fn number(&self) -> u32 {
        match self {
            Self::Incident(incident) => incident.number,
            Self::Span(span) => span.incident,
            Self::Earlier(earlier) => earlier.incident,
            Self::Reading(incident, _) => *incident,
        }
    }
}

/// Any thread may add to it.
pub struct Spool(Mutex<Entries>);

struct Entries {
    file: BufWriter<SpooledTempFile>,
    count: u64,
}

impl Default for Spool {
    fn default() -> Self {
        let file = BufWriter::new(SpooledTempFile::new(MEMORY_BYTES));
        Self(Mutex::new(Entries { file, count: 0 }))
    }
}

impl Spool {
    pub fn add(&self, frame: &Frame<'_>) -> Result<()> {
        for record in frame.records().flatten() {
            let mut item = match record {
                Record::Incident(incident) => Item::Incident(incident),
                Record::Span(span) => Item::Span(span),
                Record::Earlier(earlier) => Item::Earlier(earlier),
                Record::Reading(incident, reading) => Item::Reading(incident, reading),
                _ => continue,
            };
            let mut entry = [0; 1 + LONGEST_ENTRY];
            let length = postcard::to_slice(
                &(frame.header, item.detail().copied(), &item),
                &mut entry[1..],
            )?
            .len();
            entry[0] = length as u8;
            let mut entries = self.0.lock();
            entries.file.write_all(&entry[..=length]).context(FAILURE)?;
            entries.count += 1;
        }
        Ok(())
    }

    /// Nothing is added after this.
    pub(super) fn replay(&self, mut take: impl FnMut(Header, Item) -> Result<()>) -> Result<()> {
        let Entries { file, count } = &mut *self.0.lock();
        file.rewind().context(FAILURE)?;
        let mut file = BufReader::new(file.get_mut());
        let (mut length, mut buffer) = ([0], [0; LONGEST_ENTRY]);
        for _ in 0..*count {
            file.read_exact(&mut length).context(FAILURE)?;
            let entry = &mut buffer[..length[0].into()];
            file.read_exact(entry).context(FAILURE)?;
            let (header, detail, mut item): (_, Option<Detail>, Item) =
                postcard::from_bytes(entry)?;
            if let Some((place, detail)) = item.detail().zip(detail) {
                *place = detail;
            }
            take(header, item)?;
        }
        Ok(())
    }
}
