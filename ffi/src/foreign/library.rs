//! What the strict library and the self-starter each do in their own way.

use rangekeeper_core::model::Name;

// SAFETY: both libraries define them, with these signatures.
unsafe extern "Rust" {
    /// Runs once in a process, and once more in each forked child that makes a call. Says whether to record.
    pub(crate) safe fn rangekeeper_library_start(forked: bool) -> bool;
    /// The calling thread has taken a lane.
    pub(crate) safe fn rangekeeper_library_attached();
    /// Its path, as the log has it.
    pub(crate) safe fn rangekeeper_library_executable() -> Name;
    /// The application has given us a function.
    pub(crate) safe fn rangekeeper_library_calls_application();
    #[cfg(unix)]
    pub(crate) safe fn rangekeeper_library_wake_harvester();
}
