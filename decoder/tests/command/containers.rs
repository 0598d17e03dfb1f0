//! Logs inside other files, and folders of them.

use crate::logs::{self, FRAME, Writer};
use crate::{Outcome, column, feed, findings, json, rangekeeper};
use serde_json::json;
use std::fs;
use std::io::Write;
use std::path::Path;

/// A frame for each of 40 windows, in which `plan` takes 1 to 40 ns.
pub fn drive() -> Vec<u8> {
    let mut log = Writer::new(1);
    log.range(1, "plan");
    (1..40).for_each(|nanos| _ = log.samples(1, &[nanos]).next_window());
    log.samples(1, &[40]).finish()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

pub fn tar(members: &[&[u8]]) -> Vec<u8> {
    named_tar(members.iter().map(|member| (String::new(), *member)))
}

/// Each name follows a long beginning.
pub fn named_tar<'a>(members: impl Iterator<Item = (String, &'a [u8])>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, member) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(member.len() as u64);
        archive.append_data(&mut header, "long name ".repeat(20) + &name, member).unwrap();
    }
    archive.into_inner().unwrap()
}

fn record(opcode: u8, body: &[u8]) -> Vec<u8> {
    [&[opcode][..], &(body.len() as u64).to_le_bytes(), body].concat()
}

fn messages(frames: &[u8]) -> Vec<u8> {
    frames.chunks(FRAME).flat_map(|frame| record(5, &[&[0; 22], frame].concat())).collect()
}

fn chunk(size: u64, compression: &str, packed: &[u8]) -> Vec<u8> {
    let name = [&(compression.len() as u32).to_le_bytes()[..], compression.as_bytes()].concat();
    let length = (packed.len() as u64).to_le_bytes();
    record(6, &[&[0; 16][..], &size.to_le_bytes(), &[0; 4], &name, &length, packed].concat())
}

fn zstd_chunk(frames: &[u8]) -> Vec<u8> {
    chunk(messages(frames).len() as u64, "zstd", &zstd(&messages(frames)))
}

pub fn mcap(records: &[u8]) -> Vec<u8> {
    [b"\x89MCAP0\r\n", records, &record(2, &[0; 20]), b"\x89MCAP0\r\n"].concat()
}

#[track_caller]
pub fn assert_refused(input: &[u8], cause: &str) {
    let outcome = feed(&mut rangekeeper(&["report"]), input);
    outcome.assert_refused(cause);
    assert_eq!(outcome.err.lines().count(), 1, "{}", outcome.err);
}

#[test]
fn every_container_gives_the_report_of_the_plain_log() {
    let log = drive();
    let (first, rest) = log.split_at(7 * FRAME);
    let carried = |magic: &[u8]| -> Vec<u8> {
        log.chunks(FRAME).flat_map(|frame| [magic, b"other \x89RKF data", frame].concat()).collect()
    };
    let inputs = [
        gzip(&log),
        // Members and frames end anywhere, as when a pipe was compressed in pieces.
        [gzip(&log[..1500]), gzip(&log[1500..])].concat(),
        [zstd(&log[..1500]), zstd(&log[1500..])].concat(),
        [b"\x50\x2a\x4d\x18\x01\0\0\0x".into(), zstd(&log)].concat(),
        gzip(&tar(&[b"", &zstd(first), rest])),
        [mcap(&zstd_chunk(first)), mcap(&messages(rest))].concat(),
        zstd(&mcap(&record(9, &log))),
        // So long that lists lie across the ends of reads.
        log.chunks(FRAME)
            .flat_map(|frame| format!("0.25 INFO [1, 2] {frame:?}\r\n").into_bytes())
            .collect(),
        carried(b"DLT\x01"),
        carried(b"DLT\x02"),
        carried(b"\xd4\xc3\xb2\xa1"),
        gzip(&carried(b"\x0a\x0d\x0d\x0a")),
    ];
    let plain = json(&log, &[]);
    assert_eq!((&plain["ranges"][0]["total_ns"], findings(&plain)), (&json!(820), json!({})));
    for (index, input) in inputs.iter().enumerate() {
        assert_eq!(json(input, &[]), plain, "input {index}");
    }
}

#[test]
fn an_archives_files_without_a_frame_are_counted_once_and_the_first_is_named() {
    let archive = gzip(&tar(&[&drive(), b"\xfd7zXZ\0", &tar(&[b"notes"])]));
    let outcome = feed(&mut rangekeeper(&["report", "-fjson"]), &archive);
    let said = ["passed over 2 files, the first standard input: long name", "unpack it first"];
    assert!(said.iter().all(|part| outcome.err.contains(part)), "{}", outcome.err);
    assert_eq!(outcome.json(), json(&drive(), &[]));
}

#[test]
fn a_compressed_log_that_is_cut_short_gives_what_came_before() {
    let log = drive();
    for pack in [gzip, zstd] {
        let whole = pack(&log[..10 * FRAME]);
        let report = json(&[&whole[..], &pack(&log[10 * FRAME..])[..12]].concat(), &[]);
        assert_eq!(report["ranges"][0]["total_ns"], 55);
        assert_eq!(findings(&report), json!({ "damaged_containers": 1 }));
        assert_refused(&whole[..12], "cut short");
    }
}

#[test]
fn a_bad_chunk_costs_only_its_own_frames() {
    let log = drive();
    let chunks =
        [zstd_chunk(&log[..FRAME]), chunk(99, "zstd", b"rot"), zstd_chunk(&log[2 * FRAME..])];
    let report = json(&mcap(&chunks.concat()), &[]);
    assert_eq!(report["ranges"][0]["total_ns"], 820);
    assert_eq!(findings(&report), json!({ "lost_frames": 1, "damaged_containers": 1 }));
}

#[test]
fn damage_to_any_byte_of_a_chunks_header_costs_no_later_chunk_but_the_next() {
    let chunks: Vec<_> = drive().chunks(4 * FRAME).map(zstd_chunk).collect();
    let (whole, start) = (mcap(&chunks.concat()), 8 + chunks[0].len());
    let flipped = (0..53).map(|at| (start + at..start + at + 1, 0x10));
    for (bytes, flip) in flipped.chain([(start - 20..start + 60, 0)]) {
        let mut bag = whole.clone();
        bag[bytes.clone()]
            .iter_mut()
            .for_each(|byte| *byte = if flip == 0 { 0 } else { *byte ^ flip });
        let outcome = feed(&mut rangekeeper(&["report", "-fjson"]), &bag);
        let report = outcome.json();
        let frames = report["runs"][0]["frames"].as_u64().unwrap();
        let lost = &report["health"]["lost_frames"];
        assert!(frames >= 32 && *lost == 40 - frames, "{bytes:?}: {frames}");
    }
}

#[test]
fn a_frame_that_a_capture_has_cut_is_counted() {
    let log = drive();
    let capture = [b"\xd4\xc3\xb2\xa1", &log[..96], &log[FRAME..]].concat();
    assert_eq!(json(&capture, &[])["health"]["damaged_frames"], 1);
}

#[test]
fn what_is_past_a_limit_or_packed_otherwise_is_refused() {
    let too_large = chunk((1 << 30) + 1, "zstd", &zstd(b""));
    assert_refused(&mcap(&too_large), "past the limit of 1073741824");
    assert_refused(&mcap(&chunk(1, "\x1bbrotli", b"")), "\"\\x1bbrotli\"");
    assert_refused(b"\xfd7zXZ\0\0", "unpack it first");
    // A frame's header that asks for a window of 1 GiB.
    assert_refused(b"\x28\xb5\x2f\xfd\x00\xa0\x01\0\0", "zstd window");
    let nested = |depth| (0..depth).fold(drive(), |inner, _| gzip(&inner));
    assert_eq!(json(&nested(6), &[])["ranges"][0]["count"], 40);
    assert_refused(&nested(7), "more than 6 containers");
}

pub fn report_on(path: &Path) -> Outcome {
    feed(rangekeeper(&["report", "-fjson"]).arg(path), b"")
}

#[test]
fn a_folder_is_read_whole_and_its_other_files_are_named() {
    let (folder, log) = (tempfile::tempdir().unwrap(), drive());
    let put = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    put("notes.txt", b"wet road");
    report_on(folder.path()).assert_refused("no file in this folder");

    fs::create_dir(folder.path().join("older")).unwrap();
    std::os::unix::fs::symlink("..", folder.path().join("older/loop")).unwrap();
    put("older/misnamed.rkf", &gzip(&log[..5 * FRAME]));
    put("misnamed.gz", &log[4 * FRAME..]);
    put("z", &logs::single(2, "restart", 5));
    put("empty", b"");
    let outcome = report_on(folder.path());
    let report = outcome.json();
    assert_eq!(column(&report["ranges"], "count"), json!([40, 1]));
    assert_eq!(findings(&report), json!({}));
    assert_eq!((outcome.status, outcome.err.lines().count()), (Some(0), 1));
    assert!(outcome.err.contains("notes.txt: not a Rangekeeper log"), "{}", outcome.err);

    put("bad", &mcap(&chunk(u64::MAX, "", b"")));
    let with_bad = report_on(folder.path());
    assert_eq!((with_bad.status, with_bad.out), (Some(2), outcome.out));
}

#[test]
fn links_in_a_folder_neither_repeat_its_damage_nor_fail_it() {
    let folder = tempfile::tempdir().unwrap();
    let link =
        |to: &str, name: &str| std::os::unix::fs::symlink(to, folder.path().join(name)).unwrap();
    for level in 0..4 {
        fs::create_dir(folder.path().join(level.to_string())).unwrap();
    }
    // Each level doubles the ways to the log.
    for (level, name) in (0..3).flat_map(|level| [(level, "a"), (level, "b")]) {
        link(&format!("../{}", level + 1), &format!("{level}/{name}"));
    }
    fs::write(folder.path().join("3/torn"), &drive()[..FRAME + 100]).unwrap();
    link("3/torn", "latest");
    link("gone", "oldest");
    let outcome = report_on(folder.path());
    let report = outcome.json();
    assert_eq!(findings(&report), json!({ "damaged_frames": 1, "skipped_bytes": 100 }));
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.err.contains("oldest: it has been deleted"), "{}", outcome.err);
}
