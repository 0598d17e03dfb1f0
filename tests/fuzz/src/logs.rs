//! The targets that read logs.

use crate::bytes::Bytes;
use crate::output;
use rangekeeper::command::fuzzing::{read_log, read_windows};
use rangekeeper_core::frame::envelope::{self, CHECKSUM_BYTES, LARGEST_FRAME, PREFIX_BYTES};
use rangekeeper_core::frame::records::{Header, Record};
use rangekeeper_core::frame::write::FrameBuilder;

/// It ends a record. With lengths instead, a byte put into one record would spoil all that follow.
const SEPARATOR: u8 = 0xFA;
/// Zeros after a record's bytes, so that a short one still has all its fields.
const FILLING: usize = 16;
const SECOND: u64 = 1_000_000_000;

/// Any bytes as a file.
pub fn scanner(bytes: &[u8]) {
    read_log(bytes).iter().for_each(output::check);
}

pub fn records(bytes: &[u8]) {
    scanner(&framed(bytes));
}

pub fn windows(bytes: &[u8]) {
    read_windows(&framed(bytes)).iter().for_each(output::check);
}

/// Any records, in frames whose checksums hold. Kind 0 begins a frame, and its bytes vary the header.
fn framed(bytes: &[u8]) -> Vec<u8> {
    let (mut log, mut latest) = (Vec::new(), [Header::default(); 4]);
    let (mut version, mut contents) = begin(&mut Bytes(&[]), &mut latest);
    for piece in bytes.split(|byte| *byte == SEPARATOR) {
        let Some((&kind, body)) = piece.split_first() else { continue };
        if kind == 0 {
            seal(version, &contents, &mut log);
            (version, contents) = begin(&mut Bytes(body), &mut latest);
        } else {
            // The high bit asks for the bytes as they are, which may be too few.
            let length = (body.len() + if kind < 128 { FILLING } else { 0 }).min(255);
            contents.extend([kind % 128, length as u8]);
            contents.extend(body.iter().copied().chain([0; FILLING]).take(length));
        }
    }
    seal(version, &contents, &mut log);
    log
}

/// A frame's version and first record. Without bytes, it is the next frame of run 0's window.
fn begin(bytes: &mut Bytes<'_>, latest: &mut [Header; 4]) -> (u16, Vec<u8>) {
    let control = bytes.byte();
    let has = |bit: u8| control >> bit & 1 == 1;
    let header = &mut latest[usize::from(control % 4)];
    (header.run, header.sequence) = ((control % 4).into(), header.sequence.wrapping_add(1));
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
    let length = frame.push(&Record::Header(*header)).expect("a header fits every frame");
    let length = if has(6) && has(7) { bytes.below(length) } else { length };
    (version, frame.finish()[PREFIX_BYTES..][..length].to_vec())
}

/// What does not fit the largest frame is cut off.
fn seal(version: u16, contents: &[u8], log: &mut Vec<u8>) {
    let needed = PREFIX_BYTES + contents.len() + CHECKSUM_BYTES;
    let size = needed.clamp(envelope::SMALLEST_FRAME, LARGEST_FRAME);
    let [version, size_bytes] = [version, size as u16].map(u16::to_le_bytes);
    let mut frame = [&envelope::MAGIC[..], &version, &size_bytes, contents].concat();
    frame.resize(size - CHECKSUM_BYTES, 0);
    log.extend(&frame);
    log.extend(rangekeeper_core::model::checksum(&frame).to_le_bytes());
}
