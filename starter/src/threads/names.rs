//! Names that threads get from `pthread_setname_np` after they have attached, as when their creator
//! names them. Reading one takes a descriptor for a moment, so that is done once for each thread, and again
//! at exit. A thread reads its own when it attaches and when it ends.

use crate::sys::descriptor::Descriptor;
use core::ffi::CStr;
use rangekeeper_core::limits::LANES;
use rangekeeper_core::model::{Name, Nanos};
use rangekeeper_ffi::platform;
use rangekeeper_ffi::state::RECORDER;
use rangekeeper_ffi::thread_names::note_system_name;

/// A thread's name is read between one and two of these after it has attached.
const PERIOD: Nanos = Nanos(200_000_000);

pub struct Watch {
    looked: Nanos,
    /// For each lane, its thread at the last look, and whether its name has been read.
    lanes: [(u32, bool); LANES],
}

impl Watch {
    pub const NEW: Self = Self { looked: Nanos(0), lanes: [(0, false); _] };

    pub fn look(&mut self) {
        let now = platform::monotonic();
        if now.saturating_sub(self.looked) < PERIOD {
            return;
        }
        self.looked = now;
        for (thread, known) in RECORDER.threads().zip(&mut self.lanes) {
            let Some(thread) = thread else { continue };
            if *known == (thread, false) {
                read(thread);
            }
            *known = (thread, known.0 == thread);
        }
    }
}

pub fn read_all() {
    RECORDER.threads().flatten().for_each(read);
}

fn read(thread: u32) {
    if let Some([name @ .., b'\n']) = read_file(thread, b"/comm\0", &mut [0; 32]) {
        note_system_name(thread, name);
    }
}

/// The beginning of one of a thread's files in /proc.
pub fn read_file<'a>(thread: u32, file: &[u8], buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let mut path = Name::numbered(b"/proc/self/task/", thread);
    path.append(file);
    let path = CStr::from_bytes_until_nul(path.bytes()).ok()?;
    Descriptor::open(libc::AT_FDCWD, path, libc::O_RDONLY).ok()?.read(buffer)
}
