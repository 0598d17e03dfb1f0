//! Serial lines, which change the bytes that pass unless they are told not to.

use super::Fault;
use crate::descriptor::{self, Descriptor};
use core::ffi::c_int;
use core::mem::MaybeUninit;
use rangekeeper_ffi::platform;

/// Has a terminal pass binary data unchanged, at the speed and parity that it has. Says whether it
/// is a line of our own: not another kind of device, and not the host's terminal.
pub fn prepare(device: &Descriptor) -> Result<bool, Fault> {
    let mut modes = MaybeUninit::<libc::termios>::zeroed();
    // SAFETY: it writes only `modes`, for which zeros are valid too.
    let Some(mut modes) = (unsafe {
        (libc::tcgetattr(device.0, modes.as_mut_ptr()) == 0).then(|| modes.assume_init())
    }) else {
        return Ok(false);
    };
    if is_the_hosts(device) {
        const REASON: &[u8] =
            b"it is the program's own terminal, and would change the frames; `stty -opost` stops that";
        return if modes.c_oflag & libc::OPOST == 0 {
            Ok(false)
        } else {
            Err(Fault::Other(REASON))
        };
    }
    modes.c_oflag &= !libc::OPOST;
    // Noise on the receiving wire must neither stop the line nor be echoed into a frame.
    modes.c_iflag &= !(libc::IXON | libc::IXOFF | libc::BRKINT);
    modes.c_lflag &= !(libc::ECHO | libc::ECHONL | libc::ISIG);
    modes.c_cflag = modes.c_cflag & !libc::CSIZE | libc::CS8;
    // SAFETY: it reads only `modes`.
    match unsafe { libc::tcsetattr(device.0, libc::TCSANOW, &raw const modes) } {
        0 => Ok(true),
        _ => Err(platform::errno().into()),
    }
}

/// Whether it is the controlling terminal or a standard stream, whose modes are not ours to change.
fn is_the_hosts(device: &Descriptor) -> bool {
    let identity = |number| descriptor::inspect(number).map(|status| status.identity);
    // SAFETY: it touches no memory. It fails for any terminal but the controlling one.
    let is_controlling = unsafe { libc::tcgetpgrp(device.0) } >= 0;
    is_controlling || (0..=2).any(|stream| identity(stream) == identity(device.0))
}

pub fn is_sending(line: &Descriptor) -> bool {
    let mut waiting: c_int = 0;
    // SAFETY: it writes only `waiting`.
    unsafe { libc::ioctl(line.0, libc::TIOCOUTQ, &raw mut waiting) == 0 && waiting > 0 }
}

pub fn discard_output(line: &Descriptor) {
    // SAFETY: it touches no memory.
    unsafe { libc::tcflush(line.0, libc::TCOFLUSH) };
}
