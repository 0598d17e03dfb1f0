//! Shows which logs are being written. A writer locks the byte of the folder that has its log's number:
//! the kernel lifts that lock however the process ends, and asking about it opens no file.

use crate::sys::descriptor::Descriptor;

/// Gives up any earlier claim. Where the file system has no locks, a log merely looks finished.
pub fn stake(folder: &Descriptor, number: u64) {
    folder.lock(libc::F_OFD_SETLK, libc::F_UNLCK, 0, 0);
    folder.lock(libc::F_OFD_SETLK, libc::F_RDLCK, number, 1);
}

pub fn is_anothers(folder: &Descriptor, number: u64) -> bool {
    folder.lock(libc::F_OFD_GETLK, libc::F_WRLCK, number, 1) == Some(libc::F_RDLCK)
}
