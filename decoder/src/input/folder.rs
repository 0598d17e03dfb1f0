//! The files below a folder.

use super::formats::database_of;
use crate::text;
use anyhow::{Error, anyhow};
use std::collections::HashSet;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

#[derive(Default)]
pub struct Listing {
    /// Only regular files: a FIFO or a device could keep us waiting for ever.
    pub files: Vec<PathBuf>,
    pub bytes: u64,
    pub failures: Vec<Error>,
}

impl Listing {
    /// Each file and folder is taken once, however many links lead to it.
    pub fn of(folder: &Path) -> Self {
        let (mut listing, mut seen) = (Self::default(), HashSet::new());
        let is_new = |entry: &DirEntry| {
            entry.metadata().map_or(true, |it| seen.insert((it.dev(), it.ino())))
        };
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_new) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && database_of(entry.path()).is_none() => {
                    listing.bytes += entry.metadata().map_or(0, |metadata| metadata.len());
                    listing.files.push(entry.into_path());
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    match error.into_io_error() {
                        // A link to a log that has gone is passed over like the log itself.
                        Some(io) if io.kind() == ErrorKind::NotFound => listing.files.push(path),
                        Some(io) => listing.failures.push(anyhow!(io).context(text::path(&path))),
                        // A link back to a folder around it has nothing new.
                        None => {}
                    }
                }
            }
        }
        listing
    }
}
