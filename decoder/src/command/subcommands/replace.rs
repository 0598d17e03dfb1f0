//! Gives a file new contents, so that a full disk or a failure leaves the old ones.

use anyhow::Result;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Where a path leads, also if nothing is there yet.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let follow = |path: &PathBuf| Some(path.with_file_name(fs::read_link(path).ok()?));
    let ways = std::iter::successors(Some(std::path::absolute(path)?), follow);
    let path = ways.take(MOST_LINKS).last().unwrap_or_default();
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
    Ok(fs::canonicalize(folder)?.join(name))
}

pub fn whole<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let path = destination(path)?;
    let old = match File::options().write(true).open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?),
    };
    let mut builder = tempfile::Builder::new();
    builder.prefix(".rangekeeper-");
    // A file may be ours to write while its folder is not, or be mounted by itself.
    let (mut new, is_beside) = match &old {
        None => {
            (builder.permissions(Permissions::from_mode(0o666)).tempfile_in(folder(&path))?, true)
        }
        Some(_) => match builder.tempfile_in(folder(&path)) {
            Ok(new) => (new, true),
            Err(_) => (builder.tempfile()?, false),
        },
    };
    super::signals::remove_first(new.path())?;
    let result = write(new.as_file_mut())?;
    // Some file systems say only now that they are full.
    new.as_file().sync_data()?;
    match old {
        None => drop(new.persist(&path)?),
        Some(old) if !is_beside => overwrite(&old, new.as_file())?,
        Some(old) => {
            // Not every file system has modes.
            let _ = new.as_file().set_permissions(old.metadata()?.permissions());
            if let Err(refusal) = new.persist(&path) {
                overwrite(&old, refusal.file.as_file())?;
            }
        }
    }
    Ok(result)
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The part that needs more space comes first.
fn overwrite(mut old: &File, mut new: &File) -> io::Result<()> {
    let had = old.seek(SeekFrom::End(0))?;
    new.seek(SeekFrom::Start(had))?;
    io::copy(&mut new, &mut old).or_else(|error| old.set_len(had).and(Err(error)))?;
    old.rewind().and(new.rewind())?;
    io::copy(&mut new.take(had), &mut old)?;
    old.set_len(new.metadata()?.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_overwritten_in_place_has_the_new_contents_and_no_more() {
        for contents in ["", "new", "new, and longer than before"] {
            let [old, new] = ["what was there", contents].map(|text| {
                let file = tempfile::NamedTempFile::new().unwrap();
                fs::write(&file, text).map(|()| file).unwrap()
            });
            overwrite(old.as_file(), new.as_file()).unwrap();
            assert_eq!(fs::read_to_string(&old).unwrap(), contents);
        }
    }
}
