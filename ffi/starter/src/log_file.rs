//! The file sink. Each frame is one appending write, so processes can share a file.

use crate::descriptor::{self, Descriptor, Identity, Status};
use crate::message::{say, say_error};
use crate::settings::{Path, Settings};
use core::ffi::{CStr, c_int};
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::records::{Record, end};
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::frame::{envelope, read};
use rangekeeper_core::limits::FRAME_BYTES;
use rangekeeper_core::names::Name;
use rangekeeper_ffi::platform;

pub struct LogFile {
    /// With its terminating zero, or empty if it is too long.
    path: Path,
    /// 0 while the file is not open. The host may have closed it, or made it one of its own.
    number: c_int,
    identity: Identity,
    had_name: bool,
    max_size: u64,
    is_capped: bool,
    has_complained: bool,
}

impl LogFile {
    pub const NEW: Self = Self {
        path: Path::new(),
        number: 0,
        identity: Identity { device: 0, inode: 0 },
        had_name: false,
        max_size: 0,
        is_capped: false,
        has_complained: false,
    };

    /// Opens this process's file. A forked child whose file is its parent's keeps the descriptor,
    /// because it may have given up the right to open it.
    pub fn begin(&mut self, settings: &Settings) {
        let mut path = Path::new();
        if expand(settings, &mut path).is_none() {
            path.clear();
        }
        if path != self.path {
            self.close();
        }
        (self.path, self.max_size) = (path, settings.max_size);
        (self.is_capped, self.has_complained) = (false, false);
        if let Err(error) = self.ready() {
            self.complain(error);
        }
    }

    /// Takes the frame, or gives errno. Past the size cap, it takes frames and drops them.
    pub fn write(&mut self, frame: &Frame) -> Result<(), c_int> {
        self.write_quietly(frame).inspect_err(|error| self.complain(*error))
    }

    /// Like `write`, but it does not look up an error's text, which a signal handler may not.
    pub fn write_quietly(&mut self, frame: &Frame) -> Result<(), c_int> {
        if self.is_capped {
            return Ok(());
        }
        let size = self.ready()?.size;
        let room = size.map_or(u64::MAX, |size| self.max_size.saturating_sub(size));
        let room = room.div_euclid(FRAME_BYTES as u64);
        if room >= 2 {
            // After a short write the whole frame is written again, and a decoder skips the torn one.
            let written = descriptor::write(self.number, frame)?;
            return if written == FRAME_BYTES { Ok(()) } else { Err(libc::EAGAIN) };
        }
        if let Some(marker) = last_marker(frame).filter(|_| room == 1) {
            descriptor::write(self.number, &marker)?;
        }
        self.is_capped = true;
        say(&[
            self.name(),
            b" has reached its size cap (RANGEKEEPER_MAX_SIZE); nothing more is written",
        ]);
        Ok(())
    }

    /// Opens the file, unless it is open. One that has been deleted is begun anew.
    fn ready(&mut self) -> Result<Status, c_int> {
        if let Some(status) = self.status().filter(|status| status.has_name || !self.had_name) {
            return Ok(status);
        }
        self.close();
        let path = CStr::from_bytes_until_nul(&self.path).map_err(|_| libc::ENAMETOOLONG)?;
        let flags = libc::O_WRONLY | libc::O_APPEND | libc::O_CREAT;
        let file = Descriptor::open(libc::AT_FDCWD, path, flags)?.moved_high()?;
        let status = descriptor::inspect(file.0).ok_or_else(platform::errno)?;
        (self.number, self.identity, self.had_name) = (file.0, status.identity, status.has_name);
        core::mem::forget(file);
        Ok(status)
    }

    /// `None` unless the descriptor still refers to our file.
    fn status(&self) -> Option<Status> {
        let number = Some(self.number).filter(|number| *number != 0)?;
        descriptor::inspect(number).filter(|status| status.identity == self.identity)
    }

    fn close(&mut self) {
        if self.status().is_some() {
            drop(Descriptor(self.number));
        }
        self.number = 0;
    }

    fn complain(&mut self, error: c_int) {
        if error != libc::EAGAIN && !self.has_complained {
            self.has_complained = true;
            say_error([b"cannot write ", self.name()], error);
        }
    }

    fn name(&self) -> &[u8] {
        self.path.split_last().map_or(b"RANGEKEEPER_OUT", |(_, name)| name)
    }
}

/// Takes the place of `frame`, under its header.
fn last_marker(frame: &Frame) -> Option<Frame> {
    let header = read::records(frame.get(envelope::PREFIX_BYTES..)?).next()?.ok()?;
    let mut marker = FrameBuilder::new();
    marker.push(&header)?;
    marker.push(&Record::End(end::SIZE_CAP))?;
    Some(*marker.finish())
}

/// `%p` is the process id, and `%%` a percent sign. `None` if the path is too long.
fn expand(settings: &Settings, path: &mut Path) -> Option<()> {
    path.extend_from_slice(&settings.folder).ok()?;
    let mut rest = settings.out.as_slice();
    loop {
        rest = match rest {
            [] => return path.push(0).ok(),
            [b'%', b'p', rest @ ..] => {
                let id = Name::numbered(b"", platform::process_id());
                path.extend_from_slice(id.bytes()).ok().map(|()| rest)?
            }
            [b'%', byte @ b'%', rest @ ..] | [byte, rest @ ..] => {
                path.push(*byte).ok().map(|()| rest)?
            }
        };
    }
}
