//! From a name to its row: the tables of names, and the folding of those that carry an id.
//! It runs on whichever thread first meets a name.

mod doubt;
mod families;
mod folding;
mod handles;
mod long;
mod lost;
mod rows;
mod rule_lookup;
mod shared_id;
mod strings;
mod tables;
mod threads;
pub mod trend;

pub use rows::Resolved;
pub(crate) use shared_id::SharedId;
pub use tables::{Names, UNNAMED};
pub use threads::Source;
