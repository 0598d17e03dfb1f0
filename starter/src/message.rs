//! One line on standard error, if that can be had without harm to the host.

use crate::sys::descriptor::{self, Identity, Status};
use crate::sys::process::error_text;
use core::ffi::c_int;
use core::sync::atomic::{AtomicU64, Ordering};
use heapless::Vec;

/// Of a path or a setting, a line shows this many bytes.
const PART_BYTES: usize = 300;

// What standard error was at load. A daemon may since have opened its own file under that number.
static DEVICE: AtomicU64 = AtomicU64::new(0);
static INODE: AtomicU64 = AtomicU64::new(0);

pub fn remember_standard_error() {
    if let Some(Status { identity, .. }) = descriptor::inspect(libc::STDERR_FILENO) {
        DEVICE.store(identity.device, Ordering::Relaxed);
        INODE.store(identity.inode, Ordering::Relaxed);
    }
}

pub fn say(parts: &[&[u8]]) {
    let mut line = Vec::<u8, 1024>::new();
    let text = parts.iter().flat_map(|part| part.iter().take(PART_BYTES));
    for &byte in b"rangekeeper: ".iter().chain(text).take(line.capacity().saturating_sub(1)) {
        let _ = line.push(if byte.is_ascii_control() { b'?' } else { byte });
    }
    let _ = line.push(b'\n');
    let at_load =
        Identity { device: DEVICE.load(Ordering::Relaxed), inode: INODE.load(Ordering::Relaxed) };
    let is_same =
        descriptor::inspect(libc::STDERR_FILENO).is_some_and(|now| now.identity == at_load);
    // A full pipe would block us.
    if is_same && descriptor::takes_more(libc::STDERR_FILENO) {
        let _ = descriptor::without_signals(|| descriptor::write(libc::STDERR_FILENO, &line));
    }
}

/// Like `say`, with the text of an errno at the end.
pub fn say_error([first, second]: [&[u8]; 2], error: c_int) {
    say(&[first, second, b": ", error_text(error, &mut [0; 128])]);
}
