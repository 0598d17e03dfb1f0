//! Finds the logs in a folder, and deletes the oldest. No other code deletes anything.

use super::claim;
use super::name::{self, LogName};
use crate::sys::descriptor::{self, Descriptor};
use core::ffi::{CStr, c_int};
use rangekeeper_core::frame::envelope::MAGIC;
use rangekeeper_ffi::platform;

/// Logs that one survey offers for deletion.
const CANDIDATES: usize = 32;

/// Ordered as they are deleted: finished ones first, and then by number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Log {
    pub is_live: bool,
    number: u64,
    /// With what its writer may still add.
    pub bytes: u64,
}

/// What the surveying process knows.
#[derive(Clone, Copy)]
pub struct View {
    /// The number of its own log, or 0.
    pub own: u64,
    /// What a writer may add before it looks again.
    pub grant: u64,
}

pub struct Survey {
    pub bytes: u64,
    pub count: u64,
    pub writers: u64,
    /// Bytes in logs that were begun after our own.
    pub newer_bytes: u64,
    /// The size of the largest file.
    pub largest: u64,
    oldest: [Option<Log>; CANDIDATES],
}

impl Survey {
    /// Looks into the files of `suspect_bytes` or more, and takes the others at their name. Opening
    /// thousands would take longer than exit waits.
    pub fn take(folder: &Descriptor, view: View, suspect_bytes: u64) -> Result<Self, c_int> {
        let mut survey =
            Self { bytes: 0, count: 0, writers: 0, newer_bytes: 0, largest: 0, oldest: [None; _] };
        let visit = |name: &CStr| {
            let Some(number) = name::number_in(name) else { return Some(true) };
            let status = descriptor::inspect_at(folder.0, name, libc::AT_SYMLINK_NOFOLLOW).ok();
            if let Some(status) = status.filter(|it| {
                it.file_type == libc::S_IFREG
                    && (it.size < suspect_bytes || begins_as_ours(folder, name))
            }) {
                let is_live = number == view.own || claim::is_anothers(folder, number);
                let bytes = status.size.saturating_add(if is_live { view.grant } else { 0 });
                survey.largest = survey.largest.max(status.size);
                survey.add(Log { is_live, number, bytes }, view.own);
            }
            Some(true)
        };
        folder.all_entries(visit).ok_or_else(platform::errno)?;
        Ok(survey)
    }

    fn add(&mut self, log: Log, own: u64) {
        self.bytes = self.bytes.saturating_add(log.bytes);
        self.count = self.count.saturating_add(1);
        self.writers = self.writers.saturating_add(log.is_live.into());
        if log.number > own {
            self.newer_bytes = self.newer_bytes.saturating_add(log.bytes);
        }
        let mut rest = Some(log).filter(|log| log.number != own);
        for place in &mut self.oldest {
            if rest.is_some() && (place.is_none() || rest < *place) {
                core::mem::swap(place, &mut rest);
            }
        }
    }

    /// Deletes the oldest logs for as long as `is_due` says so, and says whether any went.
    pub fn delete_while(
        &mut self,
        folder: &Descriptor,
        is_due: impl Fn(&Self, &Log) -> bool,
    ) -> bool {
        let count = self.count;
        for log in self.oldest.into_iter().flatten() {
            if !is_due(self, &log) {
                break;
            }
            if delete(folder, LogName::new(log.number).as_c_str()) {
                self.bytes = self.bytes.saturating_sub(log.bytes);
                self.count = self.count.saturating_sub(1);
            }
        }
        self.count < count
    }
}

/// By their names alone.
pub fn highest_and_count(folder: &Descriptor) -> Result<(u64, u64), c_int> {
    let (mut highest, mut count) = (0, 0_u64);
    let visit = |name: &CStr| {
        if let Some(number) = name::number_in(name) {
            (highest, count) = (number.max(highest), count.saturating_add(1));
        }
        Some(true)
    };
    folder.all_entries(visit).ok_or_else(platform::errno)?;
    Ok((highest, count))
}

/// Whether the log is gone. Another process may have been quicker.
fn delete(folder: &Descriptor, name: &CStr) -> bool {
    let status = || descriptor::inspect_at(folder.0, name, libc::AT_SYMLINK_NOFOLLOW);
    (begins_as_ours(folder, name) && folder.unlink(name)) || status().err() == Some(libc::ENOENT)
}

/// An empty file does, too: its writer was killed before the first window.
fn begins_as_ours(folder: &Descriptor, name: &CStr) -> bool {
    let mut beginning = [0; MAGIC.len()];
    Descriptor::open(folder.0, name, libc::O_RDONLY | libc::O_NOFOLLOW)
        .is_ok_and(|file| file.read(&mut beginning).is_some_and(|bytes| MAGIC.starts_with(bytes)))
}
