//! The strict life cycle: no thread, environment, file or socket.
//!
//! A sink takes one whole frame, and returns whether it did. One that it refuses is offered again.
//!
//! ```
//! use rangekeeper_rt::{range, strict};
//!
//! let mut log = Vec::new();
//! let mut sink = |frame: &[u8]| {
//!     log.extend_from_slice(frame);
//!     true
//! };
//! strict::init(core::time::Duration::from_secs(1))?;
//! for _ in 0..100 {
//!     drop(range("cycle"));
//!     strict::poll()?;
//!     strict::drain(4, &mut sink)?;
//! }
//! strict::finish(&mut sink)?;
//! assert!(!log.is_empty());
//! # Ok::<(), rangekeeper_rt::Error>(())
//! ```

use crate::Error;
use core::ffi::c_int;
use core::time::Duration;
use rangekeeper_strict::life_cycle;
use rangekeeper_core::model::Nanos;

/// What a call has left to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Nothing, for now.
    Done,
    /// Work or frames: call again.
    More,
}

fn progress(code: c_int) -> Result<Progress, Error> {
    Ok(if Error::check(code)? { Progress::More } else { Progress::Done })
}

/// Begins the run, with windows of this length. Zero is the configuration's, or else one second.
/// Earlier ranges are part of the run, and a process has only one.
pub fn init(window: Duration) -> Result<(), Error> {
    let window = Nanos(window.as_nanos().try_into().map_err(|_| Error::Argument)?);
    Error::check(life_cycle::init(window, None)).map(drop)
}

/// Does a bounded amount of the collector's work. Call it every 10 ms or so, and again while there
/// is more and you have time. Polling late thins out percentiles, and nothing else.
pub fn poll() -> Result<Progress, Error> {
    let result = progress(life_cycle::poll());
    #[cfg(all(feature = "defmt", target_os = "none"))]
    crate::defmt::diagnose();
    result
}

/// Hands up to `max_frames` waiting frames to the sink. It may run on another thread than `poll`.
pub fn drain(max_frames: usize, mut sink: impl FnMut(&[u8]) -> bool) -> Result<Progress, Error> {
    progress(life_cycle::drain(max_frames, Some(&mut sink)))
}

/// Closes the window now, and drains every frame. The run goes on.
pub fn flush(mut sink: impl FnMut(&[u8]) -> bool) -> Result<Progress, Error> {
    progress(life_cycle::flush(|| life_cycle::drain(usize::MAX, Some(&mut sink))))
}

/// Ends the run: collects what is left, closes the last window and drains every frame.
pub fn finish(mut sink: impl FnMut(&[u8]) -> bool) -> Result<Progress, Error> {
    progress(life_cycle::finish(|| life_cycle::drain(usize::MAX, Some(&mut sink))))
}
