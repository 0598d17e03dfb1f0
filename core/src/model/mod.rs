//! The values that every stage speaks of. Nothing here has a table or knows a stage.

mod alarms;
mod budget;
pub mod fields;
mod figures;
mod hash;
mod health;
mod ids;
mod instance_id;
mod name;
mod sample;
mod scan;
mod shorten;
pub mod status;
pub mod template;
mod time;

pub use {alarms::*, budget::*, figures::*, hash::*, health::*, ids::*};
pub use {instance_id::*, name::*, sample::*, shorten::*, time::*};

#[cfg(test)]
#[path = "../../tests/unit/model.rs"]
mod tests;
