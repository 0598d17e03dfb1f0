//! A process ends with its last thread, and ours would keep it alive. This notices when `main` has
//! left by `pthread_exit` and the host's other threads have followed.

use super::spawn::{COLLECTOR_NAME, HARVESTER_NAME, SAMPLER_NAME, WRITER_NAME};
use crate::parse::number;
use crate::sys::descriptor::{self, Descriptor};
use core::ffi::{CStr, c_void};
use core::sync::atomic::{AtomicU32, Ordering};
use rangekeeper_ffi::platform::{self, ExitKey};

/// The thread that started us, once it has exited. Until then there is nothing to look for.
static STARTER_GONE: AtomicU32 = AtomicU32::new(0);

pub fn watch_this_thread() {
    extern "C" fn gone(_: *mut c_void) {
        STARTER_GONE.store(platform::thread_id(), Ordering::Relaxed);
    }
    STARTER_GONE.store(0, Ordering::Relaxed);
    if let Some(key) = ExitKey::new(gone) {
        key.arm();
    }
}

pub enum Host {
    Running,
    Gone,
    /// The main thread is gone, and there is no /proc to show whether others live.
    Unknown,
}

/// Listing threads takes a descriptor for a moment, so it is done only when their number has
/// changed, and then stayed the same for one period.
pub struct Watch {
    last_count: u64,
    listed: bool,
}

impl Watch {
    pub const NEW: Self = Self { last_count: 0, listed: false };

    pub fn look(&mut self) -> Host {
        let starter = STARTER_GONE.load(Ordering::Relaxed);
        // The link resolves for as long as the main thread lives.
        if starter == 0 || descriptor::read_link(c"/proc/self/exe", &mut [0]).is_some() {
            return Host::Running;
        }
        match thread_count() {
            None if starter == platform::process_id() => return Host::Unknown,
            None => {}
            Some(count) if count != self.last_count => {
                *self = Self { last_count: count, listed: false }
            }
            Some(_) if self.listed => {}
            Some(_) => match is_ours_to_end() {
                Some(true) => return Host::Gone,
                verdict => self.listed = verdict.is_some(),
            },
        }
        Host::Running
    }
}

/// The folder has a link for each thread.
fn thread_count() -> Option<u64> {
    descriptor::inspect_at(libc::AT_FDCWD, c"/proc/self/task", 0).ok().map(|it| it.links)
}

/// Whether only Rangekeeper's threads live, and this is the first of its collectors: plugins that
/// cannot see each other have one each.
fn is_ours_to_end() -> Option<bool> {
    let folder = Descriptor::open(libc::AT_FDCWD, c"/proc/self/task", libc::O_DIRECTORY).ok()?;
    folder.all_entries(|name| {
        let id = number(name.to_bytes()).filter(|id| *id != platform::process_id().into());
        id.map_or(Some(true), |id| defers_to_us(&folder, name, id))
    })
}

fn defers_to_us(folder: &Descriptor, entry: &CStr, id: u64) -> Option<bool> {
    let thread = Descriptor::open(folder.0, entry, libc::O_DIRECTORY).ok()?;
    let mut buffer = [0; 32];
    let name =
        Descriptor::open(thread.0, c"comm", libc::O_RDONLY).ok()?.read(&mut buffer)?.trim_ascii();
    let is_later_collector =
        name == COLLECTOR_NAME.to_bytes() && id >= platform::thread_id().into();
    Some(
        is_later_collector
            || [WRITER_NAME, SAMPLER_NAME, HARVESTER_NAME].iter().any(|it| name == it.to_bytes()),
    )
}
