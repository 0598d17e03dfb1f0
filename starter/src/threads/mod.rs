//! The threads that the library starts.

pub mod collector;
pub mod harvester;
pub mod last_thread;
pub mod names;
pub mod pair;
pub mod preview;
pub mod spawn;
pub mod writer;
