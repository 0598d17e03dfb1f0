//! One file or stream of an input. Parts can be read in any order, and side by side.

use super::Progress;
use super::foreign::{Absence, Frameless};
use super::formats::{Meter, Unpacker, Watched};
use super::scan::{Damage, Scanner, Take};
use anyhow::Result;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Standard,
    /// From this offset on.
    File(&'a Path, u64),
    Copy(&'a File),
}

/// What a part held, besides its frames.
pub struct Found {
    pub(super) damage: Damage,
    pub(super) absence: Option<Absence>,
    pub(super) members: Frameless,
}

impl Part<'_> {
    /// Hands every whole frame to `take`.
    pub fn read(self, progress: Progress<'_>, take: Take<'_>) -> Result<Found> {
        match self {
            Self::Standard => scan(&mut io::stdin(), None, progress, take),
            Self::File(path, offset) => {
                let mut file = File::open(path)?;
                if offset > 0 {
                    file.seek(SeekFrom::Start(offset))?;
                }
                let is_whole = offset == 0 && file.metadata()?.is_file();
                scan(&mut file, is_whole.then_some(path), progress, take)
            }
            Self::Copy(mut file) => {
                file.rewind()?;
                scan(&mut file, None, progress, take)
            }
        }
    }
}

/// `path` is that of a regular file that holds just this stream.
pub(super) fn scan(
    stream: &mut dyn Read,
    path: Option<&Path>,
    progress: Progress<'_>,
    take: Take<'_>,
) -> Result<Found> {
    let (meter, mut scanner) = (Meter::default(), Scanner::default());
    let count_read = |count| {
        meter.read.update(|sum| sum + count);
        progress(count);
    };
    let watch = |bytes: &[u8]| {
        count_read(bytes.len() as u64);
        Ok(())
    };
    let mut unpacker = Unpacker {
        scanner: &mut scanner,
        take,
        meter: &meter,
        count_read: &count_read,
        head: Vec::new(),
        members: Frameless::default(),
        depth: 0,
    };
    unpacker.unpack(&mut Watched(stream, watch), path)?;
    let Unpacker { head, members, .. } = unpacker;
    let (is_empty, damage) = (meter.read.get() == 0, scanner.damage);
    let absence = (scanner.frames == 0).then(|| Absence::of(&head, is_empty, damage));
    // Some other file is no damage, but what is left of a log is.
    let is_log = scanner.frames > 0 || damage.frames > 0;
    Ok(Found { damage: if is_log { damage } else { Damage::default() }, absence, members })
}
