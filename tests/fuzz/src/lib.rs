//! The bodies of the fuzz targets. Each takes any bytes, and panics if the product breaks a promise.

mod bytes;
mod configurations;
mod logs;
mod names;
mod nvtx;
mod output;
mod runtime;

pub use configurations::{blob, configuration};
pub use logs::{kinds_in, records, scanner, windows};
pub use names::names;
pub use nvtx::nvtx;
