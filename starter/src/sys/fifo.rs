//! FIFOs that we make, for another process to write to.

use super::descriptor::Descriptor;
use core::ffi::{CStr, c_int, c_long};
use rangekeeper_ffi::platform::errno;

/// By the system call, because before glibc 2.33 the function is not in the shared C library.
pub fn make(path: &CStr) -> Result<(), c_int> {
    let (folder, mode) = (c_long::from(libc::AT_FDCWD), c_long::from(libc::S_IFIFO | 0o600));
    // SAFETY: it reads only the path.
    let result = unsafe { libc::syscall(libc::SYS_mknodat, folder, path.as_ptr(), mode, 0_usize) };
    if result == 0 { Ok(()) } else { Err(errno()) }
}

pub fn remove(path: &CStr) {
    // SAFETY: it reads only the path.
    unsafe { libc::unlinkat(libc::AT_FDCWD, path.as_ptr(), 0) };
}

impl Descriptor {
    /// Opens a FIFO for reading. Its writer may be of any user, whatever the umask is.
    pub fn open_for_any_writer(path: &CStr) -> Result<Self, c_int> {
        let fifo = Self::open(libc::AT_FDCWD, path, libc::O_RDONLY | libc::O_NOFOLLOW)?;
        // SAFETY: it touches no memory.
        if unsafe { libc::fchmod(fifo.0, 0o622) } == 0 { Ok(fifo) } else { Err(errno()) }
    }
}
