//! Finds whole frames at any offset in a stream, in constant memory.

use memchr::memmem;
use rangekeeper_core::frame::envelope::{self, CHECKSUM_BYTES, MAGIC, PREFIX_BYTES};
use rangekeeper_core::frame::read::{self, Skipped};
use rangekeeper_core::frame::records::{Header, Record};
use std::io::{self, ErrorKind, Read};

const BUFFER_BYTES: usize = 256 * 1024;
/// How much of the stream's beginning is kept, to tell what a foreign file is.
const HEAD_BYTES: usize = 64 * 1024;

/// A frame whose checksum holds.
pub struct Frame<'a> {
    /// Where it begins in the stream.
    pub offset: u64,
    pub version: u16,
    pub size: usize,
    pub header: Header,
    contents: &'a [u8],
}

impl<'a> Frame<'a> {
    /// The records after the header.
    pub fn records(&self) -> impl Iterator<Item = Result<Record<'a>, Skipped>> + use<'a> {
        read::records(self.contents).skip(1)
    }
}

/// What was passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Damage {
    pub frames: u64,
    /// Bytes in no whole frame, those of the damaged frames included.
    pub bytes: u64,
}

pub struct Scanner<R> {
    reader: R,
    buffer: Vec<u8>,
    /// `buffer[start..end]` has been read, and not yet examined.
    start: usize,
    end: usize,
    exhausted: bool,
    /// Where `start` is in the stream.
    offset: u64,
    head: Vec<u8>,
    /// What was passed over before the last whole frame, and since.
    damage: Damage,
    gap: Damage,
    last_size: usize,
}

impl<R: Read> Scanner<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            buffer: vec![0; BUFFER_BYTES],
            start: 0,
            end: 0,
            exhausted: false,
            offset: 0,
            head: Vec::new(),
            damage: Damage::default(),
            gap: Damage::default(),
            last_size: 0,
        }
    }

    pub fn head(&self) -> &[u8] {
        &self.head
    }

    pub fn damage(&self) -> Damage {
        self.damage
    }

    pub fn next_frame(&mut self) -> io::Result<Option<Frame<'_>>> {
        while self.seek_magic()? {
            let Some((version, size, header)) = self.examine()? else {
                // Its size may be what is damaged, so the next frame can begin anywhere in it.
                self.gap.frames += 1;
                self.skip(MAGIC.len());
                continue;
            };
            self.last_size = size;
            self.close_gap();
            let (start, offset) = (self.start, self.offset);
            self.advance(size);
            let contents = &self.buffer[start + PREFIX_BYTES..start + size - CHECKSUM_BYTES];
            return Ok(Some(Frame { offset, version, size, header, contents }));
        }
        self.close_gap();
        Ok(None)
    }

    /// Moves to the next magic, or to the end of the stream.
    fn seek_magic(&mut self) -> io::Result<bool> {
        loop {
            let unread = self.fill(MAGIC.len())?;
            let length = unread.len();
            if unread.starts_with(&MAGIC) {
                return Ok(true);
            }
            if length < MAGIC.len() {
                let torn = length > 0 && MAGIC.starts_with(unread);
                self.gap.frames += u64::from(torn && self.gap.bytes == 0);
                self.skip(length);
                return Ok(false);
            }
            // The last bytes stay, because a magic may straddle two reads.
            let distance = memmem::find(unread, &MAGIC).unwrap_or(length - (MAGIC.len() - 1));
            self.skip(distance);
        }
    }

    /// The version, size and header of the frame that begins here, if it is whole.
    fn examine(&mut self) -> io::Result<Option<(u16, usize, Header)>> {
        let Some((version, size)) = envelope::prefix(self.fill(PREFIX_BYTES)?) else {
            return Ok(None);
        };
        Ok(self.fill(size)?.get(..size).and_then(header).map(|header| (version, size, header)))
    }

    fn close_gap(&mut self) {
        let Damage { frames, bytes } = std::mem::take(&mut self.gap);
        // A frame that has lost its magic still leaves a gap of exactly its size.
        let size = self.last_size as u64;
        let fitting = if bytes.checked_rem(size) == Some(0) { bytes / size } else { 0 };
        self.damage.frames += frames.max(fitting);
        self.damage.bytes += bytes;
    }

    fn skip(&mut self, bytes: usize) {
        self.gap.bytes += bytes as u64;
        self.advance(bytes);
    }

    fn advance(&mut self, bytes: usize) {
        self.start += bytes;
        self.offset += bytes as u64;
    }

    /// The unread bytes: at least `wanted`, unless the stream ends first.
    fn fill(&mut self, wanted: usize) -> io::Result<&[u8]> {
        while self.end - self.start < wanted && !self.exhausted {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            let count = match self.reader.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            };
            let kept = count.min(HEAD_BYTES - self.head.len());
            self.head.extend_from_slice(&self.buffer[self.end..][..kept]);
            self.end += count;
            self.exhausted = count == 0;
        }
        Ok(&self.buffer[self.start..self.end])
    }
}

/// The header of `frame`, if its checksum holds. The host's CRC is several times the core's speed.
fn header(frame: &[u8]) -> Option<Header> {
    let (covered, stated) = frame.split_last_chunk()?;
    if crc32fast::hash(covered) != u32::from_le_bytes(*stated) {
        return None;
    }
    match read::records(covered.get(PREFIX_BYTES..)?).next()? {
        Ok(Record::Header(header)) => Some(header),
        _ => None,
    }
}
