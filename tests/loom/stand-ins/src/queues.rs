//! The queue that the core takes from bbqueue, from its own source file.
#![allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, reason = "it is not ours")]

pub mod coordination {
    use bbqueue::traits::coordination::{Coord, ReadGrantError, WriteGrantError};

    pub mod cas {
        use crate as core;
        include!(concat!(env!("OUT_DIR"), "/cas.rs"));
    }
}
