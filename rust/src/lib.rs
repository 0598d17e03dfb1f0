//! Always-on timing statistics, for Rust programs and firmware. It is `no_std`, and never allocates.
//!
//! ```
//! use rangekeeper_rt::{counter, mark, range};
//!
//! let _cycle = range("cycle");
//! counter("obstacles", 3);
//! mark("route blocked");
//! ```
//!
//! On Linux it starts itself if `RANGEKEEPER_OUT` is set, and `rangekeeper report` reads the log.
//! `RANGEKEEPER_WATCHDOG=systemd` starts it too, and has it feed the service's watchdog.
//! With the feature `strict`, and on every other system, the application runs the life cycle of the
//! module `strict` instead. Only the crate of the final program should choose that feature.
//!
//! NVTX calls of C and C++ code in the same program are recorded too, in the same run.
#![no_std]
#![warn(missing_docs)]

#[cfg(all(feature = "defmt", target_os = "none"))]
pub mod defmt;
mod error;
#[cfg(unix)]
mod link;
#[cfg(target_os = "none")]
pub mod port;
mod state;

core::cfg_select! {
    any(feature = "strict", not(target_os = "linux")) => { pub mod strict; }
    _ => { use rangekeeper_starter as _; }
}

pub use error::Error;
pub use state::{State, state_of};

use core::marker::PhantomData;
use rangekeeper_core::model;
use rangekeeper_core::model::status::SUPERVISING;
use rangekeeper_ffi::convention::OK;
use rangekeeper_ffi::state::Refusal;
use rangekeeper_ffi::{budgets, entry, labels, rust, supervision};

/// An open range, which ends when it is dropped.
///
/// It stays on its thread. Like NVTX's pop, a drop ends the thread's newest range, so do not drop
/// ranges out of order, or hold one across an `await`.
#[must_use = "the range ends when this is dropped: bind it, as in `let _range = …`"]
#[derive(Debug)]
pub struct Range(PhantomData<*const ()>);

/// Begins a range in NVTX's default domain. On an attached thread it is wait-free.
#[inline]
pub fn range(name: &'static str) -> Range {
    rust::push(name);
    Range(PhantomData)
}

impl Drop for Range {
    #[inline]
    fn drop(&mut self) {
        rust::pop();
    }
}

/// Counts an event that has no duration.
#[inline]
pub fn mark(name: &'static str) {
    rust::mark(name);
}

/// Samples a quantity. The report gives its last, least, mean and greatest value.
#[inline]
pub fn counter(name: &'static str, value: impl Into<Value>) {
    rust::sample(name, value.into().0);
}

/// A counter's sample, made from any integer of up to 64 bits or any float. Integers stay exact.
#[derive(Clone, Copy, Debug)]
pub struct Value(model::Value);

macro_rules! values {
    ($($variant:ident: $($number:ty)*;)*) => {$($(
        impl From<$number> for Value {
            fn from(number: $number) -> Self {
                Self(model::Value::$variant(number as _))
            }
        }
    )*)*};
}

values! {
    Unsigned: u8 u16 u32 u64 usize;
    Signed: i8 i16 i32 i64 isize;
    Float: f32 f64;
}

/// Gives the calling thread its lane now, instead of in its first range. That may make system calls,
/// so call it before a real-time thread enters its loop.
pub fn attach_thread() -> Result<(), Error> {
    Error::check(entry::attach().map_or_else(Refusal::code, |()| OK)).map(drop)
}

/// Labels the run, for example with the vehicle or the software version. The key has no `=`.
pub fn set_label(key: &str, value: &str) -> Result<(), Error> {
    Error::check(labels::set_label(key.as_bytes(), value.as_bytes())).map(drop)
}

/// Puts budgets from `rangekeeper compile` into force: all of them, or none.
pub fn configure(compiled: &[u8]) -> Result<(), Error> {
    Error::check(budgets::change(|| budgets::configure(compiled))).map(drop)
}

/// Whether a fault would be noticed now, and no budget is [failing](State). Feed a watchdog only while it holds.
pub fn is_supervising() -> bool {
    supervision::status() == SUPERVISING
}
