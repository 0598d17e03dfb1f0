//! A crate that calls this one `core`, `bbqueue` or `critical_section` finds all that it
//! uses of those here, but with every access to shared memory shown to loom.
#![cfg(not(any(test, doctest)))]

mod atomic;
mod cells;
mod execution;
mod queues;
pub mod weakening;

pub use cells::{Plain, TrackedCell};
pub use execution::{at_each_step, interrupted, model, race, race3, thread_number};
pub use loom::thread::yield_now;

// As `core`.
pub use core::*;
pub mod sync {
    pub mod atomic {
        pub use crate::atomic::*;
    }
}

// As `bbqueue`.
pub use bbqueue::BBQueue;
pub mod traits {
    pub use crate::queues::coordination;
    pub use bbqueue::traits::{notifier, storage};
}

// As `critical_section`.
pub use critical_section::Mutex;
pub use execution::in_critical_section as with;
