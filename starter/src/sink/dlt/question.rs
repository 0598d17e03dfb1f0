//! Asks the daemon which version it speaks, and which log level it forces.
//!
//! One write registers an application and a context of the most verbose level, and unregisters them again.
//! The daemon answers, in its own version, with the level that it grants. The frames' own ids are never
//! registered, because that would displace another process that has them.

use super::message::{Level, Version, append};
use crate::sink::fault::{Fault, c_path};
use crate::sink::held::Held;
use crate::sys::descriptor::Descriptor;
use crate::sys::fifo;
use core::ffi::{CStr, c_int};
use heapless::Vec;
use rangekeeper_core::model::{Name, Nanos, mix};
use rangekeeper_ffi::platform;

const REGISTER_APPLICATION: u32 = 2;
const UNREGISTER_APPLICATION: u32 = 3;
const REGISTER_CONTEXT: u32 = 4;
const LOG_LEVEL: u32 = 6;
/// Version 1 reads an id of four bytes, and version 2 a length and an id of three. With that, these
/// messages are the same in both.
const ID: &[u8; 4] = b"\x03RK?";
/// Leaving the trace status to the daemon is what makes it answer.
const DEFAULT_TRACE_STATUS: u8 = 0xFF;
const NO_DESCRIPTION: [u8; 4] = [0; 4];
/// No process has such an id, so the answer cannot disturb a user of libdlt.
const LEAST_NUMBER: u32 = 1 << 30;

/// The first look waits so often, so that an early `rangekeeper_flush` gets its frames out.
const PAUSES: usize = 100;
const PAUSE: Nanos = Nanos(200_000);
const PATIENCE: Nanos = Nanos::SECOND;

const NO_ANSWER: Fault = Fault::Other(
    b"it does not say which version of DLT it speaks. If you know, give dlt:// the option \
      version=1 or version=2",
);
const NO_PIPE: Fault = Fault::Other(
    b"it cannot be asked which version of DLT it speaks, because no FIFO can be made in the folder \
      dltpipes beside it. If you know, give dlt:// the option version=1 or version=2",
);

pub struct Answer {
    pub version: Version,
    /// The most verbose level that the daemon allows.
    pub limit: Level,
}

pub struct Question {
    /// A socket carries the answer itself.
    pipe: Option<Pipe>,
    asked_at: Nanos,
    pauses_left: usize,
}

impl Question {
    pub fn put(daemon: &Held, path: &CStr) -> Result<Self, Fault> {
        let asked_at = platform::monotonic();
        // With the time, because processes in containers may have the same id.
        let number = mix(asked_at.0 ^ u64::from(platform::process_id()) << 32) as u32;
        let number = LEAST_NUMBER | (number % LEAST_NUMBER);
        let pipe = (daemon.file_type == libc::S_IFIFO).then(|| Pipe::new(path, number));
        let (pipe, process) = (pipe.transpose()?, number.to_ne_bytes());
        let mut bytes = Vec::<u8, 66>::new();
        let mut add = |kind: u32, parts: &[&[u8]]| {
            append(&mut bytes, &[b"DUH\x01", &kind.to_ne_bytes(), ID]);
            append(&mut bytes, parts);
        };
        let (position, wishes) = ([0; 4], [Level::VERBOSE.0, DEFAULT_TRACE_STATUS]);
        add(REGISTER_APPLICATION, &[&process, &NO_DESCRIPTION]);
        add(REGISTER_CONTEXT, &[ID, &position, &wishes, &process, &NO_DESCRIPTION]);
        add(UNREGISTER_APPLICATION, &[&process]);
        daemon.append(&bytes)?;
        Ok(Self { pipe, asked_at, pauses_left: PAUSES })
    }

    /// The host may have closed the FIFO's descriptor.
    pub fn can_be_answered(&self) -> bool {
        self.pipe.as_ref().is_none_or(|pipe| pipe.held.is_usable())
    }

    /// [`Fault::Full`] says that it may yet come.
    pub fn answer(&mut self, daemon: &Held) -> Result<Answer, Fault> {
        let source = self.pipe.as_ref().map_or(daemon, |pipe| &pipe.held);
        let is_late = platform::monotonic().saturating_sub(self.asked_at) > PATIENCE;
        loop {
            // The daemon writes each of its few short messages at once, so a read cuts none.
            if let Some(answer) = source.read(&mut [0; 512]).and_then(find_answer) {
                return Ok(answer);
            }
            let fault = if is_late { NO_ANSWER } else { Fault::Full };
            self.pauses_left = self.pauses_left.checked_sub(1).ok_or(fault)?;
            platform::sleep(PAUSE);
        }
    }
}

fn find_answer(bytes: &[u8]) -> Option<Answer> {
    bytes.array_windows().find_map(|&[d, u, h, version, kind @ .., level]: &[u8; 9]| {
        let version = match ([d, u, h], version) {
            ([b'D', b'U', b'H'], 1) => Version::One,
            ([b'D', b'U', b'H'], 2) => Version::Two,
            _ => return None,
        };
        (u32::from_ne_bytes(kind) == LOG_LEVEL).then_some(Answer { version, limit: Level(level) })
    })
}

/// Where a daemon with a FIFO answers the process of a number. It is removed when dropped.
struct Pipe {
    held: Held,
    /// The daemon takes no longer one.
    path: Vec<u8, 256>,
    /// A forked child must leave it to its parent.
    owner: u32,
}

impl Pipe {
    fn new(daemon: &CStr, number: u32) -> Result<Self, Fault> {
        let daemon = daemon.to_bytes();
        let folder =
            daemon.iter().rposition(|byte| *byte == b'/').and_then(|end| daemon.get(..=end));
        let (name, mut path) = (Name::numbered(b"", number), Vec::new());
        for part in [folder.unwrap_or_default(), b"dltpipes/dlt", name.bytes(), b"\0"] {
            path.extend_from_slice(part).map_err(|_| NO_PIPE)?;
        }
        let refusal = |error: c_int| if error == libc::EEXIST { Fault::Full } else { NO_PIPE };
        let place = c_path(&path)?;
        fifo::make(place).map_err(refusal)?;
        let held = Descriptor::open_for_any_writer(place).map_err(Fault::from).and_then(Held::new);
        let held = held.inspect_err(|_| fifo::remove(place))?;
        Ok(Self { held, path, owner: platform::process_id() })
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        if let Some(path) = c_path(&self.path).ok().filter(|_| self.owner == platform::process_id())
        {
            fifo::remove(path);
        }
    }
}
