//! Containers: the large arrays, the tables on them, and the texts of names. Their capacities are fixed
//! in any build.
//!
//! The strict library has all of them in its statics. The library that starts itself has space for far
//! more than most programs use, so it backs each part of an array only when that is first claimed.

mod bits;
mod map;
#[allow(unsafe_code)]
mod place;
#[allow(unsafe_code)]
mod table;
#[allow(unsafe_code)]
mod zeroed;

pub use bits::Bits;
pub(crate) use bits::{RowSet, words_up_to};
pub use map::Map;
pub(crate) use place::Place;
pub use table::{Added, Table, slots_for};
pub use zeroed::Zeroed;
pub(crate) use zeroed::zeroed;

/// So many bytes before a row's name, and after its zero, can be read. They may hold anything.
pub const MARGIN: usize = 15;

core::cfg_select! {
    all(feature = "starter", not(feature = "strict")) => {
        #[allow(unsafe_code)]
        mod on_demand;
        pub use on_demand::{Array, StoredName};
    }
    _ => {
        #[allow(unsafe_code)]
        mod fixed;
        pub use fixed::{Array, StoredName};
    }
}
