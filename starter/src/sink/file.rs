//! A path: a regular file, a FIFO or a device.

use super::fault::Fault;
use super::held::{self, Held};
use super::log::{self, FRAME, Log, Part};
use super::terminal;
use crate::message::say;
use crate::sys::descriptor::{self, Descriptor};
use core::ffi::CStr;
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::records::{Record, end};
use rangekeeper_core::frame::write::FrameBuilder;

/// It has a log or a stream, or neither while it cannot be opened.
pub struct File {
    pub log: Option<Log>,
    stream: Option<Held>,
    /// The path has been a FIFO or a device. While it is missing, a file must not take its place.
    is_stream: bool,
    is_serial_line: bool,
    is_capped: bool,
    /// Of the log, at our last write to it.
    size: u64,
    /// What has been written so far is no longer in the log.
    pub has_begun_anew: bool,
}

impl File {
    pub const NEW: Self = Self {
        log: None,
        stream: None,
        is_stream: false,
        is_serial_line: false,
        is_capped: false,
        size: 0,
        has_begun_anew: false,
    };

    /// In a forked child, which keeps the descriptors.
    pub fn begin_run(&mut self) {
        self.is_capped = false;
        self.stream.iter_mut().for_each(Held::forget_message);
        self.log.iter_mut().for_each(Log::forget_tail);
    }

    /// A file that has been deleted is begun anew. One that has been renamed goes on until another has its path.
    pub fn open(&mut self, path: &CStr) -> Result<(), Fault> {
        self.log.take_if(|log| !log.is_usable());
        match &self.log {
            // If the new one cannot be had, the old one is better than none.
            Some(log) if self.is_rotated(log, path) => self.open_anew(path).or(Ok(())),
            None if held::needs_opening(&mut self.stream) => self.open_anew(path),
            _ => Ok(()),
        }
    }

    fn is_rotated(&self, log: &Log, path: &CStr) -> bool {
        // These name a descriptor, which the host may since have made one of its own files.
        let of_descriptors = [b"/dev/fd/".as_slice(), b"/dev/std", b"/proc/"];
        !of_descriptors.iter().any(|start| path.to_bytes().starts_with(start))
            && descriptor::inspect_at(libc::AT_FDCWD, path, 0)
                .map_or(self.is_capped, |now| now.identity != log.appending.identity)
    }

    fn open_anew(&mut self, path: &CStr) -> Result<(), Fault> {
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
        if self.is_stream {
            (self.log, self.stream) = (None, Some(held));
        } else if log::may_be_a_log(path, held.status().map_or(0, |status| status.size)) {
            self.has_begun_anew |= core::mem::take(&mut self.size) != 0;
            self.log = Some(Log::new(held, libc::AT_FDCWD, path));
        } else {
            return Err(Fault::Other(b"it is not a Rangekeeper log, so nothing is appended to it"));
        }
        Ok(())
    }

    /// At the size cap, it takes frames and drops them.
    pub fn write(&mut self, frame: &Frame, part: Part, path: &CStr, cap: u64) -> Result<(), Fault> {
        let Some(log) = &mut self.log else {
            let result = held::opened(&mut self.stream)?.stream(frame);
            // A device that has hung up works again only when reopened. A FIFO stays open, and so
            // keeps what the last reader left for the next.
            if let Err(Fault::System(libc::EIO | libc::ENXIO | libc::ENODEV)) = result {
                self.stream = None;
            }
            return result;
        };
        // The host has closed the descriptor just now; the next try opens the file again.
        let size = log.appending.status().ok_or(Fault::Full)?.size;
        self.has_begun_anew |= size < core::mem::replace(&mut self.size, size);
        let space = cap.saturating_sub(size).div_euclid(FRAME);
        if space >= 2 {
            self.is_capped = false;
            return log.append(frame, part).map(|()| self.size = size.saturating_add(FRAME));
        }
        if part == Part::Tail {
            return Err(Fault::Full);
        }
        if self.is_capped {
            return Ok(());
        }
        if let Some(marker) = last_marker(frame).filter(|_| space == 1) {
            descriptor::write(log.appending.0, &marker)?;
        }
        self.is_capped = true;
        say(&[
            path.to_bytes(),
            b" has reached its size cap (RANGEKEEPER_MAX_SIZE); nothing more is written until it is \
              emptied or rotated",
        ]);
        Ok(())
    }

    /// It may have been emptied since the last write.
    pub fn is_capped(&self) -> bool {
        let status = || self.log.as_ref()?.appending.status();
        self.is_capped && status().is_none_or(|now| now.size >= self.size)
    }

    pub fn serial_line(&self) -> Option<&Descriptor> {
        self.stream.as_ref().filter(|held| self.is_serial_line && held.is_usable()).map(|it| &**it)
    }
}

/// A missing path there is a device that has not been plugged in yet.
fn is_in_dev(path: &CStr) -> bool {
    let rest = path.to_bytes().strip_prefix(b"/dev/");
    rest.is_some_and(|rest| !rest.contains(&b'/') || rest.starts_with(b"serial/"))
}

/// Takes the place of `frame`, under its header.
fn last_marker(frame: &Frame) -> Option<Frame> {
    let mut marker = FrameBuilder::new();
    marker.push(&Record::Header(log::header(frame)?.0))?;
    marker.push(&Record::End(end::SIZE_CAP))?;
    Some(*marker.finish())
}
