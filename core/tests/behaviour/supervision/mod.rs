//! Budgets, status and the flight recorder, with injected clocks.

mod alarms;
mod findings;
mod flight;
mod late_budgets;
mod rules;
mod settings;
mod spans;
mod status;
mod work;
