//! A path: a regular file, a FIFO or a device.

use super::fault::Fault;
use super::held::{self, Held};
use super::terminal;
use crate::message::say;
use crate::sys::descriptor::{self, Descriptor};
use core::ffi::{CStr, c_int};
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::records::{Record, end};
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::frame::{envelope, read};
use rangekeeper_core::limits::FRAME_BYTES;

pub struct File {
    held: Option<Held>,
    /// The path has been a FIFO or a device. While it is missing, a file must not take its place.
    is_stream: bool,
    is_serial_line: bool,
    is_capped: bool,
}

impl File {
    pub const NEW: Self =
        Self { held: None, is_stream: false, is_serial_line: false, is_capped: false };

    /// In a forked child, which keeps the descriptor.
    pub fn begin_run(&mut self) {
        self.is_capped = false;
        if let Some(held) = &mut self.held {
            held.forget_message();
        }
    }

    /// A file that has been deleted is begun anew.
    pub fn open(&mut self, path: &CStr) -> Result<(), Fault> {
        if self.is_capped || !held::needs_opening(&mut self.held) {
            return Ok(());
        }
        let create = if self.is_stream || is_in_dev(path) { 0 } else { libc::O_CREAT };
        let flags = libc::O_WRONLY | libc::O_APPEND | create;
        let held = match Descriptor::open(libc::AT_FDCWD, path, flags) {
            Err(libc::ENXIO) if descriptor::file_type(path) == Ok(libc::S_IFIFO) => {
                self.is_stream = true;
                return Err(Fault::Other(b"the FIFO has no reader yet"));
            }
            file => Held::new(file?)?,
        };
        self.is_stream = held.file_type != libc::S_IFREG;
        self.is_serial_line = held.file_type == libc::S_IFCHR && terminal::prepare(&held)?;
        self.held = Some(held);
        Ok(())
    }

    /// Past the size cap, it takes frames and drops them.
    pub fn write(&mut self, frame: &Frame, path: &CStr, max_size: u64) -> Result<(), Fault> {
        if self.is_capped {
            return Ok(());
        }
        let held = held::opened(&mut self.held)?;
        if self.is_stream {
            let result = held.stream(frame);
            // A device that has hung up works again only when reopened. A FIFO stays open, and so
            // keeps what the last reader left for the next.
            if let Err(Fault::System(libc::EIO | libc::ENXIO | libc::ENODEV)) = result {
                self.held = None;
            }
            return result;
        }
        // The host has closed the descriptor just now; the next try opens the file again.
        let size = held.status().ok_or(Fault::Full)?.size;
        let space = max_size.saturating_sub(size).div_euclid(FRAME_BYTES as u64);
        if space >= 2 {
            return held.append(frame);
        }
        if let Some(marker) = last_marker(frame).filter(|_| space == 1) {
            descriptor::write(held.0, &marker)?;
        }
        self.is_capped = true;
        say(&[
            path.to_bytes(),
            b" has reached its size cap (RANGEKEEPER_MAX_SIZE); nothing more is written",
        ]);
        Ok(())
    }

    pub fn regular_number(&self) -> Option<c_int> {
        self.held.as_ref().filter(|_| !self.is_stream).map(|held| held.0)
    }

    pub fn serial_line(&self) -> Option<&Descriptor> {
        self.held.as_ref().filter(|held| self.is_serial_line && held.is_usable()).map(|it| &**it)
    }
}

/// A missing path there is a device that has not been plugged in yet.
fn is_in_dev(path: &CStr) -> bool {
    let rest = path.to_bytes().strip_prefix(b"/dev/");
    rest.is_some_and(|rest| !rest.contains(&b'/') || rest.starts_with(b"serial/"))
}

/// Takes the place of `frame`, under its header.
fn last_marker(frame: &Frame) -> Option<Frame> {
    let header = read::records(frame.get(envelope::PREFIX_BYTES..)?).next()?.ok()?;
    let mut marker = FrameBuilder::new();
    marker.push(&header)?;
    marker.push(&Record::End(end::SIZE_CAP))?;
    Some(*marker.finish())
}
