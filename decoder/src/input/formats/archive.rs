//! The members of a tar archive. One without a frame is some other file, and no damage.

use super::rosbag::{self, SIDECARS};
use super::unpack::Unpacker;
use super::{Format, OPENING_BYTES};
use crate::input::foreign::Absence;
use crate::text;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use tar::{EntryType, PaxExtensions};
use tempfile::TempDir;

/// Of a long name, or of the attributes that have one.
const LONGEST_EXTENSION: u64 = 16 << 10;

/// A database needs its write-ahead log, which may come before it or after. So both wait in temporary files.
#[derive(Default)]
struct Held {
    folder: Option<TempDir>,
    files: BTreeMap<Vec<u8>, PathBuf>,
    databases: BTreeSet<Vec<u8>>,
}

pub fn read(unpacker: &mut Unpacker<'_>, reader: &mut dyn Read) -> Result<()> {
    let mut held = Held::default();
    let result = members(unpacker, reader, &mut held);
    held.read(unpacker).and(result)
}

fn members(unpacker: &mut Unpacker<'_>, reader: &mut dyn Read, held: &mut Held) -> Result<()> {
    let (mut archive, mut long_name) = (tar::Archive::new(reader), None);
    // Raw, because the library would hold a name of any length in memory.
    for entry in archive.entries()?.raw(true) {
        let mut entry = entry?;
        let (kind, is_empty, mut opening) =
            (entry.header().entry_type(), entry.size() == 0, Vec::new());
        if matches!(kind, EntryType::GNULongName | EntryType::XHeader) {
            long_name = name_in(kind, &mut entry)?.or(long_name);
            continue;
        }
        let name = long_name.take().unwrap_or_else(|| entry.path_bytes().into());
        let opened = (&mut entry).take(OPENING_BYTES as u64).read_to_end(&mut opening);
        let contents = &mut opening.as_slice().chain(entry);
        let is_database = Format::of(&opening) == Format::Sqlite;
        held.databases.extend(is_database.then(|| name.clone()));
        if kind.is_file()
            && (rosbag::stem(&name).is_some() || (is_database && rosbag::has_log(&opening)))
        {
            let kept = held.keep(name, contents);
            unpacker.count_damage(kept)?;
        } else {
            member(unpacker, kind.is_file().then_some(&name[..]), is_empty, |it| {
                it.unpack(contents, None)
            })?;
        }
        opened?;
    }
    Ok(())
}

fn name_in(kind: EntryType, entry: &mut dyn Read) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    entry.take(LONGEST_EXTENSION).read_to_end(&mut bytes)?;
    let name = match kind {
        EntryType::GNULongName => bytes.split(|byte| *byte == 0).next(),
        _ => {
            let mut attributes = PaxExtensions::new(&bytes).map_while(Result::ok);
            attributes.find(|it| it.key_bytes() == b"path").map(|it| it.value_bytes())
        }
    };
    Ok(name.map(Vec::from))
}

/// Only a file has a `name` here.
fn member(
    unpacker: &mut Unpacker<'_>,
    name: Option<&[u8]>,
    is_empty: bool,
    unpack: impl FnOnce(&mut Unpacker<'_>) -> Result<()>,
) -> Result<()> {
    let outer_head = std::mem::take(&mut unpacker.head);
    let (frames, before) = (unpacker.scanner.frames, unpacker.scanner.damage);
    let counted = unpacker.members.count();
    let result = unpack(unpacker);
    unpacker.count_damage(result)?;
    let damage = &mut unpacker.scanner.damage;
    if unpacker.scanner.frames == frames && damage.frames == before.frames {
        damage.bytes = before.bytes;
        // Damage has been counted, and so have the members of an archive within.
        if let Some(name) =
            name.filter(|_| *damage == before && unpacker.members.count() == counted)
        {
            let absence = Absence::of(&unpacker.head, is_empty, Default::default());
            unpacker.members.add(&text::printable(&text::from_bytes(name)), &absence);
        }
    }
    if !outer_head.is_empty() {
        unpacker.head = outer_head;
    }
    Ok(())
}

impl Held {
    fn keep(&mut self, mut name: Vec<u8>, contents: &mut dyn Read) -> Result<()> {
        let folder = match &self.folder {
            Some(folder) => folder,
            None => {
                self.folder.insert(TempDir::with_prefix("rangekeeper-").context(rosbag::FAILURE)?)
            }
        };
        let path = folder.path().join(self.files.len().to_string());
        let mut file = File::create(&path).context(rosbag::FAILURE)?;
        // An archive may have one name twice.
        if self.files.contains_key(&name) {
            name.extend(format!(" ({})", self.files.len()).bytes());
        }
        self.files.insert(name, path);
        io::copy(contents, &mut file).map(drop).context(rosbag::FAILURE)
    }

    fn read(&self, unpacker: &mut Unpacker<'_>) -> Result<()> {
        for (name, path) in &self.files {
            if rosbag::stem(name).is_some_and(|stem| self.databases.contains(stem)) {
                continue;
            }
            let log = self.files.get(&[name, SIDECARS[0].as_bytes()].concat());
            if let Some(log) = log.filter(|_| self.databases.contains(name)) {
                fs::rename(log, rosbag::beside(path, SIDECARS[0])).context(rosbag::FAILURE)?;
            }
            let mut file = File::open(path)?;
            let is_empty = file.metadata()?.len() == 0;
            member(unpacker, Some(name), is_empty, |it| match self.databases.contains(name) {
                true => rosbag::database(it, path, &|_| ()),
                false => it.unpack(&mut file, None),
            })?;
        }
        Ok(())
    }
}
