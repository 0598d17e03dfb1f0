//! The system calls, behind safe functions. None allocates, and an error is an errno.

pub mod descriptor;
pub mod fifo;
mod folder;
pub mod memory;
pub mod private;
pub mod process;
pub mod signals;
pub mod socket;
pub mod stand_in;
mod terminal;
pub mod thread;
pub mod usage;
pub mod wakeup;
