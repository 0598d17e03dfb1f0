//! Holds rows against their budgets, and says whether that can be relied on. It only reports, and never acts.
//!
//! `configure.rs` and `status.rs` serve any thread. The rest runs inside the collector's poll.

mod configure;
mod context;
pub(crate) mod flight;
mod order;
mod status;
mod supervisor;
mod watch;
mod watermarks;

pub(crate) use context::Context;
pub(crate) use supervisor::Supervisor;
