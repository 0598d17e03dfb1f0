//! Serial lines, which change the bytes that pass unless they are told not to.

use super::fault::Fault;
use crate::sys::descriptor::{self, Descriptor};

/// Has a terminal pass binary data unchanged, at the speed and parity that it has. Says whether it
/// is a line of our own: not another kind of device, and not the host's terminal.
pub fn prepare(device: &Descriptor) -> Result<bool, Fault> {
    let Some(mut modes) = device.modes() else { return Ok(false) };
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
    device.set_modes(&modes)?;
    Ok(true)
}

/// Whether it is the controlling terminal or a standard stream, whose modes are not ours to change.
fn is_the_hosts(device: &Descriptor) -> bool {
    let identity = |number| descriptor::inspect(number).map(|status| status.identity);
    device.is_controlling() || (0..=2).any(|stream| identity(stream) == identity(device.0))
}
