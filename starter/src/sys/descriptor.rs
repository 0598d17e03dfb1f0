//! File descriptors, in a process that does not know that we have any.

use super::thread::Signals;
use core::ffi::{CStr, c_int};
use core::mem::MaybeUninit;
use rangekeeper_ffi::platform::errno;

/// Numbers from which a long-lived descriptor is placed, so that the host's own get the numbers
/// that they would get without us. The later ones are for low limits on open files.
const HIGH_NUMBERS: [c_int; 3] = [1000, 200, 3];

/// Tells one open file from another that got the same number.
#[derive(Clone, Copy, PartialEq)]
pub struct Identity {
    pub device: u64,
    pub inode: u64,
}

pub struct Status {
    pub identity: Identity,
    /// The `S_IFMT` bits.
    pub file_type: libc::mode_t,
    pub size: u64,
    /// The paths that lead to the file.
    pub links: u64,
}

/// What a descriptor refers to.
pub fn inspect(number: c_int) -> Option<Status> {
    inspect_at(number, c"", libc::AT_EMPTY_PATH).ok()
}

pub fn inspect_at(folder: c_int, path: &CStr, flags: c_int) -> Result<Status, c_int> {
    let mut status = MaybeUninit::uninit();
    // SAFETY: it writes only `status`, and all of it if it succeeds.
    let status = unsafe {
        (libc::fstatat(folder, path.as_ptr(), status.as_mut_ptr(), flags) == 0)
            .then(|| status.assume_init())
    }
    .ok_or_else(errno)?;
    Ok(Status {
        identity: Identity { device: status.st_dev, inode: status.st_ino },
        file_type: status.st_mode & libc::S_IFMT,
        size: status.st_size.cast_unsigned(),
        links: status.st_nlink as _,
    })
}

pub fn file_type(path: &CStr) -> Result<libc::mode_t, c_int> {
    inspect_at(libc::AT_FDCWD, path, 0).map(|status| status.file_type)
}

/// Waits for the disk. It does no harm to a descriptor that the host has made its own meanwhile.
pub fn sync(number: c_int) {
    // SAFETY: it touches no memory.
    unsafe { libc::fdatasync(number) };
}

/// One write. Gives the bytes written, or errno.
pub fn write(number: c_int, bytes: &[u8]) -> Result<usize, c_int> {
    // SAFETY: it reads only `bytes`.
    usize::try_from(unsafe { libc::write(number, bytes.as_ptr().cast(), bytes.len()) })
        .map_err(|_| errno())
}

/// For a write on a thread of the host. One that fails may raise a signal, which is not the host's to get.
pub fn without_signals<E: PartialEq + From<c_int>, R>(
    write: impl FnOnce() -> Result<R, E>,
) -> Result<R, E> {
    // With SIGTTOU blocked, a terminal lets a background process write, and does not stop it.
    Signals::of(&[libc::SIGPIPE, libc::SIGXFSZ, libc::SIGTTOU]).blocked_for(|| {
        write().inspect_err(|error| {
            for (cause, signal) in [(libc::EPIPE, libc::SIGPIPE), (libc::EFBIG, libc::SIGXFSZ)] {
                if *error == cause.into() {
                    Signals::of(&[signal]).discard_one();
                }
            }
        })
    })
}

/// Whether a write would neither wait nor meet a reader that has gone.
pub fn takes_more(number: c_int) -> bool {
    let mut wish = libc::pollfd { fd: number, events: libc::POLLOUT, revents: 0 };
    // SAFETY: it writes only `wish`.
    unsafe { libc::poll(&raw mut wish, 1, 0) == 1 && wish.revents == libc::POLLOUT }
}

pub fn make_folder(path: &CStr) -> Result<(), c_int> {
    // SAFETY: it reads only the path.
    if unsafe { libc::mkdir(path.as_ptr(), 0o777) } == 0 { Ok(()) } else { Err(errno()) }
}

pub fn read_link<'a>(path: &CStr, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    // SAFETY: it writes only `buffer`.
    let length = unsafe { libc::readlink(path.as_ptr(), buffer.as_mut_ptr().cast(), buffer.len()) };
    buffer.get(..usize::try_from(length).ok()?)
}

/// Closed on exec, and when dropped.
pub struct Descriptor(pub c_int);

impl Descriptor {
    /// Never waits, and never gives the process a controlling terminal. The error is errno.
    pub fn open(folder: c_int, path: &CStr, flags: c_int) -> Result<Self, c_int> {
        let flags = flags | libc::O_CLOEXEC | libc::O_NOCTTY | libc::O_NONBLOCK;
        // SAFETY: it reads only the path.
        Self::new(unsafe { libc::openat(folder, path.as_ptr(), flags, 0o666) })
    }

    pub(super) fn new(number: c_int) -> Result<Self, c_int> {
        if number < 0 { Err(errno()) } else { Ok(Self(number)) }
    }

    pub fn moved_high(self) -> Result<Self, c_int> {
        // SAFETY: it touches no memory.
        let copy = |least: c_int| unsafe { libc::fcntl(self.0, libc::F_DUPFD_CLOEXEC, least) };
        Self::new(HIGH_NUMBERS.into_iter().map(copy).find(|number| *number >= 0).unwrap_or(-1))
    }

    pub fn read<'a>(&self, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        // SAFETY: it writes only `buffer`.
        let length = unsafe { libc::read(self.0, buffer.as_mut_ptr().cast(), buffer.len()) };
        buffer.get(..usize::try_from(length).ok()?)
    }

    pub fn read_at<'a>(&self, offset: u64, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        let (place, offset) = (buffer.as_mut_ptr().cast(), offset.cast_signed());
        // SAFETY: it writes only `buffer`.
        let length = unsafe { libc::pread(self.0, place, buffer.len(), offset) };
        buffer.get(..usize::try_from(length).ok()?)
    }

    /// Whether all the bytes were written.
    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> bool {
        // SAFETY: it reads only `bytes`.
        let length = unsafe {
            libc::pwrite(self.0, bytes.as_ptr().cast(), bytes.len(), offset.cast_signed())
        };
        usize::try_from(length) == Ok(bytes.len())
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: it touches no memory.
        unsafe { libc::close(self.0) };
    }
}
