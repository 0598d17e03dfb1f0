//! The clock that times ranges, and its rate.

mod baseline;
mod calibration;
mod check;
mod early_rate;
mod source;

pub(crate) use calibration::Calibration;
pub use calibration::TimeLine;
pub(crate) use check::stands_still;
pub(crate) use early_rate::{prepare_for_budgets, share_rate};
pub use source::{Choice, choose, choose_default};
pub(crate) use source::{end_of_range, is_cycle_counter, now, now_if_chosen};
