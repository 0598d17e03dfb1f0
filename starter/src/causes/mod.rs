//! How the recording threads spend their time, read from outside them. The host tells an incident's cause from it.
//!
//! Waking costs more than a reading. So the collector, which is awake anyway, reads the threads' clocks after each
//! poll, and the sampler reads what needs /proc, less often. Both add to the threads' histories.

mod cgroup;
mod clocks;
mod history;
pub mod sampler;

pub use clocks::Clocks;
pub use history::{HISTORIES, readings_of};
