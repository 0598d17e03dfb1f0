//! Finds whole frames at any offset in a stream, in constant memory.

use anyhow::Result;
use memchr::memmem::Finder;
use rangekeeper_core::frame::envelope::{self, CHECKSUM_BYTES, LARGEST_FRAME, MAGIC, PREFIX_BYTES};
use rangekeeper_core::frame::read::{self, Skipped};
use rangekeeper_core::frame::records::{Header, Preview, Record, kind};
use std::io::{ErrorKind, Read};
use std::ops::AddAssign;

const BUFFER_BYTES: usize = 256 * 1024;

/// A frame whose checksum holds.
pub struct Frame<'a> {
    /// The bytes that were scanned before it.
    pub offset: u64,
    pub version: u16,
    pub header: Header,
    /// It is of a window that was still open.
    pub preview: Option<Preview>,
    pub checksum: u32,
    pub bytes: &'a [u8],
}

/// What is done with each frame. An error ends the reading.
pub type Take<'a> = &'a mut dyn FnMut(&Frame<'_>) -> Result<()>;

impl<'a> Frame<'a> {
    /// The frame that `bytes` begin with. The header is looked at first, because it costs less.
    fn at(bytes: &'a [u8], offset: u64) -> Option<Self> {
        let (version, size) = envelope::prefix(bytes)?;
        let bytes = bytes.get(..size)?;
        let bytes =
            Some(bytes).filter(|it| [kind::HEADER, kind::PREVIEW].contains(&it[PREFIX_BYTES]))?;
        let (covered, stated) = bytes.split_last_chunk()?;
        let (header, preview) = match read::records(&covered[PREFIX_BYTES..]).next()?.ok()? {
            Record::Header(header) => (header, None),
            Record::Preview(header, preview) => (header, Some(preview)),
            _ => return None,
        };
        // The host's CRC is several times the core's speed.
        let checksum = crc32fast::hash(covered);
        let is_whole = checksum == u32::from_le_bytes(*stated);
        is_whole.then_some(Self { offset, version, header, preview, checksum, bytes })
    }

    /// The records after the header.
    pub fn records(&self) -> impl Iterator<Item = Result<Record<'a>, Skipped>> + use<'a> {
        read::records(&self.bytes[PREFIX_BYTES..self.bytes.len() - CHECKSUM_BYTES]).skip(1)
    }

    /// Whether it has a record of this kind. That is far quicker than to decode them all.
    pub fn has_kind(&self, wanted: u8) -> bool {
        let mut rest = &self.bytes[PREFIX_BYTES..self.bytes.len() - CHECKSUM_BYTES];
        while let [kind @ 1..=u8::MAX, length, later @ ..] = rest {
            if *kind == wanted {
                return true;
            }
            rest = later.get(usize::from(*length)..).unwrap_or_default();
        }
        false
    }
}

/// What was passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Damage {
    pub frames: u64,
    /// Bytes in no whole frame, those of the damaged frames included.
    pub bytes: u64,
    /// Compressed streams, chunks and bags that could not be read to their end.
    pub containers: u64,
}

impl AddAssign for Damage {
    fn add_assign(&mut self, more: Self) {
        self.frames += more.frames;
        self.bytes += more.bytes;
        self.containers += more.containers;
    }
}

/// What the bytes between frames are.
#[derive(Clone, Copy, PartialEq)]
pub enum Between {
    /// There should be none.
    Damage,
    /// Another logger's headers, and other programs' messages.
    Carrier,
}

pub struct Scanner {
    buffer: Vec<u8>,
    magic: Finder<'static>,
    /// The bytes that it has scanned.
    pub offset: u64,
    /// Whole ones.
    pub frames: u64,
    /// What was passed over before the last whole frame, and since.
    pub damage: Damage,
    gap: Damage,
    last_size: usize,
}

impl Default for Scanner {
    fn default() -> Self {
        let (offset, frames, damage, gap, last_size) = Default::default();
        let (buffer, magic) = (vec![0; BUFFER_BYTES], Finder::new(&MAGIC));
        Self { buffer, magic, offset, frames, damage, gap, last_size }
    }
}

impl Scanner {
    /// Hands each frame to `take` as soon as it has come, also those before a read error.
    pub fn scan(&mut self, reader: &mut dyn Read, between: Between, take: Take<'_>) -> Result<()> {
        let mut end = 0;
        loop {
            let count = match reader.read(&mut self.buffer[end..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result,
            };
            let is_last = !matches!(count, Ok(1..));
            end += count.as_ref().unwrap_or(&0);
            let done = self.examine(end, is_last, between, take)?;
            if is_last {
                self.close_gap(between);
                return Ok(count.map(drop)?);
            }
            self.buffer.copy_within(done..end, 0);
            end -= done;
        }
    }

    /// Returns how much of `buffer[..end]` is done with. Less than a frame is left.
    fn examine(
        &mut self,
        end: usize,
        is_last: bool,
        between: Between,
        take: Take<'_>,
    ) -> Result<usize> {
        let mut start = 0;
        while start < end {
            let unread = &self.buffer[start..end];
            let stated = envelope::prefix(unread).map(|(_, size)| size);
            if !is_last && unread.len() < stated.unwrap_or(PREFIX_BYTES) {
                break;
            }
            let passed = if let Some(frame) = Frame::at(unread, self.offset) {
                take(&frame)?;
                (self.frames, self.last_size) = (self.frames + 1, frame.bytes.len());
                self.close_gap(between);
                self.last_size
            } else if let Some(size) =
                stated.filter(|_| unread.get(PREFIX_BYTES) == Some(&kind::PREVIEW))
                && unread
                    .get(size..)
                    .is_some_and(|next| next.iter().zip(MAGIC).all(|(a, b)| *a == b))
            {
                // A tail is overwritten in place, so a reader or a kill can meet a frame that is half of each.
                if !is_last && unread.len() < size + MAGIC.len() {
                    break;
                }
                size
            } else {
                let is_torn = self.gap.bytes == 0 && MAGIC.starts_with(unread);
                // Among other programs' data, four bytes alone may be chance.
                self.gap.frames += u64::from(match between {
                    Between::Damage => is_torn || unread.starts_with(&MAGIC),
                    Between::Carrier => stated.is_some(),
                });
                // Its size may be what is damaged, so the next frame can begin anywhere in it. The
                // last bytes stay, because a magic may straddle two reads.
                let rest = unread.len() - if is_last { 0 } else { MAGIC.len() - 1 };
                let passed = self.magic.find(&unread[1..]).map_or(rest, |distance| distance + 1);
                self.gap.bytes += passed as u64;
                passed
            };
            (start, self.offset) = (start + passed, self.offset + passed as u64);
        }
        Ok(start)
    }

    fn close_gap(&mut self, between: Between) {
        let mut gap = std::mem::take(&mut self.gap);
        let size = self.last_size as u64;
        if between == Between::Carrier {
            gap.bytes = 0;
        } else if gap.bytes != 0 && gap.bytes.checked_rem(size) == Some(0) {
            // A frame that has lost its magic still leaves a gap of exactly its size.
            gap.frames = gap.frames.max(gap.bytes / size);
        }
        self.damage += gap;
    }
}

const _: () = assert!(BUFFER_BYTES > LARGEST_FRAME, "a read always has space");
