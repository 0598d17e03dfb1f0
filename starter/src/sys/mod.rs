//! The system calls, behind safe functions. None allocates, and an error is an errno.

pub mod descriptor;
pub mod fifo;
mod folder;
pub mod memory;
pub mod process;
pub mod socket;
mod terminal;
pub mod thread;
pub mod wakeup;
