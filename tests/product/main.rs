//! Whole-product tests that need only Rust and a C/C++ compiler.
//!
//! A test runs a scenario of a program in `programs/`, which checks what the calls return, and
//! then checks the report of its log.

mod answers;
mod anywhere;
mod budgets;
mod burst;
mod capacity;
mod causes;
mod chains;
mod check;
mod clocks;
mod command;
mod concept;
mod corners;
mod counters;
mod dying;
mod edges;
mod examples;
mod footprint;
mod gate;
mod gpu;
mod host;
mod ids;
mod incidents;
mod linking;
mod memory_faults;
mod names;
mod neighbours;
mod payloads;
mod plugins;
mod prebuilt;
mod problems;
mod process;
mod processor;
mod protection;
mod races;
mod safety;
mod schemas;
mod settings;
mod short_ways;
mod simulated_clocks;
mod sink;
mod stack;
mod starts;
mod stored;
mod strict;
mod supervision;
mod surface;
mod surroundings;
mod tables;
mod threads;
mod unchanged;
mod vigilance;
mod watchdog;

// The limits of the library that starts itself, as in `scenario.h`.
const LANES: u64 = 1088;
const ROWS: u64 = 16125;

/// The name that `lettered` in `scenario.h` gives.
fn lettered(number: usize) -> String {
    let letter = |digit: usize| char::from(b'a' + (digit % 26) as u8);
    [number / 676, number / 26, number].map(letter).iter().collect()
}
