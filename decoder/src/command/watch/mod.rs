//! The figures of a log as it is being written, on a terminal and for Prometheus.

mod board;
mod columns;
mod live;
pub mod prometheus;
mod screen;
pub mod source;
pub mod terminal;
mod troubles;
mod view;

pub use columns::Key;
pub use live::Live;
