//! Holds rows against their budgets, and says whether that can be relied on. It only reports, and never acts.
//!
//! `configure.rs` and `status.rs` serve any thread. The rest runs inside the collector's poll, and begins
//! in `round.rs`. It reads no lane's queue or tally, so calls without a budget cannot hold it up.

mod age;
mod configure;
mod context;
mod findings;
pub(crate) mod flight;
mod judge;
mod open;
mod order;
mod round;
pub(crate) mod share;
mod states;
mod status;
mod watch;

pub(crate) use context::{Context, Listener};
pub(crate) use findings::AllFindings;
pub(crate) use round::{Round, Turn};
