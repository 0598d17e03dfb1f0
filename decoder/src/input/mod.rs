//! Finds the frames in files, folders and streams.

mod folder;
mod follow;
mod foreign;
mod formats;
mod part;
mod reading;
mod scan;

pub use follow::Follower;
pub use part::{Found, Part};
pub use reading::Reading;
pub use scan::{Between, Damage, Frame, Scanner, Take};

use crate::text;
use anyhow::{Context, Result, bail};
use folder::Listing;
use formats::{Format, OPENING_BYTES};
use rangekeeper_core::frame::envelope::MAGIC;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// A log, or a folder of them.
pub struct Input {
    /// What messages call it.
    pub name: String,
    /// The bytes to be read. A stream has no length, and can be read only once.
    pub length: Option<u64>,
    source: Source,
}

enum Source {
    Standard,
    File { path: PathBuf, offset: u64 },
    Copy(File),
    Folder(Listing),
}

/// Is told of each so many bytes that have been read.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

impl Input {
    /// `-`, or no path at all, is standard input.
    pub fn each(paths: &[PathBuf]) -> impl Iterator<Item = Result<Self>> {
        let implied = paths.is_empty().then_some(Path::new("-"));
        paths.iter().map(PathBuf::as_path).chain(implied).map(Self::named)
    }

    pub fn named(path: &Path) -> Result<Self> {
        if path != "-" {
            return Self::path(formats::database_of(path).unwrap_or(path), 0);
        }
        if io::stdin().is_terminal() {
            bail!("standard input is a terminal: name a log, or pipe one in");
        }
        Ok(Self { name: "standard input".into(), length: None, source: Source::Standard })
    }

    /// A folder, or a file from `offset` on. Nothing is opened until it is read.
    pub fn path(path: &Path, offset: u64) -> Result<Self> {
        let name = text::path(path);
        let metadata = fs::metadata(path).with_context(|| name.clone())?;
        if metadata.is_dir() {
            let listing = Listing::of(path);
            return Ok(Self { name, length: Some(listing.bytes), source: Source::Folder(listing) });
        }
        let length = metadata.is_file().then(|| metadata.len().saturating_sub(offset));
        Ok(Self { name, length, source: Source::File { path: path.into(), offset } })
    }

    /// Copies a stream to a temporary file, so that it can be read more than once.
    pub fn rereadable(self) -> Result<Self> {
        let mut stream: Box<dyn Read> = match &self.source {
            Source::Standard => Box::new(io::stdin()),
            Source::File { path, .. } if self.length.is_none() => {
                Box::new(File::open(path).with_context(|| self.name.clone())?)
            }
            _ => return Ok(self),
        };
        let failure = || format!("{}: cannot copy it to a temporary file (see TMPDIR)", self.name);
        let mut copy = tempfile::tempfile().with_context(failure)?;
        let length = io::copy(&mut stream, &mut copy).with_context(failure)?;
        Ok(Self { name: self.name, length: Some(length), source: Source::Copy(copy) })
    }

    /// The first bytes of an input that is one file, or has been made rereadable.
    pub fn head(&self, most: u64) -> Result<Vec<u8>> {
        let mut head = vec![0; self.length.unwrap_or(0).min(most) as usize];
        match &self.source {
            Source::File { path, .. } => File::open(path)?.read_exact_at(&mut head, 0)?,
            Source::Copy(file) => file.read_exact_at(&mut head, 0)?,
            Source::Standard | Source::Folder(_) => head.clear(),
        }
        Ok(head)
    }

    /// Whether frames can be appended to this file, and be found again.
    pub fn is_plain_log(path: &Path) -> Result<bool> {
        let input = Self::path(path, 0)?;
        let opening = input.head(OPENING_BYTES as u64)?;
        let begins_as_one = opening.iter().zip(MAGIC).all(|(byte, wanted)| *byte == wanted);
        Ok(begins_as_one || (Format::of(&opening) == Format::Plain && input.has_frame()))
    }

    pub fn has_frame(&self) -> bool {
        let mut found = false;
        let _ = self.read(&mut |_| {
            found = true;
            bail!("one is enough")
        });
        found
    }

    /// Hands every whole frame to `take`, a part at a time.
    pub fn read(&self, take: Take<'_>) -> Result<Reading> {
        self.conclude(self.parts().into_iter().map(|part| part.read(&|_| (), take)))
    }

    pub fn parts(&self) -> Vec<Part<'_>> {
        match &self.source {
            Source::Standard => vec![Part::Standard],
            Source::File { path, offset } => vec![Part::File(path, *offset)],
            Source::Copy(file) => vec![Part::Copy(file)],
            Source::Folder(all) => all.files.iter().map(|path| Part::File(path, 0)).collect(),
        }
    }

    /// Takes the result of each of its parts. An input without a frame is an error that says what it is.
    pub fn conclude(&self, mut results: impl Iterator<Item = Result<Found>>) -> Result<Reading> {
        let reading = match &self.source {
            Source::Folder(listing) => Reading::of_folder(listing, results),
            _ => Reading::of_file(&self.name, results.next().context("it was not read")?),
        };
        reading.with_context(|| self.name.clone())
    }
}

/// Like [`Input::read`], for any stream.
pub fn read_stream(name: &str, mut stream: impl Read, take: Take<'_>) -> Result<Reading> {
    let found = part::scan(&mut stream, None, &|_| (), take);
    Reading::of_file(name, found).with_context(|| name.to_owned())
}
