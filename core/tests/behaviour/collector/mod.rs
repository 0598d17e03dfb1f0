//! The recorder and the collector by example, one behaviour at a time, with injected clocks.

mod caching;
mod calls;
mod capacities;
mod endings;
mod figures;
mod flushing;
mod folding;
mod fork;
mod gpu;
mod names;
mod open_ranges;
mod polling;
mod returns;
mod rotation;
mod scopes;
mod short_ways;
mod sink;
mod stages;
mod thread_names;
