//! Walks an MCAP file from its beginning, without its index.
//!
//! The `mcap` crate holds a whole record in memory, and stops at the first damage. This streams,
//! finds the next chunk after any damage, and takes what there is of a torn one.

use super::MCAP_MAGIC;
use super::unpack::Unpacker;
use crate::input::scan::Between;
use crate::limits::CHUNK_BYTES;
use crate::text;
use anyhow::{Error, Result, anyhow};
use std::io::{self, BufReader, ErrorKind, Read};

const MESSAGE: u8 = 0x05;
const CHUNK: u8 = 0x06;
/// A message's channel, sequence number and two times.
const MESSAGE_HEAD_BYTES: usize = 22;
/// A chunk's two times.
const CHUNK_TIMES_BYTES: usize = 16;
const LONGEST_COMPRESSION_NAME: u64 = 32;

#[derive(Clone, Copy)]
enum Compression {
    None,
    Zstd,
    Lz4,
}

/// What ends a compressed chunk's header, before the length of its data; and what begins that data.
const SIGNS: [(Compression, &[u8], [u8; 4]); 2] = [
    (Compression::Zstd, b"\x04\0\0\0zstd", *b"\x28\xb5\x2f\xfd"),
    (Compression::Lz4, b"\x03\0\0\0lz4", *b"\x04\x22\x4d\x18"),
];

pub fn read(unpacker: &mut Unpacker<'_>, reader: &mut dyn Read) -> Result<()> {
    let mut walk = Walk { unpacker, is_in_chunk: false, refusal: None };
    let result = walk.records(reader);
    let Some(refusal) = walk.refusal else { return result };
    unpacker.count_damage(result).and(Err(refusal))
}

struct Walk<'a, 'b> {
    unpacker: &'a mut Unpacker<'b>,
    is_in_chunk: bool,
    /// Of the first chunk that was not opened. The others are still read.
    refusal: Option<Error>,
}

impl Walk<'_, '_> {
    fn records(&mut self, reader: &mut dyn Read) -> Result<()> {
        loop {
            let mut opcode = [0];
            if reader.read(&mut opcode)? == 0 {
                return Ok(());
            }
            // It also ends the file, and another file may follow.
            if opcode[0] == MCAP_MAGIC[0] {
                array::<{ MCAP_MAGIC.len() - 1 }>(reader)?;
                continue;
            }
            if opcode[0] == 0 {
                return self.salvage(reader).and(damaged());
            }
            let length = u64::from_le_bytes(array(reader)?);
            let body = &mut reader.take(length);
            let result = match opcode[0] {
                CHUNK if !self.is_in_chunk => self.chunk(body),
                MESSAGE => self.message(body),
                _ => Ok(()),
            };
            let was_damaged = result.is_err();
            self.unpacker.count_damage(result)?;
            // An attachment may be a log, and a damaged length may have swallowed other records.
            self.salvage(body)?;
            if body.limit() != 0 {
                return if was_damaged { Ok(()) } else { damaged() };
            }
        }
    }

    fn message(&mut self, body: &mut dyn Read) -> Result<()> {
        array::<MESSAGE_HEAD_BYTES>(body)?;
        self.unpacker.message(body)
    }

    /// Its own checksum is of no use: each frame has one.
    fn chunk(&mut self, body: &mut dyn Read) -> Result<()> {
        array::<CHUNK_TIMES_BYTES>(body)?;
        let size = u64::from_le_bytes(array(body)?);
        array::<4>(body)?;
        let name_length = u64::from(u32::from_le_bytes(array(body)?));
        if name_length > LONGEST_COMPRESSION_NAME {
            return damaged();
        }
        let mut name = Vec::new();
        body.take(name_length).read_to_end(&mut name)?;
        let packed_size = u64::from_le_bytes(array(body)?);
        let compression = match name.as_slice() {
            _ if size > CHUNK_BYTES => Err(anyhow!(
                "an MCAP chunk of {size} bytes is past the limit of {CHUNK_BYTES}: it is damaged, \
                 or the bag needs smaller chunks"
            )),
            b"" => Ok(Compression::None),
            b"zstd" => Ok(Compression::Zstd),
            b"lz4" => Ok(Compression::Lz4),
            other => Err(anyhow!(
                "an MCAP chunk is compressed with \"{}\", and only zstd and lz4 are known",
                text::printable(&text::from_bytes(other))
            )),
        };
        match compression {
            Ok(it) if self.contents(it, &mut body.take(packed_size), size)? < size => {
                return damaged();
            }
            Ok(_) => {}
            Err(refusal) => _ = self.refusal.get_or_insert(refusal),
        }
        Ok(())
    }

    /// Returns how many bytes there were, `most` at most.
    fn contents(
        &mut self,
        compression: Compression,
        packed: &mut dyn Read,
        most: u64,
    ) -> Result<u64> {
        let decoder: Box<dyn Read> = match compression {
            Compression::None => Box::new(packed),
            Compression::Zstd => Box::new(self.unpacker.zstd(packed)?),
            Compression::Lz4 => {
                Box::new(self.unpacker.metered(lz4_flex::frame::FrameDecoder::new(packed)))
            }
        };
        let mut contents = BufReader::new(decoder.take(most));
        Walk { unpacker: self.unpacker, is_in_chunk: true, refusal: None }
            .records(&mut contents)?;
        Ok(most - contents.get_ref().limit())
    }

    /// Takes frames, and compressed chunks, out of bytes whose order is not known.
    fn salvage(&mut self, reader: &mut dyn Read) -> Result<()> {
        if self.is_in_chunk {
            return self.unpacker.scan(reader, Between::Carrier);
        }
        loop {
            let mut before = UpToChunk { reader, last: [0; _], found: None };
            self.unpacker.scan(&mut before, Between::Carrier)?;
            let Some((compression, length, magic)) = before.found else { return Ok(()) };
            let packed = &mut magic.as_slice().chain(&mut *reader).take(length);
            let result = self.contents(compression, packed, CHUNK_BYTES);
            self.unpacker.count_damage(result.map(drop))?;
        }
    }
}

/// Ends after one of the `SIGNS`.
struct UpToChunk<'a> {
    reader: &'a mut dyn Read,
    last: [u8; 20],
    /// With the length of the chunk's data, and the bytes of it that have been read.
    found: Option<(Compression, u64, [u8; 4])>,
}

impl Read for UpToChunk<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        while self.found.is_none()
            && count < buffer.len()
            && self.reader.read(&mut buffer[count..=count])? == 1
        {
            self.last.copy_within(1.., 0);
            (self.last[19], count) = (buffer[count], count + 1);
            let [.., l0, l1, l2, l3, l4, l5, l6, l7, m0, m1, m2, m3] = self.last;
            let sign = SIGNS.iter().find(|(_, name, magic)| {
                *magic == [m0, m1, m2, m3] && self.last[..8].ends_with(name)
            });
            let length = u64::from_le_bytes([l0, l1, l2, l3, l4, l5, l6, l7]);
            self.found = sign.map(|&(compression, _, magic)| (compression, length, magic));
        }
        Ok(count)
    }
}

fn damaged() -> Result<()> {
    Err(io::Error::from(ErrorKind::InvalidData).into())
}

fn array<const N: usize>(reader: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}
