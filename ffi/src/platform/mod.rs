//! All that depends on the processor or the operating system.

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
compile_error!("the Rangekeeper libraries are built for x86-64 Linux only");

pub mod executable;
mod posix;
mod x86_64;

pub use posix::*;
pub(crate) use x86_64::*;
