//! The collector thread: it polls, feeds the watchdog, and ends the process if ours are its last threads.

use super::last_thread::{Host, Watch};
use super::preview::Previews;
use super::writer::{self, poll};
use super::{harvester, names};
use crate::causes::{Clocks, sampler};
use crate::message::say;
use crate::sys::thread::{Argument, Stack, Thread};
use crate::{catch, exit, sys, watchdog};
use core::ffi::c_void;
use rangekeeper_core::collect::Progress;
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::state::RECORDER;
use rangekeeper_ffi::{clock, platform, run};

const PERIOD: Nanos = Nanos(10_000_000);
/// Waking costs more than an empty poll. A burst that ends the quiet may be tallied.
const IDLE_PERIOD: Nanos = Nanos(140_000_000);
const LEAST_READING_GAP: Nanos = Nanos(7_000_000);

pub fn collect() {
    let (mut watch, mut names, mut previews) = (Watch::NEW, names::Watch::NEW, Previews::NEW);
    let (began, mut clocks) = (platform::monotonic(), Clocks::NEW);
    let mut last_reading = Nanos(0);
    catch::allow_faults();
    loop {
        let (is_idle, has_budgets) =
            (run::is_idle() == Some(true), RECORDER.names.rules.has_budgets());
        if has_budgets && (is_idle || watchdog::is_overdue()) {
            // The application has had its time to choose a clock, and supervision needs one.
            clock::choose_default();
        }
        let unwatched = if is_idle && !has_budgets { IDLE_PERIOD } else { PERIOD };
        let pause = watchdog::pause(PERIOD).unwrap_or(unwatched);
        let now = platform::monotonic();
        let window = run::with_collector(|it, _, _| it.until_window_ends(now, &RECORDER));
        previews.sleep(window.unwrap_or(pause).min(pause));
        if platform::monotonic().saturating_sub(began) > Nanos::SECOND {
            catch::install();
        }
        names.look();
        // Under a flood of samples, there may be more for longer than the watchdog waits.
        loop {
            let progress = poll();
            watchdog::follow_status(pause);
            if progress != Some(Progress::More) {
                break;
            }
        }
        // Short windows bring more polls, and must not use up the history of readings.
        if platform::monotonic().saturating_sub(last_reading) >= LEAST_READING_GAP {
            last_reading = platform::monotonic();
            // A new process is not idle yet, so its first ranges have a reading before them.
            clocks.read(run::is_idle() == Some(true) && !has_budgets);
        }
        previews.take_if_due();
        match watch.look() {
            Host::Running => {}
            Host::Gone => return exit_on_a_full_stack(),
            Host::Unknown => return retire(),
        }
    }
}

/// Does what the C library does when the last thread ends. The host's exit handlers expect the stack of
/// one of its own threads.
fn exit_on_a_full_stack() {
    extern "C" fn exiting(_: Argument) -> *mut c_void {
        sys::process::exit()
    }
    if Thread::spawn(exiting, None, Stack::Default).is_err() {
        sys::process::exit();
    }
}

/// Ends the run and our threads early, which is better than keeping the process alive for ever.
fn retire() {
    say(&[
        b"main has exited, and without /proc its other threads cannot be seen; the run ends here",
    ]);
    exit::flush_now();
    writer::retire();
    sampler::retire();
    harvester::LAUNCHED.notify();
}
