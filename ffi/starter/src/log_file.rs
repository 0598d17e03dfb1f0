//! The file sink. Each frame is one appending write, so processes can share a file.

use crate::descriptor::{self, Descriptor, Identity};
use crate::message::{say, say_error};
use crate::settings::{Path, Settings};
use core::ffi::{CStr, c_int};
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::records::{Record, end};
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::frame::{envelope, read};
use rangekeeper_core::limits::FRAME_BYTES;
use rangekeeper_ffi::platform;

pub struct LogFile {
    /// With its terminating zero, or empty if it is too long.
    path: Path,
    /// 0 while the file is not open. The host may have closed it, or made it one of its own.
    number: c_int,
    identity: Identity,
    max_size: u64,
    is_capped: bool,
    has_complained: bool,
}

impl LogFile {
    pub const NEW: Self = Self {
        path: Path::new(),
        number: 0,
        identity: Identity { device: 0, inode: 0 },
        max_size: 0,
        is_capped: false,
        has_complained: false,
    };

    /// Opens this process's file. A forked child lets go of its parent's first.
    pub fn begin(&mut self, settings: &Settings) {
        if self.size_if_open().is_some() {
            drop(Descriptor(self.number));
        }
        *self = Self { max_size: settings.max_size, ..Self::NEW };
        if expand(settings, &mut self.path).is_none() {
            self.path.clear();
        }
        if let Err(error) = self.open() {
            self.complain(error);
        }
    }

    /// Takes the frame, or gives errno. Past the size cap, it takes frames and drops them.
    pub fn write(&mut self, frame: &Frame) -> Result<(), c_int> {
        if self.is_capped {
            return Ok(());
        }
        self.append(frame).inspect_err(|error| self.complain(*error))
    }

    fn append(&mut self, frame: &Frame) -> Result<(), c_int> {
        let size = self.size_if_open().map_or_else(|| self.open(), Ok)?;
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

    /// `None` unless the descriptor still refers to our file. Only a regular file has a size.
    fn size_if_open(&self) -> Option<Option<u64>> {
        let (identity, size) =
            descriptor::inspect(Some(self.number).filter(|number| *number != 0)?)?;
        (identity == self.identity).then_some(size)
    }

    fn open(&mut self) -> Result<Option<u64>, c_int> {
        self.number = 0;
        let path = CStr::from_bytes_until_nul(&self.path).map_err(|_| libc::ENAMETOOLONG)?;
        let flags = libc::O_WRONLY | libc::O_APPEND | libc::O_CREAT;
        let file = Descriptor::open(libc::AT_FDCWD, path, flags)?.moved_high()?;
        let (identity, size) = descriptor::inspect(file.0).ok_or_else(platform::errno)?;
        (self.number, self.identity) = (file.0, identity);
        core::mem::forget(file);
        Ok(size)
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
    let header = read::records(envelope::open(frame)?).next()?.ok()?;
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
            [b'%', b'p', rest @ ..] => push_decimal(platform::process_id(), path).map(|()| rest)?,
            [b'%', byte @ b'%', rest @ ..] | [byte, rest @ ..] => {
                path.push(*byte).ok().map(|()| rest)?
            }
        };
    }
}

fn push_decimal(number: u32, path: &mut Path) -> Option<()> {
    for power in (0..=number.checked_ilog10().unwrap_or(0)).rev() {
        let digit = number.checked_div(10_u32.checked_pow(power)?)? % 10;
        path.push(b'0' | digit as u8).ok()?;
    }
    Some(())
}
