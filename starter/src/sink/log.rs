//! A regular file, which grows by whole frames and has a tail.
//!
//! The tail is two sets of places, which take turns to hold the latest preview. So one is whole however the process
//! dies. A place is gained by appending a frame, like any other, so processes can share the file.

use super::fault::Fault;
use super::held::Held;
use crate::sys::descriptor::Descriptor;
use crate::sys::memory::List;
use core::ffi::{CStr, c_int};
use rangekeeper_core::frame::envelope::{MAGIC, PREFIX_BYTES};
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::read;
use rangekeeper_core::frame::records::Header;
use rangekeeper_core::limits::FRAME_BYTES;

pub const FRAME: u64 = FRAME_BYTES as u64;
/// A power cut can leave zeros where frames were. So many frames of them may come before the first.
const MOST_BLANKS: u64 = 1024;

/// What a frame is appended as.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Body,
    Tail,
}

pub struct Log {
    pub appending: Held,
    /// A descriptor that appends can write nowhere else. A file that may only be appended to has no second.
    rewriting: Option<Held>,
    /// Where the frames of the next preview go, and where those of the last one are.
    next: List<u64>,
    last: List<u64>,
}

impl Log {
    /// `appending` has just been opened by that path.
    pub fn new(appending: Held, folder: c_int, path: &CStr) -> Self {
        let open = |flags| {
            let held = Held::new(Descriptor::open(folder, path, flags).ok()?).ok()?;
            Some(held).filter(|held| held.identity == appending.identity)
        };
        Self { rewriting: open(libc::O_RDWR), appending, next: List::EMPTY, last: List::EMPTY }
    }

    pub fn is_usable(&self) -> bool {
        self.appending.is_usable() && self.rewriting.as_ref().is_none_or(Held::is_usable)
    }

    pub fn has_tail(&self) -> bool {
        self.rewriting.is_some()
    }

    pub fn forget_tail(&mut self) {
        self.next.clear();
        self.last.clear();
    }

    pub fn append(&mut self, frame: &Frame, part: Part) -> Result<(), Fault> {
        let Some(file) = self.rewriting.as_ref().filter(|_| part == Part::Tail) else {
            return self.appending.append(frame);
        };
        let before = file.status().ok_or(Fault::Full)?.size;
        self.appending.append(frame)?;
        // Other processes may have appended in between.
        let (mut found, mut place) = ([0; FRAME_BYTES], before);
        while file.read_at(place, &mut found).ok_or(Fault::Full)? != frame {
            place = place.saturating_add(FRAME);
            file.status().filter(|status| place < status.size).ok_or(Fault::Full)?;
        }
        Ok(self.next.push(&place)?)
    }

    /// Writes as many of a preview's frames as there are places for, and returns the rest.
    pub fn overwrite<'a>(&mut self, all: &'a [Frame]) -> Result<&'a [Frame], Fault> {
        let (Some(file), mut rest) = (&self.rewriting, all) else { return Ok(all) };
        let run = all.first().and_then(|frame| header(frame)).map(|(header, _)| header.run);
        let mut places = self.next.items().get(..all.len()).unwrap_or(self.next.items());
        while let Some(&first) = places.first() {
            // The file may have been emptied, and others' frames be there now.
            let there = file.read_at(first, &mut [0; 128]).and_then(header);
            if !there.is_some_and(|(header, is_preview)| is_preview && Some(header.run) == run) {
                self.forget_tail();
                return Ok(all);
            }
            let in_a_row = places.iter().zip((first..).step_by(FRAME_BYTES));
            let count = in_a_row.take_while(|(place, expected)| *place == expected).count();
            let (frames, later) = rest.split_at_checked(count.max(1)).ok_or(Fault::Full)?;
            file.write_at(first, frames.as_flattened()).then_some(()).ok_or(Fault::Full)?;
            (places, rest) = (places.get(frames.len()..).unwrap_or_default(), later);
        }
        Ok(rest)
    }

    /// A preview is whole, and the next one must leave it alone.
    pub fn turn(&mut self) {
        core::mem::swap(&mut self.next, &mut self.last);
    }
}

/// Of the frame that `bytes` begin, and whether that is a preview's.
pub fn header(bytes: &[u8]) -> Option<(Header, bool)> {
    read::header(bytes.get(PREFIX_BYTES..)?)
}

/// Whether a file is empty, or begins or ends with a frame. Of one that cannot be read, nothing is known.
pub fn may_be_a_log(path: &CStr, size: u64) -> bool {
    let Ok(file) = Descriptor::open(libc::AT_FDCWD, path, libc::O_RDONLY) else { return true };
    let is_blank = |index: &u64| {
        let bytes = &mut [0; FRAME_BYTES];
        let bytes = file.read_at(index.wrapping_mul(FRAME), bytes).unwrap_or_default();
        !bytes.is_empty() && bytes.iter().all(|byte| *byte == 0)
    };
    let first = (0..MOST_BLANKS).find(|index| !is_blank(index)).unwrap_or(0).wrapping_mul(FRAME);
    [first, size.saturating_sub(FRAME)].into_iter().any(|place| {
        file.read_at(place, &mut [0; MAGIC.len()]).is_some_and(|bytes| MAGIC.starts_with(bytes))
    })
}
