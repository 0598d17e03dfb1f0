//! Finds the frames in files and streams.

mod foreign;
mod scan;

pub use scan::{Damage, Frame};

use crate::text;
use anyhow::{Context, Result, bail};
use scan::Scanner;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// A log that is open for reading.
pub struct Input {
    /// What messages call it.
    pub name: String,
    bytes: Box<dyn Read>,
}

impl Input {
    /// Opens each of `paths` when its turn comes. `-`, or no path at all, is standard input.
    pub fn each(paths: &[PathBuf]) -> impl Iterator<Item = Result<Self>> {
        let implied = paths.is_empty().then_some(Path::new("-"));
        let paths = paths.iter().map(PathBuf::as_path).chain(implied);
        paths.map(|path| if path == "-" { Self::standard() } else { Self::file(path, 0) })
    }

    /// Opens a file, to be read from `offset` on.
    pub fn file(path: &Path, offset: u64) -> Result<Self> {
        let name = text::path(path);
        let mut file = File::open(path).with_context(|| name.clone())?;
        if offset > 0 {
            file.seek(SeekFrom::Start(offset)).with_context(|| name.clone())?;
        }
        Ok(Self { name, bytes: Box::new(file) })
    }

    fn standard() -> Result<Self> {
        if io::stdin().is_terminal() {
            bail!("standard input is a terminal: name a log, or pipe one in");
        }
        Ok(Self { name: "standard input".into(), bytes: Box::new(io::stdin().lock()) })
    }

    pub fn has_frame(self) -> bool {
        Scanner::new(self.bytes).next_frame().is_ok_and(|frame| frame.is_some())
    }

    /// Hands every whole frame to `take`. An input without one is an error that says what it is.
    pub fn read(self, mut take: impl FnMut(&Frame<'_>) -> Result<()>) -> Result<Damage> {
        let mut scanner = Scanner::new(self.bytes);
        let mut found = false;
        while let Some(frame) = scanner.next_frame().with_context(|| self.name.clone())? {
            found = true;
            take(&frame)?;
        }
        if !found {
            bail!("{}: {}", self.name, foreign::cause(scanner.head(), scanner.damage()));
        }
        Ok(scanner.damage())
    }
}
