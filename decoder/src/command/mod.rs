//! The `rangekeeper` command. **Internal.**
//!
//! Imports run one way. `select` chooses runs and rows, `incident` explains what the flight recorder
//! kept, and `render` puts both into words and tables. `check`, `diff`, `export`, `gate`, `html` and
//! `watch` build on those, on `config` and on `source`, and `subcommands` has the arguments and the
//! output of each.

mod chain;
mod check;
mod config;
mod diff;
mod export;
pub mod fuzzing;
mod gate;
mod hint;
mod html;
mod incident;
mod installation;
mod parallel;
mod render;
mod select;
mod source;
mod subcommands;
mod udp;
mod units;
mod watch;

pub use subcommands::main;
