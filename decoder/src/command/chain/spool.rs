//! Keeps the Stages records of each run in a temporary file, and gives them back in the order of their frames.

use crate::input::Frame;
use anyhow::{Context, Result};
use parking_lot::Mutex;
use rangekeeper_core::frame::records::{Header, Record, kind};
use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Seek, SeekFrom, Write};
use tempfile::SpooledTempFile;

/// More than this goes to the file, and so does what waits for it.
const MEMORY_BYTES: usize = 4 << 20;
const CHUNK_BYTES: usize = 256 << 10;
const FAILURE: &str = "cannot keep the chains' instances in a temporary file (see TMPDIR)";

/// Any thread may add to it.
pub struct Spool(Mutex<Chunks>);

struct Chunks {
    file: SpooledTempFile,
    length: u64,
    /// Both are by run.
    written: HashMap<u64, Vec<Chunk>>,
    waiting: HashMap<u64, Waiting>,
    waiting_bytes: usize,
}

/// Records of one run, whose frames came in rising order.
#[derive(Clone, Copy)]
struct Chunk {
    first: u64,
    offset: u64,
    bytes: usize,
}

struct Waiting {
    first: u64,
    last: u64,
    bytes: Vec<u8>,
}

pub(super) struct Records<'a> {
    spool: &'a Spool,
    run: u64,
    /// The last is the first to be read. It is `None` before the first record.
    chunks: Option<Vec<Chunk>>,
    /// By their frames' numbers, and then in the order in which they came.
    loaded: BTreeMap<(u64, u64), (Header, Vec<u8>)>,
}

impl Default for Spool {
    fn default() -> Self {
        let (length, written, waiting, waiting_bytes) = Default::default();
        let file = SpooledTempFile::new(MEMORY_BYTES);
        Self(Mutex::new(Chunks { file, length, written, waiting, waiting_bytes }))
    }
}

impl Spool {
    pub fn add(&self, frame: &Frame<'_>) -> Result<()> {
        if !frame.has_kind(kind::STAGES) {
            return Ok(());
        }
        let (Header { run, sequence, .. }, all) = (frame.header, &mut *self.0.lock());
        if all
            .waiting
            .get(&run)
            .is_some_and(|it| it.last > sequence || it.bytes.len() > CHUNK_BYTES)
        {
            all.write(run)?;
        } else if all.waiting_bytes > MEMORY_BYTES {
            Vec::from_iter(all.waiting.keys().copied())
                .into_iter()
                .try_for_each(|run| all.write(run))?;
        }
        let new = || Waiting { first: sequence, last: sequence, bytes: Vec::new() };
        let waiting = all.waiting.entry(run).or_insert_with(new);
        let before = waiting.bytes.len();
        for record in frame.records() {
            if let Ok(Record::Stages(bytes)) = record {
                waiting.bytes = postcard::to_extend(
                    &(frame.header, bytes),
                    std::mem::take(&mut waiting.bytes),
                )?;
            }
        }
        waiting.last = sequence;
        all.waiting_bytes += waiting.bytes.len() - before;
        Ok(())
    }

    pub(super) fn records(&self, run: u64) -> Records<'_> {
        Records { spool: self, run, chunks: None, loaded: BTreeMap::new() }
    }
}

impl Chunks {
    fn write(&mut self, run: u64) -> Result<()> {
        let Some(Waiting { first, bytes, .. }) = self.waiting.remove(&run) else { return Ok(()) };
        let offset = self.length;
        self.file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| self.file.write_all(&bytes))
            .context(FAILURE)?;
        self.written.entry(run).or_default().push(Chunk { first, offset, bytes: bytes.len() });
        self.length += bytes.len() as u64;
        self.waiting_bytes -= bytes.len();
        Ok(())
    }
}

impl Records<'_> {
    pub fn next(&mut self) -> Result<Option<(Header, Vec<u8>)>> {
        let all = &mut *self.spool.0.lock();
        if self.chunks.is_none() {
            all.write(self.run)?;
            let mut chunks = all.written.get(&self.run).cloned().unwrap_or_default();
            chunks.sort_by_key(|it| std::cmp::Reverse((it.first, it.offset)));
            self.chunks = Some(chunks);
        }
        let (chunks, loaded) = (self.chunks.get_or_insert_default(), &mut self.loaded);
        while let Some(chunk) =
            chunks.pop_if(|it| loaded.keys().next().is_none_or(|next| it.first <= next.0))
        {
            let mut bytes = vec![0; chunk.bytes];
            all.file
                .seek(SeekFrom::Start(chunk.offset))
                .and_then(|_| all.file.read_exact(&mut bytes))
                .context(FAILURE)?;
            let mut rest = &bytes[..];
            while !rest.is_empty() {
                let place = chunk.offset + (bytes.len() - rest.len()) as u64;
                let ((header, record), later): ((Header, &[u8]), _) =
                    postcard::take_from_bytes(rest)?;
                loaded.insert((header.sequence, place), (header, record.into()));
                rest = later;
            }
        }
        Ok(loaded.pop_first().map(|(_, record)| record))
    }
}
