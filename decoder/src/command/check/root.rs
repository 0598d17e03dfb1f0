//! The target's file system, which may be a folder of this machine's.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub struct Root(PathBuf);

impl Root {
    pub fn new(folder: &Path) -> Result<Self> {
        let name = || format!("--sysroot {}", crate::text::path(folder));
        let folder = fs::canonicalize(folder).with_context(name)?;
        ensure!(folder.is_dir(), "{}: this is not a folder", name());
        Ok(Self(folder))
    }

    /// Where a path of the target's is on this machine. A relative one stays as it is.
    pub fn place(&self, path: &Path) -> PathBuf {
        path.strip_prefix("/").map_or_else(|_| path.to_owned(), |inside| self.0.join(inside))
    }

    /// Follows links as the target would: an absolute one inside the root stays inside it.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let (mut done, mut rest, mut links) = (PathBuf::new(), std::path::absolute(path).ok()?, 0);
        loop {
            let mut parts = rest.components();
            match parts.next() {
                None => return Some(done),
                Some(Component::ParentDir) => _ = done != self.0 && done.pop(),
                Some(Component::CurDir) => {}
                Some(part) => done.push(part),
            }
            rest = parts.as_path().to_owned();
            if fs::symlink_metadata(&done).ok()?.is_symlink() {
                links = Some(links + 1).filter(|links| *links <= MOST_LINKS)?;
                let to = fs::read_link(&done).ok()?;
                done.pop();
                rest = if done.starts_with(&self.0) { self.place(&to) } else { to }.join(rest);
            }
        }
    }
}
