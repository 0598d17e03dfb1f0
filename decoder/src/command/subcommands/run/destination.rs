//! Where `run` sends the program's log, and which part of what is there is the program's.

use crate::input::Input;
use crate::text;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// What the library calls its logs in a folder, with `%p` for their numbers.
const NUMBERED_LOGS: &str = "rangekeeper-%p.rkf";

pub struct Destination {
    folder: PathBuf,
    /// The file's name as it was given, with its `%p` and `%%`. Empty for a folder of logs.
    name: OsString,
    /// The lengths of the files that were there before the program.
    before: BTreeMap<PathBuf, u64>,
    temporary: Option<TempDir>,
}

/// A file that the program may have written to.
pub struct LogFile {
    pub path: PathBuf,
    length: u64,
    length_before: Option<u64>,
}

impl Destination {
    /// Without `out`, the log lasts as long as this value.
    pub fn new(out: Option<&Path>) -> Result<Self> {
        if let Some(out) = out {
            return Self::kept(out).with_context(|| text::path(out));
        }
        let temporary = TempDir::with_prefix("rangekeeper-").context("no temporary folder")?;
        let folder = std::path::absolute(temporary.path())?;
        let before = BTreeMap::new();
        Ok(Self { folder, name: "run.rkf".into(), before, temporary: Some(temporary) })
    }

    fn kept(out: &Path) -> Result<Self> {
        let given = out.as_os_str().as_bytes();
        let is_address = given.windows(3).any(|it| it == b"://");
        ensure!(!is_address, "not a file or a folder, so it cannot be read back");
        let (folder, name) = match out.parent().zip(out.file_name()) {
            Some((folder, name)) if !given.ends_with(b"/") && !out.is_dir() => {
                (folder, name.into())
            }
            _ => (out, OsString::new()),
        };
        let folders = pieces(folder.as_os_str().as_bytes());
        ensure!(folders.len() == 1, "%p can only be in the file's name, not in its folder's");
        // Absolute, because the program may change its directory before it forks.
        let folder =
            std::path::absolute(Path::new(".").join(OsString::from_vec(folders.concat())))?;
        if name.is_empty() {
            fs::create_dir_all(&folder)?;
        }
        let mut destination = Self { folder, name, before: BTreeMap::new(), temporary: None };

        // A log that cannot be written would look like a program that was not relinked.
        let files = destination.files()?;
        for file in &files {
            ensure!(file.path.is_file(), "not a regular file, so it cannot be read back");
            ensure!(
                destination.pattern().len() > 1 || Input::is_plain_log(&file.path)?,
                "this is not a plain Rangekeeper log, so nothing is appended to it"
            );
        }
        match (&files[..], destination.pattern().len()) {
            ([file], 1) => drop(fs::File::options().append(true).open(&file.path)?),
            _ => drop(tempfile::tempfile_in(&destination.folder)?),
        }
        destination.before = files.into_iter().map(|file| (file.path, file.length)).collect();
        Ok(destination)
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    /// The value for `RANGEKEEPER_OUT`.
    pub fn template(&self) -> PathBuf {
        let parts: Vec<_> =
            self.folder.as_os_str().as_bytes().split(|&byte| byte == b'%').collect();
        Path::new(&OsString::from_vec(parts.join(&b"%%"[..]))).join(&self.name)
    }

    fn pattern(&self) -> Vec<Vec<u8>> {
        pieces(if self.name.is_empty() { NUMBERED_LOGS.as_bytes() } else { self.name.as_bytes() })
    }

    /// The files that the template names for some process id.
    pub fn files(&self) -> Result<Vec<LogFile>> {
        let pieces = self.pattern();
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if is_named(entry.file_name().as_bytes(), &pieces)
                && let Ok(metadata) = fs::metadata(entry.path())
            {
                let length_before = self.before.get(&entry.path()).copied();
                files.push(LogFile { path: entry.path(), length: metadata.len(), length_before });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}

impl LogFile {
    /// Where the program's frames begin. A file that has shrunk was begun anew.
    pub fn offset(&self) -> u64 {
        self.length_before.filter(|&before| before <= self.length).unwrap_or(0)
    }

    pub fn grew(&self) -> bool {
        self.length > self.offset()
    }

    pub fn is_new(&self) -> bool {
        self.length_before.is_none()
    }
}

/// The literal text around each `%p` of a template.
fn pieces(mut template: &[u8]) -> Vec<Vec<u8>> {
    let (mut pieces, mut piece) = (Vec::new(), Vec::new());
    loop {
        template = match template {
            [] => break,
            [b'%', b'p', rest @ ..] => {
                pieces.push(std::mem::take(&mut piece));
                rest
            }
            [b'%', byte @ b'%', rest @ ..] | [byte, rest @ ..] => {
                piece.push(*byte);
                rest
            }
        };
    }
    pieces.push(piece);
    pieces
}

/// Whether `name` is `pieces` with one process id between them all.
fn is_named(name: &[u8], pieces: &[Vec<u8>]) -> bool {
    let literal: usize = pieces.iter().map(Vec::len).sum();
    let Some(digits) = name.len().saturating_sub(literal).checked_div(pieces.len() - 1) else {
        return name == pieces[0];
    };
    let id = name.get(pieces[0].len()..pieces[0].len() + digits).unwrap_or_default();
    !id.is_empty() && id.iter().all(u8::is_ascii_digit) && name == pieces.join(id)
}
