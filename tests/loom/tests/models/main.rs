//! A model of each lock-free protocol. Loom tries its interleavings, and the stale values that its
//! memory orderings allow. cert/analyses/protocols.md has the arguments.

// For the two files that only a microcontroller compiles.
extern crate rangekeeper_stand_ins as core;
extern crate rangekeeper_stand_ins as critical_section;
use rangekeeper_models::model;

mod clock;
mod counts;
mod folding;
mod fork;
mod frames;
mod handlers;
mod handover;
mod heartbeat;
mod inbox;
mod lanes;
mod lease;
mod map;
mod one_bank;
mod orderings;
mod places;
mod process;
mod refusals;
mod rounds;
mod rules;
mod shorthand;
mod signals;
mod stack;
mod starts;
mod table;
mod threads;
mod wrap;
