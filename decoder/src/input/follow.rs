//! Frames as they are appended to a file, or to the files below a folder.

use super::folder::Listing;
use super::formats::{Format, OPENING_BYTES};
use super::scan::{Between, Frame, Scanner};
use crate::limits::PastLimit;
use crate::text;
use anyhow::{Context, Result, ensure};
use rangekeeper_core::frame::envelope::{CHECKSUM_BYTES, LARGEST_FRAME};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Takes a frame, and how long ago it was written.
type TakeAged<'a> = &'a mut dyn FnMut(&Frame<'_>, Duration) -> Result<()>;

/// The path need not exist yet. A file may be emptied, replaced or deleted at any time.
pub struct Follower {
    path: PathBuf,
    files: HashMap<PathBuf, Mark>,
    /// A single file is kept open, for what is written to it just before it is rotated away.
    kept: Option<File>,
    /// What it takes for damage is most often a frame that is still being written. True damage shows
    /// as lost frames.
    scanner: Scanner,
}

/// How far a file has been read.
#[derive(Default)]
struct Mark {
    /// The place and the checksum of the last frame that can never change. A file without it has been begun anew.
    last: Option<(u64, [u8; CHECKSUM_BYTES])>,
    length: u64,
    /// No frame that is still to come begins before this.
    offset: u64,
}

impl Follower {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), files: HashMap::new(), kept: None, scanner: Scanner::default() }
    }

    /// Hands over the frames that have come since the last call. Returns why some may not have.
    pub fn catch_up(&mut self, take: TakeAged<'_>) -> Result<Option<String>> {
        let is_folder = self.path.is_dir();
        let Listing { files, mut failures, .. } = match is_folder {
            true => Listing::of(&self.path),
            false => Listing { files: vec![self.path.clone()], ..Listing::default() },
        };
        let mut marks = std::mem::take(&mut self.files);
        for path in files {
            let (mut mark, name) = (marks.remove(&path).unwrap_or_default(), || text::path(&path));
            let is_plain = match (File::open(&path), self.kept.take()) {
                (Err(error), None) if error.kind() == ErrorKind::NotFound => continue,
                (Err(error), Some(old)) if error.kind() == ErrorKind::NotFound => {
                    self.follow(old, None, &mut mark, take)
                }
                (file, old) => {
                    file.map_err(Into::into).and_then(|it| self.follow(it, old, &mut mark, take))
                }
            };
            self.kept.take_if(|_| is_folder);
            match is_plain.with_context(name) {
                Ok(is_plain) => ensure!(
                    is_plain || is_folder,
                    "{}: an archive or a bag cannot be followed as it grows. Give it to `report`",
                    name()
                ),
                Err(error) if is_folder && !error.is::<PastLimit>() => failures.push(error),
                Err(error) => return Err(error),
            }
            self.files.insert(path, mark);
        }
        let failure = failures.first().map(|first| format!("cannot read {first:#}"));
        Ok(failure.or_else(|| self.why_no_frame()))
    }

    fn why_no_frame(&self) -> Option<String> {
        let ending = self.path.to_str().and_then(|text| text.rsplit(':').next());
        let is_port = ending.is_some_and(|it| it.parse::<u16>().is_ok());
        let has_bytes = self.files.values().any(|mark| mark.length > LARGEST_FRAME as u64);
        let cause = match self.path.exists() {
            _ if self.scanner.frames > 0 => return None,
            false if is_port => "no such file; for a port, write udp://PORT",
            false => "it does not exist yet",
            true => has_bytes.then_some("what it holds is no Rangekeeper log")?,
        };
        Some(cause.into())
    }

    /// Finishes the file that had this one's path, if that was another.
    fn follow(
        &mut self,
        file: File,
        old: Option<File>,
        mark: &mut Mark,
        take: TakeAged<'_>,
    ) -> Result<bool> {
        let identity = |file: &File| file.metadata().map(|it| (it.dev(), it.ino())).ok();
        if let Some(old) = old.filter(|old| identity(old) != identity(&file)) {
            self.read(&old, &mut std::mem::take(mark), take)?;
        }
        let is_plain = self.read(&file, mark, take);
        self.kept = Some(file);
        is_plain
    }

    /// Says whether the file is of a kind that holds frames as they are.
    fn read(&mut self, mut file: &File, mark: &mut Mark, take: TakeAged<'_>) -> Result<bool> {
        let (length, opening) = (file.metadata()?.len(), opening(file)?);
        if !matches!(
            Format::of(&opening),
            Format::Plain | Format::Dlt | Format::Capture | Format::WriteAheadLog | Format::Ros1Bag
        ) {
            return Ok(false);
        }
        let is_gone = |(place, checksum)| {
            let mut found = [0; CHECKSUM_BYTES];
            file.read_exact_at(&mut found, place).is_err() || found != checksum
        };
        if length < mark.length || mark.last.is_some_and(is_gone) {
            *mark = Mark::default();
        }
        if length > mark.length {
            // What is seen to come is new, whatever the clock of the file's machine says.
            let age = file.metadata()?.modified()?.elapsed().ok().filter(|_| mark.length == 0);
            file.seek(SeekFrom::Start(mark.offset))?;
            let (start, scanned) = (mark.offset, self.scanner.offset);
            let mut offset = start.max(length.saturating_sub(LARGEST_FRAME as u64));
            self.scanner.scan(&mut file.take(length - start), Between::Carrier, &mut |frame| {
                let end = start + (frame.offset - scanned) + frame.bytes.len() as u64;
                offset = offset.max(end);
                if frame.preview.is_none() {
                    mark.last = Some((end - CHECKSUM_BYTES as u64, frame.checksum.to_le_bytes()));
                }
                take(frame, age.unwrap_or_default())
            })?;
            (mark.length, mark.offset) = (length, offset);
        }
        Ok(true)
    }
}

fn opening(file: &File) -> io::Result<Vec<u8>> {
    let mut opening = vec![0; OPENING_BYTES];
    let length = file.read_at(&mut opening, 0)?;
    opening.truncate(length);
    Ok(opening)
}
