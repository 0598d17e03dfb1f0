//! rosbag2's SQLite storage. A scan of the file would miss each frame that crosses a page's end.

use super::Format;
use super::unpack::{HEAD_BYTES, Unpacker};
use crate::input::scan::Between;
use anyhow::{Context, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use std::ffi::OsStr;
use std::fmt::Write;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// What SQLite adds to a database's name for its write-ahead log, that log's index, and its other journal.
pub const SIDECARS: [&str; 3] = ["-wal", "-shm", "-journal"];
pub const FAILURE: &str = "cannot keep the database in a temporary file (see TMPDIR)";

/// The name of the database that a file of this name would be a part of.
pub fn stem(name: &[u8]) -> Option<&[u8]> {
    SIDECARS.iter().find_map(|end| name.strip_suffix(end.as_bytes()))
}

/// The database that this file is a part of, and is read with.
pub fn database_of(path: &Path) -> Option<&Path> {
    let database = Path::new(OsStr::from_bytes(stem(path.as_os_str().as_bytes())?));
    (database.is_file() && Format::of(&head(database).ok()?) == Format::Sqlite).then_some(database)
}

pub fn beside(path: &Path, end: &str) -> PathBuf {
    [path.as_os_str(), end.as_ref()].join(OsStr::new("")).into()
}

/// Whether the database that begins so may have a write-ahead log.
pub fn has_log(opening: &[u8]) -> bool {
    opening.get(18) == Some(&2)
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(HEAD_BYTES as u64).read_to_end(&mut head).map(|_| head)
}

/// SQLite needs a path, so a stream is first copied.
pub fn read(unpacker: &mut Unpacker<'_>, reader: &mut dyn Read, path: Option<&Path>) -> Result<()> {
    if let Some(path) = path {
        // SQLite reads it behind the meter's back.
        return database(unpacker, path, unpacker.count_read);
    }
    let mut copy = NamedTempFile::with_prefix("rangekeeper-").context(FAILURE)?;
    let copied = io::copy(reader, &mut copy).context(FAILURE);
    database(unpacker, copy.path(), &|_| ()).and(copied.map(drop))
}

pub fn database(unpacker: &mut Unpacker<'_>, path: &Path, count_read: &dyn Fn(u64)) -> Result<()> {
    let (before, path) = (unpacker.scanner.frames, &std::fs::canonicalize(path)?);
    if unpacker.head.is_empty() {
        unpacker.head = head(path)?;
    }
    let is_bag = match messages(unpacker, path, count_read) {
        Ok(true) => return Ok(()),
        Ok(false) => false,
        Err(error) if error.is::<rusqlite::Error>() => true,
        Err(error) => return Err(error),
    };
    // Most frames of a damaged bag, or of some other database, are still whole in its pages.
    unpacker.scan(&mut File::open(path)?, Between::Carrier)?;
    let log = beside(path, SIDECARS[0]);
    if log.is_file() {
        unpacker.scan(&mut File::open(log)?, Between::Carrier)?;
    }
    unpacker.scanner.damage.containers += u64::from(is_bag && unpacker.scanner.frames > before);
    Ok(())
}

/// Whether it is a bag.
fn messages(unpacker: &mut Unpacker<'_>, path: &Path, count_read: &dyn Fn(u64)) -> Result<bool> {
    let bag = open(path)?;
    // Only stored data: a view, a virtual table or a computed column could run for ever.
    let table = "SELECT 1 FROM sqlite_master AS it, pragma_table_xinfo('messages') AS field \
        WHERE it.type = 'table' AND it.name = 'messages' AND it.rootpage > 0 \
        AND field.name = 'data' AND field.hidden = 0 AND field.dflt_value IS NULL";
    if !bag.prepare(table)?.exists([])? {
        return Ok(false);
    }
    let mut query = bag.prepare("SELECT data FROM messages")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let mut message = row.get_ref(0)?.as_bytes().unwrap_or_default();
        count_read(message.len() as u64);
        unpacker.message(&mut message)?;
    }
    Ok(true)
}

/// SQLite is to make no file beside the bag, and to change none.
fn open(path: &Path) -> Result<Connection> {
    let mut address = String::from("file:");
    for byte in path.as_os_str().as_bytes() {
        write!(address, "%{byte:02x}")?;
    }
    let [has_log, has_index, _] = SIDECARS.map(|end| beside(path, end).is_file());
    address += match (has_log, has_index) {
        (false, _) => "?immutable=1",
        // Its recorder may be running, so the locks count.
        (true, true) => "?readonly_shm=1",
        (true, false) => "?vfs=unix-none",
    };
    let bag = Connection::open_with_flags(
        address,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )?;
    bag.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    if has_log && !has_index {
        // The index is then built in memory.
        bag.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }
    Ok(bag)
}
