//! A frame as a verbose log message whose first argument it is, in either version of the protocol.

use heapless::Vec;
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::limits::FRAME_BYTES;
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::platform;

#[derive(Clone, Copy)]
pub enum Version {
    One = 1,
    Two = 2,
}

/// A greater one is more verbose.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Level(pub(super) u8);

impl Level {
    pub const OFF: Self = Self(0);
    pub const INFO: Self = Self(4);
    pub const VERBOSE: Self = Self(6);
    const NAMES: [&[u8]; 7] = [b"off", b"fatal", b"error", b"warn", b"info", b"debug", b"verbose"];

    /// Of those that a message can have.
    pub fn named(name: &[u8]) -> Option<Self> {
        (1..=Self::VERBOSE.0).map(Self).find(|level| level.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static [u8] {
        Self::NAMES.get(usize::from(self.0)).copied().unwrap_or_default()
    }
}

/// What all of a run's messages have in common. The ids are padded with zeros.
#[derive(Clone, Copy)]
pub struct Sender {
    pub application: [u8; 4],
    pub context: [u8; 4],
    pub level: Level,
}

/// What differs from one message to the next.
#[derive(Clone, Copy)]
pub struct Stamp {
    counter: u8,
    time: Nanos,
}

impl Stamp {
    /// On the clock that libdlt reads for that version.
    pub fn now(version: Version, counter: u8) -> Self {
        let time = match version {
            Version::One => platform::monotonic(),
            Version::Two => platform::wall(),
        };
        Self { counter, time }
    }
}

/// What tells the daemon which kind of message follows.
const ENVELOPE_BYTES: usize = 8;
const LOG: u32 = 1;
/// An argument's type and length.
const ARGUMENT_BYTES: usize = 6;
const PAYLOAD_BYTES: usize = ARGUMENT_BYTES + FRAME_BYTES;
const RAW_ARGUMENT: u32 = 0x400;
/// The standard and the extended header.
const HEADER_1_BYTES: usize = 16 + 10;
/// The base header, the longest ids with their lengths, and the session id.
const HEADER_2_BYTES: usize = 18 + 10 + 4;
/// dlt-daemon 3.0.0 reads this length as little-endian, and later ones as big-endian. So a second argument
/// pads the message to one whose two bytes are the same.
const LENGTH_2: usize = (HEADER_2_BYTES + PAYLOAD_BYTES + ARGUMENT_BYTES).next_multiple_of(0x0101);
const MOST_BYTES: usize = ENVELOPE_BYTES + LENGTH_2;
const _: () = assert!(
    ENVELOPE_BYTES + HEADER_1_BYTES + PAYLOAD_BYTES <= libc::PIPE_BUF,
    "applications share a FIFO"
);

/// With an extended header, ECU id, session id and timestamp, and a little-endian payload.
const HEADER_TYPE_1: u8 = 0x3D;
/// The daemon replaces this one with its own.
const DEFAULT_ECU: &[u8; 4] = b"ECU1";
const NANOS_PER_TICK: u64 = 100_000;
/// Verbose data, with application, context and session ids. It has no ECU id, because dlt-daemon 3.0.0
/// loses its place in the FIFO when it replaces one with its own of another length.
const HEADER_TYPE_2: u32 = 0x58;
const NANOS_PER_SECOND: u64 = Nanos::SECOND.0;

pub fn of_frame(
    version: Version,
    sender: &Sender,
    Stamp { counter, time }: Stamp,
    frame: &Frame,
) -> Vec<u8, MOST_BYTES> {
    let mut message = Vec::new();
    let mut add = |parts: &[&[u8]]| append(&mut message, parts);
    // A verbose log message of that level.
    let kind = sender.level.0 << 4 | 1;
    let session = platform::process_id().to_be_bytes();
    add(&[b"DUH", &[version as u8], &LOG.to_ne_bytes()]);
    match version {
        Version::One => add(&[
            &[HEADER_TYPE_1, counter],
            &((HEADER_1_BYTES + PAYLOAD_BYTES) as u16).to_be_bytes(),
            DEFAULT_ECU,
            &session,
            &((time.0 / NANOS_PER_TICK) as u32).to_be_bytes(),
            &[kind, 1],
            &sender.application,
            &sender.context,
        ]),
        Version::Two => {
            let [application, context] = [&sender.application, &sender.context]
                .map(|id| id.split(|byte| *byte == 0).next().unwrap_or_default());
            let [_, _, _, seconds @ ..] = (time.0 / NANOS_PER_SECOND).to_be_bytes();
            add(&[
                &HEADER_TYPE_2.to_le_bytes(),
                &[counter],
                &(LENGTH_2 as u16).to_be_bytes(),
                &[kind, 2],
                &((time.0 % NANOS_PER_SECOND) as u32).to_be_bytes(),
                &seconds,
                &[application.len() as u8],
                application,
                &[context.len() as u8],
                context,
                &session,
            ]);
        }
    }
    add(&[&RAW_ARGUMENT.to_le_bytes(), &(FRAME_BYTES as u16).to_le_bytes(), frame]);
    if let Version::Two = version {
        let padding = (MOST_BYTES - ARGUMENT_BYTES).saturating_sub(message.len()) as u16;
        append(&mut message, &[&RAW_ARGUMENT.to_le_bytes(), &padding.to_le_bytes()]);
        let _ = message.resize(MOST_BYTES, 0);
    }
    message
}

/// For bytes that are known to fit.
pub fn append<const N: usize>(message: &mut Vec<u8, N>, parts: &[&[u8]]) {
    for part in parts {
        let _ = message.extend_from_slice(part);
    }
}
