//! Begins, polls and ends the run. Each call gives `None` if another thread is in one of them, or if
//! there was no memory for the collector.

use crate::clock::{self, TimeLine};
use crate::collecting::{COLLECTING, Collecting};
use crate::convention::{ERROR_BUSY, MORE, OK};
use crate::foreign::library::rangekeeper_library_executable;
use crate::holder::POLLING;
use crate::platform::{self, executable};
use crate::process::frames;
use crate::state::RECORDER;
use crate::{handlers, lane};
use core::ffi::c_int;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::collect::{Beginning, Collector, FINAL_POLLS, Progress};
use rangekeeper_core::model::{Moment, Name, Nanos, mix};

/// In a process's first 200 µs, polls also wait for the clock's rate.
const MOST_FINAL_POLLS: usize = FINAL_POLLS + if platform::CAN_WAIT { 100_000 } else { 0 };

/// Those of one flush or finish. It takes a clock that stands, or threads that never stop missing their budgets, to use them up.
#[inline(always)]
pub fn final_polls() -> impl Iterator<Item = usize> {
    at_most!(MOST_FINAL_POLLS, 0..MOST_FINAL_POLLS)
}

/// A window of 0 has the configuration's length.
///
/// @relation(DATA-26, scope=function)
pub fn begin(window: Nanos, time_line: TimeLine, boot_id: Name) -> Option<()> {
    COLLECTING.try_with(|Collecting { collector, calibration, alarms }| {
        let (now, process_id) = (calibration.moment(time_line), platform::process_id());
        // A forked child has its parent's random word, and two plugins share their process.
        let parts = [process_id.into(), now.wall.0, platform::cycle_counter().0];
        let run = at_most!(3, parts).fold(mix(executable::random()), |run, part| mix(run ^ part));
        let facts = [rangekeeper_library_executable(), executable::build_id(), boot_id];
        collector.map(0)?;
        alarms.begin()?;
        let beginning = Beginning { run, process_id, window, now: now.monotonic, facts };
        collector.get_mut(0).map(|collector| collector.begin(&beginning, &RECORDER))
    })?
}

/// @relation(TIME-5, TIME-9, FLOW-10, scope=function)
pub fn poll(time_line: TimeLine) -> Option<Progress> {
    let progress =
        COLLECTING.try_with(|collecting| POLLING.during(|| collecting.poll(time_line)))?;
    handlers::deliver();
    Some(progress)
}

impl Collecting {
    fn poll(&mut self, time_line: TimeLine) -> Progress {
        let now = self.calibration.moment(time_line);
        handlers::note_waiting(&now, &self.alarms);
        let progress = self.collector.get_mut(0).map_or(Progress::Stopped, |collector| {
            collector.poll(&now, &RECORDER, frames(), &mut |alarm| {
                handlers::keep(alarm, &now, &mut self.alarms)
            })
        });
        handlers::note_dropped(&mut self.alarms);
        progress
    }
}

/// @relation(DATA-27, scope=function)
pub fn is_idle() -> Option<bool> {
    COLLECTING.try_with(|collecting| collecting.collector.get(0).map(Collector::is_idle))?
}

/// Has the next polls write the last window. While it `is_patient`, that waits for threads that have been
/// pre-empted inside a tally.
///
/// @relation(TIME-9, DATA-28, scope=function)
pub fn finish(is_patient: bool) -> Option<()> {
    // The collector needs a clock, also if nothing was ever timed.
    clock::choose_default();
    COLLECTING.try_with(|collecting| {
        collecting.collector.get_mut(0).map(|collector| {
            // This thread cannot go on with a call that it has interrupted.
            collector.wait_for_tallies(is_patient && !lane::is_busy());
            collector.finish();
        })
    })?
}

/// @relation(DATA-32, scope=function)
pub fn is_waiting_for_tallies() -> Option<bool> {
    COLLECTING.try_with(|it| it.collector.get(0).map(|it| it.is_waiting_for_tallies(&RECORDER)))?
}

/// Like `finish`, for a run that a signal ends. None of the application's handlers is called from here on.
///
/// @relation(DATA-32, scope=function)
pub fn finish_by_signal(time_line: TimeLine, signal: u8, thread: u32) -> Option<()> {
    clock::choose_default();
    handlers::fall_silent();
    COLLECTING.try_with(|Collecting { collector, calibration, .. }| {
        let now = calibration.moment(time_line);
        collector.get_mut(0).map(|collector| {
            collector.wait_for_tallies(true);
            collector.finish_by_signal(signal, thread, &now);
        })
    })?
}

/// Lends the self-starter the collector, the clocks, and the number of alarms so far, for its previews.
pub fn with_collector<R>(
    work: impl FnOnce(&mut Collector, &mut dyn FnMut() -> Moment, u32) -> R,
) -> Option<R> {
    COLLECTING.try_with(|Collecting { collector, calibration, alarms }| {
        let now = &mut || calibration.moment(TimeLine::System);
        collector.get_mut(0).map(|collector| work(collector, now, alarms.raised))
    })?
}

/// Closes the window now, and gives the result of `rangekeeper_flush`. It calls none of the
/// application's handlers, which need not be safe in a signal handler.
///
/// @relation(TIME-9, FLOW-10, DATA-28, scope=function)
pub fn flush(time_line: TimeLine, mut drain: impl FnMut() -> c_int) -> c_int {
    clock::choose_default();
    let result = COLLECTING.try_with(|collecting| {
        if let Some(collector) = collecting.collector.get_mut(0) {
            collector.flush();
        }
        POLLING.during(|| {
            let is_over = |_| {
                let progress = collecting.poll(time_line);
                let drained = drain();
                let is_flushing = collecting.collector.get(0).is_some_and(Collector::is_flushing);
                (!is_flushing || (progress == Progress::Blocked && drained != OK))
                    .then_some(drained)
            };
            final_polls().find_map(is_over).unwrap_or(MORE)
        })
    });
    result.unwrap_or(ERROR_BUSY)
}
