//! Where frames go. The writer thread runs this, and so does `rangekeeper_flush` in a signal handler.
//!
//! A new sink is a file beside this one, a `Kind` here, and its spelling in `destination.rs`.

pub mod destination;
mod dlt;
pub mod fault;
mod file;
mod folder;
pub mod held;
mod log;
mod terminal;
mod udp;

use crate::message::{say, say_error};
use crate::settings::{Path, Settings};
use crate::sys::descriptor::Descriptor;
use core::ffi::{CStr, c_int};
use destination::Destination;
use dlt::Dlt;
use fault::{Fault, c_path};
use file::File;
use folder::Folder;
use log::{FRAME, Log, Part};
use rangekeeper_core::collect::Extent;
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::model::Name;
use rangekeeper_ffi::platform;
use udp::Udp;

/// A tail may take this share of the size cap or the quota.
const TAILS_IN_SPACE: u64 = 8;

#[allow(clippy::large_enum_variant, reason = "there is only one, and no heap")]
enum Kind {
    /// Takes frames, and drops them.
    Nowhere,
    File(File),
    Folder(Folder),
    Udp(Udp),
    Dlt(Dlt),
}

pub struct Sink {
    kind: Kind,
    /// With its terminating zero, or empty if it is too long. For UDP it is the setting's text.
    path: Path,
    max_size: u64,
    syncs: bool,
    is_unsynced: bool,
    has_complained: bool,
    is_tail_too_large: bool,
}

impl Sink {
    pub const NEW: Self = Self {
        kind: Kind::Nowhere,
        path: Path::new(),
        max_size: 0,
        syncs: false,
        is_unsynced: false,
        has_complained: false,
        is_tail_too_large: false,
    };

    /// Opens this process's sink. A forked child whose file is its parent's keeps the descriptor,
    /// because it may have given up the right to open it.
    pub fn begin(&mut self, settings: &Settings) {
        let mut path = Path::new();
        if expand(settings, &mut path).is_none() {
            path.clear();
        }
        match (&mut self.kind, settings.destination) {
            (Kind::File(file), _) if path == self.path => file.begin_run(),
            (kind, Destination::Path) if path.ends_with(b"/\0") => {
                *kind = Kind::Folder(Folder::NEW)
            }
            (kind, Destination::Path) => *kind = Kind::File(File::NEW),
            (kind, Destination::Nowhere) => *kind = Kind::Nowhere,
            (kind, Destination::Udp(address)) => *kind = Kind::Udp(Udp::new(address)),
            (kind, Destination::Dlt(options)) => *kind = Kind::Dlt(Dlt::new(options)),
        }
        (self.path, self.max_size, self.syncs) = (path, settings.max_size, settings.syncs);
        (self.is_unsynced, self.has_complained, self.is_tail_too_large) = (false, false, false);
        if let Err(fault) = self.open() {
            self.complain(fault);
        }
    }

    /// Like `write_quietly`, but it explains the run's first fault.
    pub fn write(&mut self, frame: &Frame) -> Result<(), Fault> {
        match self.write_quietly(frame) {
            // A restarted reader may be there already, and a folder can go on in a new log.
            Err(Fault::System(libc::EPIPE | libc::ECONNRESET | libc::EFBIG)) => {
                self.write_quietly(frame)
            }
            result => result,
        }
        .inspect_err(|fault| self.complain(*fault))
    }

    /// After a fault, the next call must bring the same frame: a part of it may have gone out.
    /// It does not look up an error's text, which a signal handler may not.
    pub fn write_quietly(&mut self, frame: &Frame) -> Result<(), Fault> {
        self.open()?;
        self.append(frame, Part::Body)?;
        self.is_unsynced = self.syncs;
        Ok(())
    }

    fn append(&mut self, frame: &Frame, part: Part) -> Result<(), Fault> {
        let path = c_path(&self.path)?;
        match &mut self.kind {
            Kind::Nowhere => Ok(()),
            Kind::File(file) => file.write(frame, part, path, self.max_size),
            Kind::Folder(folder) => folder.write(frame, part, self.max_size, self.syncs),
            Kind::Udp(udp) => udp.write(frame),
            Kind::Dlt(dlt) => dlt.write(frame, path),
        }
    }

    /// The previews that it takes: whole ones into its tail, or brief ones among its frames.
    pub fn extent(&self) -> Option<Extent> {
        let has_tail = match &self.kind {
            Kind::Nowhere => return None,
            Kind::File(file) => file.log.as_ref().is_some_and(Log::has_tail),
            Kind::Folder(folder) => folder.log.as_ref().is_none_or(Log::has_tail),
            Kind::Udp(_) | Kind::Dlt(_) => false,
        };
        Some(if has_tail && !self.is_tail_too_large { Extent::Whole } else { Extent::Brief })
    }

    /// Says whether it is done with this preview. What goes wrong is explained with the next window.
    pub fn rewrite_tail(&mut self, preview: &[Frame]) -> bool {
        let bytes = (preview.len() as u64).saturating_mul(2 * FRAME);
        if bytes > self.max_size / TAILS_IN_SPACE {
            self.is_tail_too_large = true;
        }
        let mut rewrite = || {
            self.open()?;
            let is_capped = matches!(&self.kind, Kind::File(file) if file.is_capped());
            if self.extent() == Some(Extent::Whole) && !is_capped {
                let rest = self.log().map_or(Ok(preview), |log| log.overwrite(preview))?;
                rest.iter().try_for_each(|frame| self.append(frame, Part::Tail))?;
                self.log().into_iter().for_each(Log::turn);
            }
            Ok::<_, Fault>(())
        };
        rewrite().is_ok()
    }

    fn log(&mut self) -> Option<&mut Log> {
        match &mut self.kind {
            Kind::File(file) => file.log.as_mut(),
            Kind::Folder(folder) => folder.usable_log(),
            _ => None,
        }
    }

    /// Whether the log has lost what was written so far, since the last call.
    pub fn take_new_beginning(&mut self) -> bool {
        let Kind::File(file) = &mut self.kind else { return false };
        core::mem::take(&mut file.has_begun_anew)
    }

    /// For when no frame waits.
    pub fn tidy(&mut self) {
        if let Kind::Folder(folder) = &mut self.kind {
            folder.tidy(self.max_size);
        }
    }

    /// Does nothing to a sink that is open.
    fn open(&mut self) -> Result<(), Fault> {
        if let Kind::File(file) = &mut self.kind {
            match file.open(c_path(&self.path)?) {
                Err(Fault::System(libc::EISDIR)) => self.kind = Kind::Folder(Folder::NEW),
                result => return result,
            }
        }
        match &mut self.kind {
            Kind::Nowhere | Kind::File(_) => Ok(()),
            Kind::Folder(folder) => folder.open(&mut self.path),
            Kind::Udp(udp) => udp.open(),
            Kind::Dlt(dlt) => dlt.open(c_path(&self.path)?),
        }
    }

    /// Whether a long burst would cost frames: ours in a socket's buffer, or those of DLT's other users.
    pub fn needs_pacing(&self) -> bool {
        matches!(self.kind, Kind::Udp(_) | Kind::Dlt(_))
    }

    /// The descriptors that are due to be synced. The caller does that without holding the sink.
    pub fn take_unsynced(&mut self) -> [Option<c_int>; 2] {
        let is_due = core::mem::take(&mut self.is_unsynced);
        match &self.kind {
            Kind::File(file) if is_due => [file.log.as_ref().map(|it| it.appending.0), None],
            Kind::Folder(folder) if is_due => folder.numbers(),
            _ => [None; 2],
        }
    }

    /// Whether a serial line has yet to send what it took.
    pub fn is_sending(&self) -> bool {
        matches!(&self.kind, Kind::File(file) if file.serial_line().is_some_and(Descriptor::is_sending))
    }

    /// Closing a serial line waits until it has sent all, for up to 30 s, and exit must not. Says
    /// whether bytes were given up.
    pub fn give_up_sending(&mut self) -> bool {
        if let Kind::Dlt(dlt) = &mut self.kind {
            dlt.give_up_asking();
        }
        let Kind::File(file) = &self.kind else { return false };
        let Some(line) = file.serial_line().filter(|it| it.is_sending()) else {
            return false;
        };
        line.discard_output();
        self.kind = Kind::Nowhere;
        true
    }

    fn complain(&mut self, fault: Fault) {
        if fault == Fault::Full || core::mem::replace(&mut self.has_complained, true) {
            return;
        }
        let name = c_path(&self.path).map_or(b"RANGEKEEPER_OUT".as_slice(), CStr::to_bytes);
        let what: &[u8] = match self.kind {
            Kind::Udp(_) => b"cannot send to ",
            Kind::Dlt(_) => b"cannot reach the DLT daemon at ",
            _ => b"cannot write ",
        };
        match fault {
            Fault::Full => {}
            Fault::System(error) => say_error([what, name], error),
            Fault::Other(reason) => say(&[what, name, b": ", reason]),
        }
    }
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
