//! Feeds systemd's watchdog while the status is positive, and tells systemd why when it is not.
//!
//! **States.** Not wanted; following the status; and ending, once the exit has begun the last window.
//!
//! **Invariant.** Only the process that systemd watches sends anything, and nothing here waits.
//!
//! **Callers.** The collector after each poll, and the exiting thread while it waits for the log.

mod socket;
mod status_line;
mod terms;

use crate::sink::fault::Fault;
use core::sync::atomic::{AtomicBool, Ordering};
use rangekeeper_core::model::Nanos;
use rangekeeper_core::model::status::SUPERVISING;
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_ffi::state::RECORDER;
use rangekeeper_ffi::{platform, supervision};
use socket::Socket;
use status_line::Line;
use terms::{SHORTEST_PAUSE, Terms};

static WATCHDOG: Lease<Option<Watchdog>> = Lease::new(None);
static IS_ENDING: AtomicBool = AtomicBool::new(false);

struct Watchdog {
    socket: Socket,
    /// A forked child has all of this too.
    process_id: u32,
    /// Half of the timeout, as sd_watchdog_enabled(3) recommends.
    interval: Nanos,
    /// The last feed, or else the start.
    fed: Nanos,
    is_positive: bool,
    /// Whether it has been fed since the status became positive.
    knows_of_recovery: bool,
    /// The last line that systemd took.
    told: Line,
    /// Connecting takes the host's lowest free descriptor for a moment, so it is not tried at each poll.
    next_try: Nanos,
}

/// Does nothing unless `RANGEKEEPER_WATCHDOG` asks for it.
pub fn begin() {
    let Some(Terms { address, timeout }) = Terms::read() else { return };
    // A watchdog sees only what lasts for its whole timeout.
    RECORDER.names.rules.lengthen_default_hold(timeout);
    let watchdog = Watchdog {
        socket: Socket::new(address),
        process_id: platform::process_id(),
        interval: Nanos(timeout.0 / 2),
        fed: platform::monotonic(),
        is_positive: false,
        knows_of_recovery: false,
        told: Line::new(),
        next_try: Nanos(0),
    };
    WATCHDOG.try_with(|place| *place = Some(watchdog));
}

/// The collector's pause between two polls, if there is a watchdog to keep up with.
pub fn pause(longest: Nanos) -> Option<Nanos> {
    with(|watchdog| watchdog.pause().min(longest))
}

/// Whether half of the timeout has passed without a feed.
pub fn is_overdue() -> bool {
    with(|watchdog| watchdog.is_due(platform::monotonic())) == Some(true)
}

/// `next_poll` is how long it will be until the next call.
pub fn follow_status(next_poll: Nanos) {
    with(|watchdog| {
        let status = supervision::status();
        let line = status_line::of(status);
        // The flag is set before the run is finished, so this status is from before that.
        if !IS_ENDING.load(Ordering::SeqCst) {
            watchdog.is_positive = status == SUPERVISING;
            watchdog.knows_of_recovery &= watchdog.is_positive;
            watchdog.tell(line);
            watchdog.feed(next_poll);
        }
    });
}

/// The end of the run is no fault, and our own wait for the log must not cost the service its orderly exit. So
/// the last status stands for as long as the exiting thread calls this.
pub fn keep_last_status() {
    IS_ENDING.store(true, Ordering::SeqCst);
    with(|watchdog| watchdog.feed(Nanos(0)));
}

fn with<R>(work: impl FnOnce(&mut Watchdog) -> R) -> Option<R> {
    let is_ours = |watchdog: &&mut Watchdog| watchdog.process_id == platform::process_id();
    WATCHDOG.try_with(|watchdog| watchdog.as_mut().filter(is_ours).map(work))?
}

impl Watchdog {
    fn pause(&self) -> Nanos {
        Nanos(self.interval.0 / 2).max(SHORTEST_PAUSE)
    }

    fn is_due(&self, time: Nanos) -> bool {
        time.saturating_sub(self.fed) >= self.interval
    }

    fn feed(&mut self, next_chance: Nanos) {
        let now = platform::monotonic();
        let cannot_wait = self.is_due(Nanos(now.0.saturating_add(next_chance.0)));
        if self.is_positive && (cannot_wait || !self.knows_of_recovery) && self.send(b"WATCHDOG=1")
        {
            (self.fed, self.knows_of_recovery) = (now, true);
        }
    }

    fn tell(&mut self, line: Line) {
        if line != self.told && self.send(&line) {
            self.told = line;
        }
    }

    /// Whether systemd has it.
    fn send(&mut self, message: &[u8]) -> bool {
        let now = platform::monotonic();
        if now < self.next_try {
            return false;
        }
        let result = self.socket.send(message);
        if result.is_err_and(|fault| fault != Fault::Full) {
            self.next_try = Nanos(now.0.saturating_add(self.pause().min(Nanos::SECOND).0));
        }
        result.is_ok()
    }
}
