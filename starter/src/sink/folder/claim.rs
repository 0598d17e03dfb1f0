//! Shows which logs are being written. A writer locks the byte of the folder that has its log's number:
//! the kernel lifts that lock however the process ends, and asking about it opens no file.

use crate::descriptor::Descriptor;
use core::ffi::c_int;

/// Gives up any earlier claim. Where the file system has no locks, a log merely looks finished.
pub fn stake(folder: &Descriptor, number: u64) {
    lock(folder, libc::F_OFD_SETLK, libc::F_UNLCK, 0, 0);
    lock(folder, libc::F_OFD_SETLK, libc::F_RDLCK, number, 1);
}

pub fn is_anothers(folder: &Descriptor, number: u64) -> bool {
    lock(folder, libc::F_OFD_GETLK, libc::F_WRLCK, number, 1) == Some(libc::F_RDLCK)
}

/// The kind of lock that the call leaves in its argument.
fn lock(folder: &Descriptor, command: c_int, kind: c_int, from: u64, length: i64) -> Option<c_int> {
    let mut lock = libc::flock {
        l_type: kind as _,
        l_whence: libc::SEEK_SET as _,
        l_start: from.cast_signed(),
        l_len: length,
        l_pid: 0,
    };
    // SAFETY: it writes only `lock`, and these commands do not wait.
    (unsafe { libc::fcntl(folder.0, command, &raw mut lock) } == 0).then_some(lock.l_type.into())
}
