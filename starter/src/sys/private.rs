//! Descriptors in a table that one thread has to itself. The host cannot see them, close them, or lose a number to
//! them. They are used by bare system calls, so that a sanitizer does not take them for the host's either.

use super::descriptor::{self, Descriptor};
use crate::parse::number;
use core::ffi::{CStr, c_int, c_uint};
use core::marker::PhantomData;
use core::mem::ManuallyDrop;

const OWN_DESCRIPTORS: &CStr = c"/proc/thread-self/fd";

/// Proof that the calling thread has a table of its own.
#[derive(Clone, Copy)]
pub struct Table(PhantomData<*const ()>);

/// Closed when dropped.
pub struct File(c_int, Table);

impl Table {
    /// Gives the calling thread an empty one. Otherwise that must end, because it may hold copies of the host's.
    pub fn new() -> Option<Self> {
        let table = Self(PhantomData);
        descriptor::file_type(OWN_DESCRIPTORS).ok()?;
        // SAFETY: neither touches memory, and both concern this thread alone.
        unsafe {
            // Containers refuse the first. It comes first because a filter may kill for a call that it does not know.
            if libc::syscall(libc::SYS_unshare, libc::CLONE_FILES) == 0
                && table.close_copies().is_some()
            {
                return Some(table);
            }
            let all =
                libc::syscall(libc::SYS_close_range, 0, c_uint::MAX, libc::CLOSE_RANGE_UNSHARE);
            (all == 0).then_some(table)
        }
    }

    /// A copy would keep a pipe or a socket open after the host has closed it.
    fn close_copies(self) -> Option<bool> {
        // There may be no free number.
        drop(File(0, self));
        let folder = self.open(OWN_DESCRIPTORS)?;
        ManuallyDrop::new(Descriptor(folder.0)).all_entries(|name| {
            let copy = number(name.to_bytes()).map(|it| it as c_int).filter(|it| *it != folder.0);
            drop(copy.map(|copy| File(copy, self)));
            Some(true)
        })
    }

    pub fn open(self, path: &CStr) -> Option<File> {
        let flags = libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NOCTTY | libc::O_NONBLOCK;
        // SAFETY: it reads only the path.
        let number =
            unsafe { libc::syscall(libc::SYS_openat, libc::AT_FDCWD, path.as_ptr(), flags) };
        (number >= 0).then(|| File(number as c_int, self))
    }
}

impl File {
    /// From its beginning, where /proc writes it anew.
    pub fn read<'a>(&self, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        // SAFETY: it writes only `buffer`.
        let length = unsafe {
            libc::syscall(libc::SYS_pread64, self.0, buffer.as_mut_ptr(), buffer.len(), 0_i64)
        };
        buffer.get(..usize::try_from(length).ok()?)
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: it touches no memory.
        unsafe { libc::syscall(libc::SYS_close, self.0) };
    }
}
