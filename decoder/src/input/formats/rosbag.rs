//! rosbag2's SQLite storage. A scan of the file would miss each frame that crosses a page's end.

use super::unpack::Unpacker;
use crate::input::scan::Between;
use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags};
use std::fmt::Write;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use tempfile::NamedTempFile;

const FAILURE: &str = "cannot keep the database in a temporary file (see TMPDIR)";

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

fn database(unpacker: &mut Unpacker<'_>, path: &Path, count_read: &dyn Fn(u64)) -> Result<()> {
    let before = unpacker.scanner.frames;
    let is_bag = match messages(unpacker, path, count_read) {
        Ok(true) => return Ok(()),
        Ok(false) => false,
        Err(error) if error.is::<rusqlite::Error>() => true,
        Err(error) => return Err(error),
    };
    // Most frames of a damaged bag, or of some other database, are still whole in its pages.
    unpacker.plain(&mut File::open(path)?, Between::Carrier)?;
    unpacker.scanner.damage.containers += u64::from(is_bag && unpacker.scanner.frames > before);
    Ok(())
}

/// Whether it is a bag.
fn messages(unpacker: &mut Unpacker<'_>, path: &Path, count_read: &dyn Fn(u64)) -> Result<bool> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let bag = Connection::open_with_flags(address(path)?, flags)?;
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

/// Unless a recorder has left a write-ahead log, SQLite is to make no file beside the bag.
fn address(path: &Path) -> Result<String> {
    let mut path = std::fs::canonicalize(path)?.into_os_string();
    let mut address = String::from("file:");
    for byte in path.as_encoded_bytes() {
        write!(address, "%{byte:02x}")?;
    }
    path.push("-wal");
    Ok(address + if Path::new(&path).exists() { "" } else { "?immutable=1" })
}
