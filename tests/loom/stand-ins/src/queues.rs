//! The two queues that the core takes from other crates, from their own source files.
#![allow(warnings, unsafe_op_in_unsafe_fn, clippy::all, reason = "they are not ours")]

/// `core`, for heapless's queue, in which a slot is only ever one thread's.
mod with_exclusive_cells {
    pub use crate::sync;
    pub use core::*;
    pub mod cell {
        pub use crate::cells::ExclusiveCell as UnsafeCell;
    }
}

pub mod spsc {
    use super::with_exclusive_cells as core;
    include!(concat!(env!("OUT_DIR"), "/spsc.rs"));
}

// What that file refers to.
pub mod storage {
    include!(concat!(env!("OUT_DIR"), "/storage.rs"));
}
pub mod mpmc {
    include!(concat!(env!("OUT_DIR"), "/mpmc.rs"));
}

pub mod coordination {
    use bbqueue::traits::coordination::{Coord, ReadGrantError, WriteGrantError};

    pub mod cas {
        use crate as core;
        include!(concat!(env!("OUT_DIR"), "/cas.rs"));
    }
}
