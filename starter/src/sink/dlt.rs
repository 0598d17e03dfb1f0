//! The COVESA DLT daemon, spoken to directly: libdlt allocates, starts a thread and adds exit handlers.
//!
//! The ids are not registered. The daemon passes messages on without that, and would answer a
//! registration through a FIFO that is named after the process id, which the host's own libdlt uses.

use super::fault::Fault;
use super::held::{self, Held};
use crate::sys::descriptor::{self, Descriptor};
use crate::sys::socket::LocalAddress;
use core::ffi::{CStr, c_int};
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::limits::FRAME_BYTES;
use rangekeeper_ffi::platform;

/// Padded with zeros.
#[derive(Clone, Copy)]
pub struct Ids {
    pub application: [u8; 4],
    pub context: [u8; 4],
}

/// What tells the daemon that a log message follows.
const ENVELOPE_BYTES: usize = 8;
/// The standard and extended headers, the argument's type and length, and the frame.
const MESSAGE_BYTES: usize = 16 + 10 + 6 + FRAME_BYTES;
const _: () =
    assert!(ENVELOPE_BYTES + MESSAGE_BYTES <= libc::PIPE_BUF, "applications share a FIFO");

/// Version 1, with an extended header, ECU id, session id and timestamp, and a little-endian payload.
const HEADER_TYPE: u8 = 0x3D;
/// The daemon replaces this one with its own.
const DEFAULT_ECU: &[u8; 4] = b"ECU1";
/// A verbose log message of level "info".
const MESSAGE_INFO: u8 = 0x41;
const RAW_ARGUMENT: u32 = 0x400;
const NANOS_PER_TICK: u64 = 100_000;

pub struct Dlt {
    ids: Ids,
    daemon: Option<Held>,
    counter: u8,
    /// Of the message under way, which must not change between two parts of it.
    timestamp: Option<u32>,
}

impl Dlt {
    pub fn new(ids: Ids) -> Self {
        Self { ids, daemon: None, counter: 0, timestamp: None }
    }

    /// The daemon is built for either a FIFO or a socket, and makes a new one at each start.
    pub fn open(&mut self, path: &CStr) -> Result<(), Fault> {
        if !held::needs_opening(&mut self.daemon) {
            return Ok(());
        }
        let daemon = match descriptor::file_type(path)? {
            libc::S_IFIFO => Descriptor::open(libc::AT_FDCWD, path, libc::O_WRONLY),
            libc::S_IFSOCK => connect(path),
            _ => return Err(Fault::Other(b"it is neither a FIFO nor a socket")),
        };
        self.daemon = Some(match daemon {
            Err(libc::ENXIO | libc::ECONNREFUSED) => {
                return Err(Fault::Other(b"it is not running"));
            }
            daemon => Held::new(daemon?)?,
        });
        Ok(())
    }

    pub fn write(&mut self, frame: &Frame) -> Result<(), Fault> {
        let message = self.message(frame);
        let result = held::opened(&mut self.daemon)?.stream(&message);
        match result {
            Ok(()) => (self.counter, self.timestamp) = (self.counter.wrapping_add(1), None),
            Err(Fault::Full) => {}
            Err(_) => (self.daemon, self.timestamp) = (None, None),
        }
        result
    }

    fn message(&mut self, frame: &Frame) -> [u8; ENVELOPE_BYTES + MESSAGE_BYTES] {
        let now = || (platform::monotonic().0 / NANOS_PER_TICK) as u32;
        let parts: [&[u8]; _] = [
            b"DUH\x01",
            &1_u32.to_ne_bytes(),
            &[HEADER_TYPE, self.counter],
            &(MESSAGE_BYTES as u16).to_be_bytes(),
            DEFAULT_ECU,
            &platform::process_id().to_be_bytes(),
            &self.timestamp.get_or_insert_with(now).to_be_bytes(),
            &[MESSAGE_INFO, 1],
            &self.ids.application,
            &self.ids.context,
            &RAW_ARGUMENT.to_le_bytes(),
            &(FRAME_BYTES as u16).to_le_bytes(),
            frame,
        ];
        let mut message = [0; _];
        for (place, byte) in message.iter_mut().zip(parts.into_iter().flatten()) {
            *place = *byte;
        }
        message
    }
}

fn connect(path: &CStr) -> Result<Descriptor, c_int> {
    LocalAddress::of_path(path.to_bytes()).ok_or(libc::ENAMETOOLONG)?.connect(libc::SOCK_STREAM)
}
