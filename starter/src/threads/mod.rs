//! The threads that the library starts.

pub mod collector;
pub mod harvester;
pub mod last_thread;
pub mod names;
pub mod preview;
pub mod spawn;
pub mod team;
pub mod writer;
