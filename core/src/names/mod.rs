//! From a name to its row: the tables of names, and the folding of those that carry an id.
//! It runs on whichever thread first meets a name.

mod doubt;
mod epoch;
mod families;
mod folding;
mod handles;
mod long;
mod lost;
mod rows;
mod rule_lookup;
mod shape;
mod shared_id;
mod strings;
mod tables;
mod threads;
pub mod trend;

pub use epoch::{Epoch, Site};
pub(crate) use epoch::{Form, Stamp};
pub use rows::Resolved;
pub(crate) use shape::Shape;
pub(crate) use shared_id::SharedId;
pub use tables::{Names, UNNAMED};
pub use threads::Source;
