//! What the models and the examples share.
#![allow(dead_code, unused_imports, reason = "each test program uses a part")]

mod budgets;
mod log;
mod rig;
mod shorthand;
mod zeroed;

// What the rig's calls take and give.
pub use rangekeeper_core::frame::records::{Record, end, space};
pub use rangekeeper_core::rules::blob::{Entry, Refusal};
pub use rangekeeper_core::{collect::Progress, limits::*, model::*, record::Origin};
pub use {budgets::*, log::*, rig::*, shorthand::*};
