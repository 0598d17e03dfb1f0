//! The databases of ROS 2, and containers that have no frame.

use crate::containers::{assert_refused, drive, gzip, mcap, named_tar, report_on, zstd};
use crate::gate::checks;
use crate::logs::{self, FRAME};
use crate::{feed, file_with, json, rangekeeper};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// The database of a bag.
fn database(path: &Path, messages: impl Iterator<Item = Vec<u8>>) -> rusqlite::Connection {
    let bag = rusqlite::Connection::open(path).unwrap();
    bag.execute_batch("BEGIN; CREATE TABLE messages (id INTEGER PRIMARY KEY, data BLOB)").unwrap();
    for message in messages {
        bag.execute("INSERT INTO messages (data) VALUES (?)", [message]).unwrap();
    }
    bag.execute_batch("COMMIT").unwrap();
    bag
}

#[test]
fn a_bag_of_compressed_messages_may_unpack_to_more_than_a_gibibyte() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut image: Vec<_> =
        (0..4000_u32).flat_map(|it| crc32fast::hash(&it.to_le_bytes()).to_le_bytes()).collect();
    image.resize(8 << 20, 0);
    let images = std::iter::repeat_n(zstd(&image), 130);
    database(file.path(), images.chain(drive().chunks(FRAME).map(zstd)));
    let outcome = report_on(file.path());
    assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""));
    assert_eq!(outcome.json(), json(&drive(), &[]));
}

#[test]
fn a_database_is_never_asked_to_compute_its_messages() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let hex: String = logs::robot().iter().map(|byte| format!("{byte:02x}")).collect();
    let computed = format!(
        "ALTER TABLE messages RENAME data TO old; ALTER TABLE messages ADD data AS (x'{hex}')"
    );
    database(file.path(), [vec![]].into_iter()).execute_batch(&computed).unwrap();
    let outcome = report_on(file.path());
    assert!(outcome.err.contains("no message in it has a Rangekeeper frame"), "{}", outcome.out);
}

type Files = BTreeMap<String, Vec<u8>>;

fn files_in(folder: &Path) -> Files {
    let file =
        |it: fs::DirEntry| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap());
    fs::read_dir(folder).unwrap().map(|entry| file(entry.unwrap())).collect()
}

/// What a recorder leaves that is killed after `last`. Its messages are compressed, and lie across pages.
fn killed(last: &str) -> Files {
    let folder = TempDir::new().unwrap();
    let bag = database(&folder.path().join("bag.db3"), [].into_iter());
    bag.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    for (place, frames) in drive().chunks(5 * FRAME).enumerate() {
        let message = if place % 2 == 0 { zstd(frames) } else { frames.into() };
        bag.execute("INSERT INTO messages (data) VALUES (?)", [message]).unwrap();
    }
    bag.execute_batch(last).unwrap();
    files_in(folder.path())
}

#[test]
fn a_bag_is_read_with_its_write_ahead_log_as_a_folder_a_file_or_an_archive_and_is_not_changed() {
    let (whole, emptied) = (killed(""), killed("PRAGMA wal_checkpoint(TRUNCATE)"));
    assert!(whole.len() == 3 && emptied["bag.db3-wal"].is_empty());
    let mut without_index = whole.clone();
    without_index.remove("bag.db3-shm");
    let (plain, limit) = (json(&drive(), &[]), "range = {name = 'plan', max = '1 s'}");
    for files in [whole, emptied, without_index] {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        for path in files.keys().map(|name| folder.path().join(name)).chain([folder.path().into()])
        {
            let outcome = report_on(&path);
            assert_eq!((outcome.json(), &*outcome.err), (plain.clone(), ""), "{path:?}");
        }
        feed(rangekeeper(&["gate", "-c"]).arg(file_with(limit).path()).arg(folder.path()), b"")
            .succeeded();
        assert!(files_in(folder.path()) == files);
        let members = files.iter().map(|(name, bytes)| (name.clone(), &bytes[..]));
        for archive in [named_tar(members.clone()), gzip(&named_tar(members.rev()))] {
            assert_eq!(
                (json(&archive, &[]), checks(&archive, limit, &[])),
                (plain.clone(), vec!["plan max passed".into()])
            );
        }
    }
}

#[test]
fn a_log_whose_name_ends_as_a_databases_part_does_is_still_read() {
    let (folder, log) = (TempDir::new().unwrap(), drive());
    fs::write(folder.path().join("drive"), &log[..FRAME])
        .and(fs::write(folder.path().join("drive-wal"), &log[FRAME..]))
        .unwrap();
    assert_eq!(report_on(folder.path()).json(), json(&log, &[]));
    assert_eq!(json(&named_tar([("-journal".into(), &log[..])].into_iter()), &[]), json(&log, &[]));
}

#[test]
fn a_container_without_frames_is_named_with_what_it_lacks() {
    let ros1 = |compression: &str, data: &[u8]| {
        let field = format!("compression={compression}");
        [
            b"#ROSBAG V2.0\n",
            &[b' '; 4096][..],
            &(field.len() as u32).to_le_bytes(),
            field.as_bytes(),
            data,
        ]
        .concat()
    };
    assert_eq!(json(&ros1("none", &drive()), &[]), json(&drive(), &[]));
    let file = tempfile::NamedTempFile::new().unwrap();
    database(file.path(), [b"an image".into()].into_iter());
    for (input, cause) in [
        (ros1("bz2", b"BZh9"), "ROS 1 bag whose chunks are compressed with bz2"),
        (
            ros1("lz4", &drive()[..FRAME]),
            "compressed with lz4, which is not opened: run `rosbag decompress`",
        ),
        (ros1("none", b""), "ROS 1 bag, but no message"),
        (fs::read(&file).unwrap(), "ROS 2 bag, but no message"),
        (mcap(&[]), "MCAP bag, but no message"),
        (b"DLT\x01 and other messages".into(), "DLT file, but no message"),
        (b"\xd4\xc3\xb2\xa1 and packets".into(), "packet capture, but no packet"),
    ] {
        for packed in
            [gzip(&input), named_tar([(String::new(), &input[..])].into_iter()), input.clone()]
        {
            assert_refused(&packed, cause);
        }
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("bag"), input).unwrap();
        report_on(folder.path()).assert_refused(cause);
    }
}

#[test]
fn a_write_ahead_log_that_is_packed_apart_from_its_database_is_refused_with_that() {
    let wal = gzip(&killed("")["bag.db3-wal"]);
    feed(&mut rangekeeper(&["report"]), &wal).assert_refused("Unpack both into one folder");
}
