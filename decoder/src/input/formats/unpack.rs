//! Opens what is around the frames of one file, as a stream, down to bytes that can be scanned.

use super::defmt::Defmt;
use super::{Format, OPENING_BYTES, archive, mcap, ros1_compression, rosbag};
use crate::input::foreign::Frameless;
use crate::input::scan::{Between, Scanner, Take};
use crate::limits::{CHUNK_BYTES, EXPANSION, NESTING, ZSTD_WINDOW_LOG};
use anyhow::{Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;
use rangekeeper_core::frame::envelope::MAGIC;
use std::cell::Cell;
use std::io::{self, BufReader, Read};
use std::path::Path;

/// How much of a stream's beginning is kept, to tell what a foreign file is.
pub(super) const HEAD_BYTES: usize = 64 * 1024;

/// Bytes that one file has given, before and after decompression.
#[derive(Default)]
pub struct Meter {
    pub read: Cell<u64>,
    unpacked: Cell<u64>,
}

impl Meter {
    fn is_past_limit(&self) -> bool {
        self.unpacked.get().saturating_sub(CHUNK_BYTES) / EXPANSION > self.read.get()
    }
}

/// Shows `watch` all that is read. It may refuse.
pub struct Watched<R, F>(pub R, pub F);

impl<R: Read, F: FnMut(&[u8]) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        (self.1)(&buffer[..count]).map(|()| count)
    }
}

pub struct Unpacker<'a> {
    pub scanner: &'a mut Scanner,
    pub take: Take<'a>,
    pub meter: &'a Meter,
    /// Tells the meter and the progress bar of the file's own bytes.
    pub count_read: &'a dyn Fn(u64),
    /// Of the first bytes that were neither compressed nor an archive.
    pub head: Vec<u8>,
    /// An archive's members without a frame.
    pub members: Frameless,
    pub depth: u8,
}

impl<'a> Unpacker<'a> {
    /// `path` leads to the same bytes, if they are a regular file's.
    pub fn unpack(&mut self, reader: &mut dyn Read, path: Option<&Path>) -> Result<()> {
        ensure!(self.depth <= NESTING, "it has more than {NESTING} containers inside each other");
        let mut opening = Vec::new();
        // Whatever came before an error is still looked at.
        let opened = reader.take(OPENING_BYTES as u64).read_to_end(&mut opening);
        let reader = &mut opening.as_slice().chain(reader);
        self.depth += 1;
        let format = Format::of(&opening);
        if self.head.is_empty()
            && matches!(
                format,
                Format::Dlt | Format::Capture | Format::WriteAheadLog | Format::Mcap
            )
        {
            self.head = opening.clone();
        }
        let result = match format {
            Format::Plain if opening.starts_with(&MAGIC) => self.plain(reader, Between::Damage),
            Format::Plain => self.printout(reader),
            Format::WriteAheadLog if self.depth > 1 => Err(anyhow!(
                "it has a bag's write-ahead log, which is packed apart from its database. Unpack both into one folder"
            )),
            Format::Dlt | Format::Capture | Format::WriteAheadLog => {
                self.scan(reader, Between::Carrier)
            }
            Format::Ros1Bag => self.ros1_bag(reader),
            Format::Gzip => self.unpack(&mut self.metered(MultiGzDecoder::new(reader)), None),
            Format::Zstd => self.zstd(reader).and_then(|mut zstd| self.unpack(&mut zstd, None)),
            Format::Tar => archive::read(self, reader),
            Format::Mcap => mcap::read(self, &mut BufReader::with_capacity(HEAD_BYTES, reader)),
            Format::Sqlite => rosbag::read(self, reader, path),
        };
        self.depth -= 1;
        let result = result.and_then(|()| Ok(opened.map(drop)?));
        // Damage inside a stream comes up through every layer around it, and is counted once.
        if self.depth == 0 { self.count_damage(result) } else { result }
    }

    /// A bag's message. rosbag2 may have compressed it by itself.
    pub fn message(&mut self, reader: &mut dyn Read) -> Result<()> {
        let mut opening = Vec::new();
        reader.take(4).read_to_end(&mut opening)?;
        let reader = &mut opening.as_slice().chain(reader);
        if Format::of(&opening) != Format::Zstd {
            return self.scan(reader, Between::Carrier);
        }
        let result = self.zstd(reader).and_then(|mut zstd| self.scan(&mut zstd, Between::Carrier));
        self.count_damage(result)
    }

    pub fn scan(&mut self, reader: &mut dyn Read, between: Between) -> Result<()> {
        self.scanner.scan(reader, between, self.take)
    }

    /// Bytes that may be anything, so their beginning is kept.
    pub fn plain(&mut self, reader: &mut dyn Read, between: Between) -> Result<()> {
        let (head, is_first) = (&mut Vec::new(), self.head.is_empty());
        let keep = |bytes: &[u8]| {
            head.extend(bytes.iter().take(HEAD_BYTES - head.len()));
            Ok(())
        };
        let result = self.scan(&mut Watched(reader, keep), between);
        if is_first {
            self.head = std::mem::take(head);
        }
        result
    }

    /// Bytes that may be a debugger's printout. If they are, its other lines are no damage.
    fn printout(&mut self, reader: &mut dyn Read) -> Result<()> {
        let (mut listed, before) = (Defmt::new(reader), self.scanner.damage.bytes);
        let result = self.plain(&mut listed, Between::Damage);
        if listed.has_found {
            self.scanner.damage.bytes = before;
        }
        result
    }

    /// Counts a container that is damaged or cut short. Any other error stands.
    pub fn count_damage(&mut self, result: Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        if self.meter.is_past_limit() {
            bail!("it unpacks to more than {EXPANSION} times its size, which is the limit");
        }
        match error.downcast_ref::<io::Error>() {
            Some(io) if io.to_string().contains("too much memory") => {
                bail!(
                    "it needs a zstd window of more than 2^{ZSTD_WINDOW_LOG} bytes: unpack it first"
                )
            }
            Some(io) if io.raw_os_error().is_none() => self.scanner.damage.containers += 1,
            _ => return Err(error),
        }
        Ok(())
    }

    pub fn zstd<R: Read>(&self, reader: R) -> Result<impl Read + use<'a, R>> {
        let mut decoder = zstd::Decoder::new(reader)?;
        decoder.window_log_max(ZSTD_WINDOW_LOG)?;
        Ok(self.metered(decoder))
    }

    pub fn metered<R: Read>(&self, decoder: R) -> impl Read + use<'a, R> {
        let meter = self.meter;
        Watched(decoder, move |bytes: &[u8]| {
            meter.unpacked.update(|sum| sum + bytes.len() as u64);
            if meter.is_past_limit() { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
        })
    }

    /// Compression may leave a few frames whole, and those must not pass for the log.
    fn ros1_bag(&mut self, reader: &mut dyn Read) -> Result<()> {
        let mut head = Vec::new();
        let opened = reader.take(HEAD_BYTES as u64).read_to_end(&mut head);
        if ros1_compression(&head).is_none() {
            self.plain(&mut head.as_slice().chain(reader), Between::Carrier)?;
        } else if self.head.is_empty() {
            self.head = head;
        }
        Ok(opened.map(drop)?)
    }
}
