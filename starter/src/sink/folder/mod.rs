//! Numbered logs under one quota, which processes share without waiting for each other.
//!
//! A writer adds at most a grant to its log, and then looks at the folder again. It counts every live
//! log as a grant larger than it is. So whoever looked last has made space for all that may be written.
//!
//! A look at thousands of logs takes longer than a short run does. There a new log's first grant comes before the look,
//! out of space that is kept free for that.

mod claim;
mod name;
mod survey;

use super::fault::{Fault, c_path};
use super::held::{self, Held};
use super::log::{FRAME, Log, Part};
use crate::sys::descriptor::{self, Descriptor};
use core::ffi::c_int;
use name::LogName;
use rangekeeper_core::frame::queue::Frame;
use survey::{Survey, View};

/// A log grows to this share of the space, so deleting one loses little.
const LOGS_IN_SPACE: u64 = 16;
/// Many writers make smaller ones, or their live logs would fill the space.
const LOGS_FOR_A_WRITER: u64 = 4;
/// A grant is this share of the quota, which is therefore enough for as many writers.
const GRANTS_IN_QUOTA: u64 = 256;
const LARGEST_GRANT: u64 = 1 << 20;
/// Bounds the time that a look at the folder takes.
const MOST_LOGS: u64 = 10_000;
/// With more logs than this, a folder is crowded, and keeps so many grants free.
const FEW_LOGS: u64 = 256;
const SPARE_GRANTS: u64 = 8;
/// Numbers to try, while other processes or strangers have them.
const ATTEMPTS: usize = 1024;

pub struct Folder {
    folder: Option<Held>,
    pub log: Option<Log>,
    /// Of the present log, or the last one.
    number: u64,
    /// Bytes that may be written before the next look at the folder.
    granted: u64,
    /// The size at which the log is finished.
    limit: u64,
    /// Without its tail.
    size: u64,
    /// The present grant has been taken without a look.
    owes_a_look: bool,
}

impl Folder {
    pub const NEW: Self = Self {
        folder: None,
        log: None,
        number: 0,
        granted: 0,
        limit: 0,
        size: 0,
        owes_a_look: false,
    };

    /// Logs are left to the first write, so that the host's start does not wait for a large folder.
    pub fn open(&mut self, path: &mut [u8]) -> Result<(), Fault> {
        if !held::needs_opening(&mut self.folder) {
            return Ok(());
        }
        // Our claim has gone with the descriptor.
        self.log = None;
        let made = make_folders(path);
        match Descriptor::open(libc::AT_FDCWD, c_path(path)?, libc::O_DIRECTORY) {
            Ok(folder) => self.folder = Some(Held::new(folder)?),
            Err(error) => return made.and(Err(error.into())),
        }
        Ok(())
    }

    pub fn write(
        &mut self,
        frame: &Frame,
        part: Part,
        quota: u64,
        syncs: bool,
    ) -> Result<(), Fault> {
        match self.write_in_quota(frame, part, quota, syncs) {
            // The disk is full before the quota is. The next try may find space.
            Err(Fault::System(libc::ENOSPC | libc::EDQUOT)) if self.delete_one()? => {
                Err(Fault::Full)
            }
            // A file may be no larger: FAT ends at 4 GiB, and a process may have a limit.
            result @ Err(Fault::System(libc::EFBIG)) if self.size != 0 => {
                self.limit = 0;
                result
            }
            result => result,
        }
    }

    /// The folder is synced too, or a new log's name could be lost.
    pub fn numbers(&self) -> [Option<c_int>; 2] {
        [self.log.as_ref().map(|log| log.appending.0), self.folder.as_ref().map(|held| held.0)]
    }

    pub fn usable_log(&mut self) -> Option<&mut Log> {
        self.log.take_if(|log| !log.is_usable());
        self.log.as_mut()
    }

    /// Takes the look that it owes, once a window is safe in the log.
    pub fn tidy(&mut self, quota: u64) {
        if self.owes_a_look && self.size != 0 {
            // The next write tries again, and explains a fault.
            self.granted = 0;
            let _ = self.make_space(quota);
        }
    }

    fn write_in_quota(
        &mut self,
        frame: &Frame,
        part: Part,
        quota: u64,
        syncs: bool,
    ) -> Result<(), Fault> {
        if self.usable_log().is_none() || self.size >= self.limit {
            if let Some(log) = self.log.take().filter(|_| syncs) {
                descriptor::sync(log.appending.0);
            }
            let (is_first, count) = (self.number == 0, self.begin_log()?);
            if is_first && count > FEW_LOGS {
                (self.granted, self.limit, self.owes_a_look) = (grant(quota), quota, true);
            }
        }
        if self.granted < FRAME {
            self.make_space(quota)?;
        }
        let result = self.log.as_mut().ok_or(libc::EBADF)?.append(frame, part);
        // A short write takes space, too.
        if matches!(result, Ok(()) | Err(Fault::Full)) {
            self.granted = self.granted.saturating_sub(FRAME);
            self.size = self.size.saturating_add(if part == Part::Body { FRAME } else { 0 });
        }
        result
    }

    /// Returns how many there were.
    fn begin_log(&mut self) -> Result<u64, Fault> {
        let folder = held::opened(&mut self.folder)?;
        let (highest, count) = survey::highest_and_count(folder)?;
        for number in (highest.max(self.number).saturating_add(1)..name::END).take(ATTEMPTS) {
            claim::stake(folder, number);
            let flags = libc::O_WRONLY | libc::O_APPEND | libc::O_CREAT | libc::O_EXCL;
            let name = LogName::new(number);
            match Descriptor::open(folder.0, name.as_c_str(), flags) {
                Err(libc::EEXIST) => {}
                log => {
                    self.log = Some(Log::new(Held::new(log?)?, folder.0, name.as_c_str()));
                    (self.number, self.size, self.granted, self.limit) = (number, 0, 0, FRAME);
                    return Ok(count);
                }
            }
        }
        Err(Fault::Other(b"no number is left for a new log"))
    }

    fn make_space(&mut self, quota: u64) -> Result<(), Fault> {
        let folder = held::opened(&mut self.folder)?;
        let grant = grant(quota);
        self.owes_a_look = false;
        let survey = fit(folder, View { own: self.number, grant }, quota)?;
        let space = quota.min(folder.free_bytes().saturating_add(survey.bytes));
        // A slow writer moves on in time, or its latest frames would be in the oldest log.
        let is_behind = self.size != 0 && survey.newer_bytes > space / 2;
        let logs = survey.writers.saturating_mul(LOGS_FOR_A_WRITER).max(LOGS_IN_SPACE);
        self.limit = if is_behind { 0 } else { space.checked_div(logs).unwrap_or(0).max(FRAME) };
        self.granted = grant;
        Ok(())
    }

    /// A full disk costs no live log: whoever filled it might take that space as well.
    fn delete_one(&mut self) -> Result<bool, Fault> {
        let own = if self.log.is_some() { self.number } else { 0 };
        let folder = held::opened(&mut self.folder)?;
        let mut survey = Survey::take(folder, View { own, grant: 0 }, 0)?;
        let count = survey.count;
        // The next write looks at how much space there is now.
        self.granted = 0;
        Ok(survey.delete_while(folder, |survey, log| survey.count == count && !log.is_live))
    }
}

fn grant(quota: u64) -> u64 {
    (quota / GRANTS_IN_QUOTA).clamp(FRAME, LARGEST_GRANT)
}

/// Deletes logs until the rest are within the limits. The writer of a live one notices, and begins another.
fn fit(folder: &Descriptor, view: View, quota: u64) -> Result<Survey, Fault> {
    let is_too_large = |survey: &Survey| {
        let spare =
            if survey.count > FEW_LOGS { view.grant.saturating_mul(SPARE_GRANTS) } else { 0 };
        survey.bytes.saturating_add(spare) > quota
    };
    let is_over = |survey: &Survey| is_too_large(survey) || survey.count > MOST_LOGS;
    let mut suspect_bytes = u64::MAX;
    // Each turn deletes a log, looks into more files, or is the last.
    loop {
        let mut survey = Survey::take(folder, view, suspect_bytes)?;
        // A large stranger with a log's name must not cost us logs.
        if is_too_large(&survey) && (view.grant..suspect_bytes).contains(&survey.largest) {
            suspect_bytes = view.grant;
            continue;
        }
        let has_deleted = survey.delete_while(folder, |survey, _| is_over(survey));
        if !is_over(&survey) {
            return Ok(survey);
        }
        if !has_deleted && core::mem::take(&mut suspect_bytes) == 0 {
            return Err(Fault::Other(b"it is at its quota, and no log can be deleted"));
        }
    }
}

/// Like `mkdir -p`, with the first fault. The path is cut short in place, to spare a signal handler's stack.
fn make_folders(path: &mut [u8]) -> Result<(), Fault> {
    let mut result = Ok(());
    for end in 1..path.len() {
        let Some(&kept @ (b'/' | 0)) = path.get(end) else { continue };
        let set = |path: &mut [u8], byte| path.get_mut(end).map(|place| *place = byte);
        set(path, 0);
        if let Err(error) = descriptor::make_folder(c_path(path)?)
            && error != libc::EEXIST
        {
            result = result.and(Err(error.into()));
        }
        set(path, kept);
    }
    result
}
