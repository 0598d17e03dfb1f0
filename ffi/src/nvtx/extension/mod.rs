//! The payload and counters extensions. What they give is either kept or counted as skipped.

pub mod counters;
mod entry;
mod latest;
mod layout;
mod number;
pub mod payload;
mod registry;
pub mod schema;
mod scope;
mod semantics;
pub mod timing;
