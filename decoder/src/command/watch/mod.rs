//! The figures of a log as it is being written, on a terminal and for Prometheus.

mod alerts;
mod latencies;
mod live;
mod live_columns;
mod prometheus;
mod screen;
pub mod server;
mod snapshot;
pub mod source;
pub mod terminal;
mod view;

pub use live::Live;
pub use live_columns::Key;
