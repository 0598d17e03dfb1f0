//! Budgets by name: their compiled form, the table of those in force, and which of them a name has.

mod automaton;
pub mod blob;
pub mod chains;
mod choice;
pub mod pattern;
mod ruling;
pub mod symbol;
mod table;

pub use automaton::{Position, RuleIds};
pub use choice::{Chosen, RankedRule, RuleSet, choose, choose_for_kernel, choose_for_row};
pub use pattern::LONGEST_PATTERN;
pub(crate) use ruling::Ruling;
pub(crate) use table::PACE_BITS;
pub use table::{DEFAULT_HOLD, DEFAULT_POLL_GAP, DEFAULT_STARTUP, Rules};
pub(crate) use table::{RuleMap, Sort};
