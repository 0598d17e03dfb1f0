//! The places in which glibc's loader looks for a library, in its order.

use super::elf::{Dynamic, Target};
use super::root::Root;
use object::elf::{EM_386, EM_AARCH64, EM_ARM, EM_X86_64};
use rangekeeper_core::rules::pattern;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct Search {
    pub root: Root,
    library_path: Option<OsString>,
    /// From ld.so.conf. The loader reads the cache that `ldconfig` makes of them.
    configured: Vec<PathBuf>,
}

/// A file that needs a library, and the folder that is its `$ORIGIN`.
pub type Asker<'a> = (&'a Dynamic, &'a Path);

impl Search {
    pub fn new(root: Root, library_path: Option<OsString>) -> Self {
        let mut search = Self { root, library_path, configured: Vec::new() };
        search.configure(&search.root.place("/etc/ld.so.conf".as_ref()), &mut BTreeSet::new());
        search
    }

    fn configure(&mut self, file: &Path, seen: &mut BTreeSet<PathBuf>) {
        let real = self.root.resolve(file).filter(|it| it.is_file() && seen.insert(it.clone()));
        let text = real.and_then(|it| fs::read(it).ok()).unwrap_or_default();
        for line in String::from_utf8_lossy(&text).lines() {
            let line = line.split('#').next().unwrap_or_default().trim();
            if let Some(("include", patterns)) = line.split_once(char::is_whitespace) {
                for pattern in patterns.split_whitespace() {
                    let pattern = file.with_file_name("").join(self.root.place(pattern.as_ref()));
                    self.matching(&pattern).iter().for_each(|it| self.configure(it, seen));
                }
            } else if line.starts_with('/') {
                self.configured.push(self.root.place(line.as_ref()));
            }
        }
    }

    /// Only the last part of `pattern` may have wildcards.
    fn matching(&self, pattern: &Path) -> BTreeSet<PathBuf> {
        let name = pattern.file_name().unwrap_or_default().as_encoded_bytes();
        let folder = pattern.parent().and_then(|it| fs::read_dir(self.root.resolve(it)?).ok());
        let entries = folder.into_iter().flatten().flatten();
        let named = entries.filter(|it| pattern::matches(name, it.file_name().as_encoded_bytes()));
        named.map(|it| it.path()).collect()
    }

    /// `askers` are the file that needs `name`, the one that needed that, and so on to the first.
    pub fn candidates(&self, name: &OsStr, askers: &[Asker<'_>], target: Target) -> Vec<PathBuf> {
        let (Some(&(asker, origin)), Some(&(_, first))) = (askers.first(), askers.last()) else {
            return Vec::new();
        };
        if name.as_bytes().contains(&b'/') {
            return self.expand(name.as_bytes(), origin, target);
        }
        let mut folders = Vec::new();
        let mut add = |list: &Option<OsString>, origin, separators: &[u8]| {
            let lists = list.iter().filter(|list| !list.is_empty());
            let parts = lists.flat_map(|list| list.as_bytes().split(|it| separators.contains(it)));
            folders.extend(parts.flat_map(|part| self.expand(part, origin, target)));
        };
        for &(dynamic, origin) in askers.iter().filter(|_| asker.runpath.is_none()) {
            add(&dynamic.rpath, origin, b":");
        }
        add(&self.library_path, first, b":;");
        add(&asker.runpath, origin, b":");
        let defaults =
            library_folders(target).map(|lib| [format!("/{lib}"), format!("/usr/{lib}")]);
        let defaults: Vec<_> =
            defaults.iter().flatten().map(|it| self.root.place(it.as_ref())).collect();
        let is_skipped = |folder: &&PathBuf| {
            asker.skips_default_folders && defaults.iter().any(|it| folder.starts_with(it))
        };
        folders
            .extend(self.configured.iter().chain(&defaults).filter(|it| !is_skipped(it)).cloned());
        folders.iter().map(|folder| folder.join(name)).collect()
    }

    /// `$LIB` depends on how the target's loader was built, so it gives several paths.
    fn expand(&self, path: &[u8], origin: &Path, target: Target) -> Vec<PathBuf> {
        let expand = |lib: String| {
            let rooted = self.root.place(OsStr::from_bytes(path).as_ref()).into_os_string();
            let values = [
                ("ORIGIN", origin.as_os_str()),
                ("LIB", lib.as_ref()),
                ("PLATFORM", names(target).0.as_ref()),
            ];
            let mut pieces = rooted.as_bytes().split(|byte| *byte == b'$');
            let mut expanded = pieces.next().unwrap_or_default().to_vec();
            for piece in pieces {
                let known = values.iter().find_map(|(name, value)| {
                    let braced = piece.strip_prefix(format!("{{{name}}}").as_bytes());
                    Some((value.as_bytes(), braced.or(piece.strip_prefix(name.as_bytes()))?))
                });
                let (value, rest) = known.unwrap_or((b"$", piece));
                expanded.extend([value, rest].concat());
            }
            PathBuf::from(OsStr::from_bytes(&expanded))
        };
        let mut paths = Vec::from(library_folders(target).map(expand));
        paths.dedup();
        paths
    }
}

/// What `$PLATFORM` stands for, and Debian's name for the target.
fn names(target: Target) -> (&'static str, &'static str) {
    match target.machine {
        EM_X86_64 => ("x86_64", "x86_64-linux-gnu"),
        EM_AARCH64 => ("aarch64", "aarch64-linux-gnu"),
        EM_386 => ("i686", "i386-linux-gnu"),
        EM_ARM => ("v7l", "arm-linux-gnueabihf"),
        _ => ("", ""),
    }
}

fn library_folders(target: Target) -> [String; 3] {
    let by_width = if target.is_64 { "lib64" } else { "lib32" };
    [format!("lib/{}", names(target).1), by_width.into(), "lib".into()]
}
