//! The log format, as docs/wire-format.md specifies it.

pub(crate) mod body;
pub mod buckets;
pub mod envelope;
pub(crate) mod outbox;
pub mod queue;
pub mod read;
pub mod records;
pub mod stages;
pub mod write;
