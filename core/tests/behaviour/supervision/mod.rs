//! Budgets, status and the flight recorder, with injected clocks.

mod ages;
mod alarms;
mod claims;
mod corners;
mod findings;
mod flight;
mod isolation;
mod late_budgets;
mod lost_names;
mod outliers;
mod periods;
mod rules;
mod settings;
mod spans;
mod states;
mod status;
mod values;
mod work;
