//! Checks the source files of `src/protocol` under loom, which tries their interleavings and the
//! stale values that their memory orderings allow.

#[path = "../../src/protocol"]
#[allow(dead_code, reason = "the models need not call everything")]
mod protocol {
    pub mod handover;
    pub mod lease;
    pub mod table;
}

// What those files import from their crate.
use rangekeeper_core::limits;
mod sync;

mod lane_reuse;
mod name_publication;
mod tally_handover;
