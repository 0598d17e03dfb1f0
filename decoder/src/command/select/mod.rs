//! The options that choose runs, times and rows.

mod rows;
mod scope;
pub mod spelling;

pub use rows::{Filter, Patterns, Selection, Sort};
pub use scope::Scope;
