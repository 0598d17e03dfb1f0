//! The payload and counters extensions.

pub mod counters;
mod layout;
pub mod payload;
pub mod schema;
pub mod timing;
