//! The COVESA DLT daemon, spoken to directly: libdlt allocates, starts a thread and adds exit handlers.
//!
//! **States.** Closed; open; open with a question under way; and open with the daemon's version known.
//! Any fault closes it, because the next daemon may speak another version.
//!
//! **Invariant.** A frame goes out only in a version that the daemon or the user has named. A daemon takes
//! every message for one of its own version, and by a misread length swallows those of other applications.

mod message;
mod question;

use super::fault::Fault;
use super::held::{self, Held};
use crate::message::say;
use crate::sys::descriptor::{self, Descriptor};
use crate::sys::socket::LocalAddress;
use core::ffi::{CStr, c_int};
use message::Stamp;
use question::{Answer, Question};
use rangekeeper_core::frame::queue::Frame;

pub use message::{Level, Sender, Version};

#[derive(Clone, Copy)]
pub struct Options {
    pub sender: Sender,
    /// Without one, the daemon is asked.
    pub version: Option<Version>,
}

pub struct Dlt {
    options: Options,
    daemon: Option<Held>,
    question: Option<Question>,
    version: Option<Version>,
    counter: u8,
    /// Of the message under way, which must not change between two parts of it.
    stamp: Option<Stamp>,
    has_warned: bool,
}

impl Dlt {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            daemon: None,
            question: None,
            version: None,
            counter: 0,
            stamp: None,
            has_warned: false,
        }
    }

    /// The daemon is built for either a FIFO or a socket, and makes a new one at each start.
    pub fn open(&mut self, path: &CStr) -> Result<(), Fault> {
        if !held::needs_opening(&mut self.daemon) {
            return Ok(());
        }
        (self.question, self.version, self.stamp) = (None, self.options.version, None);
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

    pub fn write(&mut self, frame: &Frame, path: &CStr) -> Result<(), Fault> {
        let result = self.version(path).and_then(|version| self.send(version, frame));
        if result.is_err_and(|fault| fault != Fault::Full) {
            (self.daemon, self.question) = (None, None);
        }
        result
    }

    /// For the exit, so that a daemon that has not answered yet finds no FIFO left behind.
    pub fn give_up_asking(&mut self) {
        self.question = None;
    }

    /// The question is put here and not at the opening, where a broken pipe's signal would reach the host.
    fn version(&mut self, path: &CStr) -> Result<Version, Fault> {
        if let Some(version) = self.version {
            return Ok(version);
        }
        let daemon = held::opened(&mut self.daemon)?;
        self.question.take_if(|question| !question.can_be_answered());
        let question = match &mut self.question {
            Some(question) => question,
            none => none.insert(Question::put(daemon, path)?),
        };
        let Answer { version, limit } = question.answer(daemon)?;
        (self.question, self.version) = (None, Some(version));
        if limit < self.options.sender.level && !core::mem::replace(&mut self.has_warned, true) {
            self.warn(limit);
        }
        Ok(version)
    }

    /// The frames are sent all the same: old daemons pass them on, and new ones can exempt an application.
    fn warn(&self, limit: Level) {
        let remedy: [&[u8]; 2] = match limit {
            Level::OFF => [b"", b""],
            _ => [b", or give dlt:// the option level=", limit.name()],
        };
        say(&[
            b"the DLT daemon forces the log level \"",
            limit.name(),
            b"\", and may drop every frame, because they have \"",
            self.options.sender.level.name(),
            b"\": raise its ContextLogLevel",
            remedy[0],
            remedy[1],
        ]);
    }

    fn send(&mut self, version: Version, frame: &Frame) -> Result<(), Fault> {
        let stamp = *self.stamp.get_or_insert_with(|| Stamp::now(version, self.counter));
        let message = message::of_frame(version, &self.options.sender, stamp, frame);
        if message.len() > libc::PIPE_BUF {
            return Err(Fault::Other(b"this build's frames are too long for version 2 of DLT"));
        }
        held::opened(&mut self.daemon)?.stream(&message)?;
        (self.counter, self.stamp) = (self.counter.wrapping_add(1), None);
        Ok(())
    }
}

fn connect(path: &CStr) -> Result<Descriptor, c_int> {
    LocalAddress::of_path(path.to_bytes()).ok_or(libc::ENAMETOOLONG)?.connect(libc::SOCK_STREAM)
}
