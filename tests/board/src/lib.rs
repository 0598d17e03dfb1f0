//! Runs C programs that say what they recorded, and holds the report of their log against that.
//! `rangekeeper-board` does so on a user's board, and `cargo xtask` in the checkout.

mod cases;
mod judge;
mod kit;
pub mod markdown;
pub mod output;
pub mod pairs;

pub use cases::{Outcome, run_cases};
pub use kit::Kit;

use std::ffi::CStr;
use std::process::ExitCode;

use anyhow::{Result, bail};

/// 0 if all passed, 1 if something failed, and 2 if it could not be run.
pub fn exit_status(name: &str, outcome: Result<Outcome>) -> ExitCode {
    match outcome {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{name}: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Asks the loader, so that nothing is built or started in vain.
pub fn require_driver() -> Result<()> {
    // SAFETY: the name is a C string. After a failure, `dlerror` gives this thread's message.
    unsafe {
        if libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_LAZY).is_null() {
            bail!("no CUDA driver: {}", CStr::from_ptr(libc::dlerror()).to_string_lossy());
        }
    }
    Ok(())
}
