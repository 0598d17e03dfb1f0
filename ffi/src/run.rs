//! Begins, polls and ends the run. Each call gives `None` if another thread is in one of them.

use crate::clock::{self, TimeLine};
use crate::platform::{self, executable};
use crate::process::{COLLECTING, RECORDER, frames};
use rangekeeper_core::collect::{Beginning, Progress};
use rangekeeper_core::names::{Name, mix};
use rangekeeper_core::time::Nanos;

pub fn begin(window: Nanos, time_line: TimeLine, executable: Name, boot_id: Name) -> Option<()> {
    COLLECTING.try_with(|(collector, calibration)| {
        let (now, process_id) = (calibration.moment(time_line), platform::process_id());
        // A forked child has its parent's random word, and two plugins share their process.
        let parts = [process_id.into(), now.wall.0, platform::cycle_counter().0];
        let run = parts.into_iter().fold(mix(executable::random()), |run, part| mix(run ^ part));
        let facts = [executable, executable::build_id(), boot_id];
        collector
            .begin(&Beginning { run, process_id, window, now: now.monotonic, facts }, &RECORDER);
    })
}

pub fn poll(time_line: TimeLine) -> Option<Progress> {
    COLLECTING.try_with(|(collector, calibration)| {
        collector.poll(&calibration.moment(time_line), &RECORDER, frames())
    })
}

pub fn is_idle() -> Option<bool> {
    COLLECTING.try_with(|(collector, _)| collector.is_idle())
}

/// Has the next polls write the last window.
pub fn finish() -> Option<()> {
    // The collector needs a clock, also if nothing was ever timed.
    clock::choose_default();
    COLLECTING.try_with(|(collector, _)| collector.finish())
}
