//! GPU timing, on the simulation of `tests/simulation`. There a kernel takes the time that the
//! program plants, and any call that waits for the GPU ends the program.

mod capture;
mod contexts;
mod forms;
mod linking;
mod names;
mod process;
mod selection;
mod simulation;
mod spans;
mod times;

const US: u64 = 1_000;
const MS: u64 = 1_000_000;
/// The limit of the default build, as the manual states it.
const EVENT_PAIRS: u64 = 1024;
