//! `rangekeeper_flush`: the calling thread collects and writes, with calls that a signal handler may make.

use crate::reserve;
use crate::sys::descriptor::without_signals;
use crate::threads::writer::{self, SINK};
use core::ffi::c_int;
use rangekeeper_core::limits::QUEUED_FRAMES;
use rangekeeper_ffi::clock::TimeLine;
use rangekeeper_ffi::convention::{ERROR_BUSY, ERROR_STATE, MORE, OK};
use rangekeeper_ffi::process::frames;
use rangekeeper_ffi::{platform, run, state};

pub fn flush() -> c_int {
    if !state::is_ready() {
        return ERROR_STATE;
    }
    platform::unnoticed(|| run::flush(TimeLine::System, write_frames))
}

/// It comes between two polls, or before the first.
pub fn write_frames() -> c_int {
    reserve::refill();
    let written = SINK.try_with(|sink| {
        (0..=QUEUED_FRAMES)
            .all(|_| frames().offer(|frame| without_signals(|| sink.write_quietly(frame)).is_ok()));
    });
    // The writer syncs, and takes what the sink refused.
    writer::wake();
    match written {
        None => ERROR_BUSY,
        Some(()) if frames().is_empty() => OK,
        Some(()) => MORE,
    }
}
