//! The names that the operating system has for threads. They stand in for those that NVTX was not given.

use crate::platform::{self, executable};
use crate::state::RECORDER;
use rangekeeper_core::limits::NAMED_THREADS;
use rangekeeper_core::model::{Name, is_same_name};
use rangekeeper_core::names::Source;

/// Linux keeps this many bytes of a thread's name.
const NAME_BYTES: usize = 15;

/// It makes a system call.
///
/// @relation(DATA-5, scope=function)
pub(crate) fn note_own_name(thread: u32) {
    if NAMED_THREADS != 0
        && let Some(name) = platform::thread_name()
    {
        note_system_name(thread, name.bytes());
    }
}

/// A thread that nobody has named has the name of the executable, which says nothing.
///
/// @relation(DATA-5, scope=function)
pub fn note_system_name(thread: u32, name: &[u8]) {
    let path = executable::path();
    let file = path.file_name();
    if !is_same_name(file.get(..NAME_BYTES).unwrap_or(file), name) {
        RECORDER.names.name_thread(thread, &Name::new(name), Source::System, &RECORDER.health);
    }
}
