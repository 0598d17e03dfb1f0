//! Descriptors of terminals and serial lines.

use super::descriptor::Descriptor;
use core::ffi::c_int;
use core::mem::MaybeUninit;
use rangekeeper_ffi::platform::errno;

impl Descriptor {
    /// `None` if it is no terminal.
    pub fn modes(&self) -> Option<libc::termios> {
        let mut modes = MaybeUninit::zeroed();
        // SAFETY: it writes only `modes`, for which zeros are valid too.
        unsafe { (libc::tcgetattr(self.0, modes.as_mut_ptr()) == 0).then(|| modes.assume_init()) }
    }

    pub fn set_modes(&self, modes: &libc::termios) -> Result<(), c_int> {
        // SAFETY: it reads only `modes`.
        if unsafe { libc::tcsetattr(self.0, libc::TCSANOW, modes) } == 0 {
            Ok(())
        } else {
            Err(errno())
        }
    }

    pub fn is_controlling(&self) -> bool {
        // SAFETY: it touches no memory. It fails for any terminal but the controlling one.
        unsafe { libc::tcgetpgrp(self.0) >= 0 }
    }

    pub fn is_sending(&self) -> bool {
        let mut waiting: c_int = 0;
        // SAFETY: it writes only `waiting`.
        unsafe { libc::ioctl(self.0, libc::TIOCOUTQ, &raw mut waiting) == 0 && waiting > 0 }
    }

    pub fn discard_output(&self) {
        // SAFETY: it touches no memory.
        unsafe { libc::tcflush(self.0, libc::TCOFLUSH) };
    }
}
