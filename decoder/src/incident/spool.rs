//! Keeps incidents and their spans until the whole log has been read. Only then are all names
//! known, and which incidents are the worst; and frames may have come in any order.

use crate::input::Frame;
use anyhow::{Context, Result};
use rangekeeper_core::frame::records::{Header, Incident, Record, Span};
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
}

pub struct Spool {
    file: BufWriter<SpooledTempFile>,
    entries: u64,
}

impl Default for Spool {
    fn default() -> Self {
        Self { file: BufWriter::new(SpooledTempFile::new(MEMORY_BYTES)), entries: 0 }
    }
}

impl Spool {
    pub fn add(&mut self, frame: &Frame<'_>) -> Result<()> {
        for record in frame.records().flatten() {
            let item = match record {
                Record::Incident(incident) => Item::Incident(incident),
                Record::Span(span) => Item::Span(span),
                _ => continue,
            };
            let mut entry = [0; 1 + LONGEST_ENTRY];
            let length = postcard::to_slice(&(frame.header, item), &mut entry[1..])?.len();
            entry[0] = length as u8;
            self.file.write_all(&entry[..=length]).context(FAILURE)?;
            self.entries += 1;
        }
        Ok(())
    }

    /// Nothing is added after this.
    pub(super) fn replay(&mut self, mut take: impl FnMut(Header, Item)) -> Result<()> {
        self.file.rewind().context(FAILURE)?;
        let mut file = BufReader::new(self.file.get_mut());
        let (mut length, mut room) = ([0], [0; LONGEST_ENTRY]);
        for _ in 0..self.entries {
            file.read_exact(&mut length).context(FAILURE)?;
            let entry = &mut room[..length[0].into()];
            file.read_exact(entry).context(FAILURE)?;
            let (header, item) = postcard::from_bytes(entry)?;
            take(header, item);
        }
        Ok(())
    }
}
