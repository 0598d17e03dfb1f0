//! The figures of a log as it is being written, on a terminal and for Prometheus.

mod alerts;
mod columns;
mod live;
pub mod prometheus;
mod screen;
mod snapshot;
pub mod source;
pub mod terminal;
mod view;

pub use columns::Key;
pub use live::Live;
