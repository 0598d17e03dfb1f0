//! What runs on the application's threads: from a call to a sample in the thread's lane.

mod budgets;
mod cache;
pub(crate) mod heartbeat;
pub(crate) mod inbox;
pub(crate) mod lane;
mod launches;
mod limit;
#[cfg(not(target_has_atomic = "64"))]
mod one_bank;
pub(crate) mod open;
mod recorder;
mod refusals;
mod scope_list;
mod scopes;
mod short;
mod stack;
mod starts;
mod supervised;
pub(crate) mod tally;
mod thread;
mod thread_changes;

pub use cache::{Known, Place, Spelling, Text};
pub use launches::Origin;
pub use recorder::Recorder;
pub use starts::UNRECORDED_START;
pub use tally::TALLY_BYTES;
pub use thread::{NO_LEVEL, Thread};

#[cfg(test)]
#[path = "../../tests/unit/record.rs"]
mod tests;
