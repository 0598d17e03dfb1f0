//! The targets that read logs.

use crate::bytes::Bytes;
use crate::output;
use rangekeeper::command::fuzzing::{Output, read_log, read_windows};
use rangekeeper_core::frame::envelope::{self, CHECKSUM_BYTES, LARGEST_FRAME, PREFIX_BYTES};
use rangekeeper_core::frame::records::{Header, Preview, Record, SLICE_BYTES};
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::frame::{read, stages};
use serde_json::Value;

/// It ends a record. With lengths instead, a byte put into one record would spoil all that follow.
const SEPARATOR: u8 = 0xFA;
/// Like kind 0, for a frame of a preview.
const BEGINS_PREVIEW: u8 = 127;
/// Those that there are, and a few that a later version may add.
const KINDS: u8 = 40;
/// Zeros after a record's bytes, so that a short one still has all its fields.
const FILLING: usize = 16;
const SECOND: u64 = 1_000_000_000;

/// Any bytes as a file.
pub fn scanner(bytes: &[u8]) {
    read_log(bytes).iter().for_each(output::check);
}

pub fn records(bytes: &[u8]) {
    let frames = framed(bytes);
    frames.iter().flat_map(|frame| writable(frame)).for_each(check_writing);
    let outputs = read_log(&frames.concat());
    outputs.iter().for_each(output::check);
    let twice = Vec::from_iter(frames.iter().flat_map(|frame| [frame, frame]).flatten().copied());
    assert_eq!(rows(&outputs), rows(&read_log(&twice)), "a frame that came twice counts twice");
}

pub fn windows(bytes: &[u8]) {
    read_windows(&framed(bytes).concat()).iter().for_each(output::check);
}

/// The kinds of the records that can be read in an input of `records` or `windows`.
pub fn kinds_in(bytes: &[u8]) -> Vec<u8> {
    let frames = framed(bytes);
    frames
        .iter()
        .flat_map(|frame| writable(frame))
        .filter_map(|it| written(&it).first().copied())
        .collect()
}

/// The host reads a slice of any length, but no target makes one beyond `SLICE_BYTES`, and the writer's bound rests on that.
fn writable(frame: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let records = read::records(envelope::open(frame).expect("it has just been sealed"));
    records.flatten().filter(|record| match record {
        Record::Text(_, slice) | Record::Histogram(_, slice) | Record::Stages(slice) => {
            slice.len() <= SLICE_BYTES
        }
        _ => true,
    })
}

fn written(record: &Record<'_>) -> Vec<u8> {
    let mut frame = FrameBuilder::<{ 2 * envelope::SMALLEST_FRAME }>::new();
    let length = frame.push(record).expect("a record fits an empty frame");
    frame.finish()[PREFIX_BYTES..][..length].to_vec()
}

/// The target's writer and the host's reader agree on any record, and on any instances of stages.
fn check_writing(record: Record<'_>) {
    let bytes = written(&record);
    let again = read::records(&bytes).next();
    // A NaN is not equal to itself, but is shown alike.
    assert_eq!(format!("{again:?}"), format!("{:?}", Some(Ok::<_, ()>(record))));
    if let Record::Stages(bytes) = record {
        let mut packed = stages::Packed::new(SECOND);
        let all = stages::unpack(SECOND, bytes).take_while(|it| packed.push(it).is_some());
        let all = Vec::from_iter(all);
        assert_eq!(Vec::from_iter(stages::unpack(SECOND, packed.bytes())), all);
    }
}

/// The figures of the first report in JSON.
fn rows(outputs: &[Output]) -> Option<[Value; 5]> {
    let json =
        outputs.iter().find_map(|it| if let Output::Json(it) = it { Some(it) } else { None })?;
    let mut report: Value = serde_json::from_str(json).ok()?;
    Some(["ranges", "marks", "counters", "gpu", "chains"].map(|key| report[key].take()))
}

/// Any records, in frames whose checksums hold. Kind 0 begins a frame, and its bytes vary the header.
fn framed(bytes: &[u8]) -> Vec<Vec<u8>> {
    let (mut log, mut latest) = (Vec::new(), [Header::default(); 4]);
    let (mut version, mut contents) = begin(&mut Bytes(&[]), false, &mut latest);
    for piece in bytes.split(|byte| *byte == SEPARATOR) {
        let Some((&kind, body)) = piece.split_first() else { continue };
        if kind == 0 || kind == BEGINS_PREVIEW {
            log.push(sealed(version, &contents));
            (version, contents) = begin(&mut Bytes(body), kind != 0, &mut latest);
        } else {
            // The high bit asks for the bytes as they are, which may be too few.
            let length = (body.len() + if kind < 128 { FILLING } else { 0 }).min(255);
            contents.extend([kind % 128 % KINDS, length as u8]);
            contents.extend(body.iter().copied().chain([0; FILLING]).take(length));
        }
    }
    log.push(sealed(version, &contents));
    log
}

/// A frame's version and first record. Without bytes, it is the next frame of run 0's window.
fn begin(bytes: &mut Bytes<'_>, is_preview: bool, latest: &mut [Header; 4]) -> (u16, Vec<u8>) {
    let control = bytes.byte();
    let has = |bit: u8| control >> bit & 1 == 1;
    let header = &mut latest[usize::from(control % 4)];
    (header.run, header.sequence) =
        ((control % 4).into(), header.sequence.wrapping_add((!is_preview).into()));
    if has(2) {
        (header.window, header.window_ns) = (header.window.wrapping_add(1), SECOND);
        header.monotonic_ns = header.monotonic_ns.wrapping_add(SECOND);
        header.wall_ns = header.monotonic_ns.wrapping_add(1_700_000_000 * SECOND);
    }
    if has(3) {
        (header.sequence, header.window) = (bytes.number(), bytes.number());
    }
    if has(4) {
        [header.monotonic_ns, header.wall_ns, header.window_ns] = [(); 3].map(|()| bytes.number());
    }
    let version = if has(5) && has(6) { bytes.number() as u16 } else { envelope::VERSION };
    let mut frame = FrameBuilder::<{ envelope::SMALLEST_FRAME }>::new();
    let first = match is_preview {
        false => Record::Header(*header),
        true => Record::Preview(
            Header { sequence: header.sequence.wrapping_add(1), ..*header },
            Preview { number: bytes.number(), index: bytes.number() as u32 },
        ),
    };
    let length = frame.push(&first).expect("a header fits every frame");
    let length = if has(6) && has(7) { bytes.below(length) } else { length };
    (version, frame.finish()[PREFIX_BYTES..][..length].to_vec())
}

/// What does not fit the largest frame is cut off.
fn sealed(version: u16, contents: &[u8]) -> Vec<u8> {
    let needed = PREFIX_BYTES + contents.len() + CHECKSUM_BYTES;
    let size = needed.clamp(envelope::SMALLEST_FRAME, LARGEST_FRAME);
    let [version, size_bytes] = [version, size as u16].map(u16::to_le_bytes);
    let mut frame = [&envelope::MAGIC[..], &version, &size_bytes, contents].concat();
    frame.resize(size - CHECKSUM_BYTES, 0);
    frame.extend(rangekeeper_core::model::checksum(&frame).to_le_bytes());
    frame
}
