//! The clock that times ranges: which one it is, and how fast it runs.

use crate::platform;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, Ordering};
use rangekeeper_core::frame::records::clock::{APPLICATION, CYCLE_COUNTER, MONOTONIC, NONE};
use rangekeeper_core::time::{Moment, Nanos, Rate, Reading, Ticks};

static SOURCE: AtomicU8 = AtomicU8::new(NONE);
static ASKED: AtomicBool = AtomicBool::new(false);
static APPLICATION_READ: AtomicPtr<()> = AtomicPtr::new(core::ptr::null_mut());
static APPLICATION_TICKS_PER_SECOND: AtomicU64 = AtomicU64::new(0);

pub type ReadClock = unsafe extern "C" fn() -> u64;

pub enum Choice {
    CycleCounter,
    Monotonic,
    Application { read: ReadClock, ticks_per_second: u64 },
}

/// Whether the choice came in time. Ticks of two clocks cannot be mixed, so the first one holds.
pub fn choose(choice: Choice) -> bool {
    if ASKED.swap(true, Ordering::Relaxed) {
        return false;
    }
    settle(match choice {
        Choice::CycleCounter => CYCLE_COUNTER,
        Choice::Monotonic => MONOTONIC,
        Choice::Application { read, ticks_per_second } => {
            APPLICATION_READ.store(read as *mut (), Ordering::Relaxed);
            APPLICATION_TICKS_PER_SECOND.store(ticks_per_second, Ordering::Relaxed);
            APPLICATION
        }
    })
}

/// Takes the best clock, unless one has been chosen.
pub fn choose_default() {
    if source() == NONE {
        settle(if platform::cycle_counter_is_invariant() { CYCLE_COUNTER } else { MONOTONIC });
    }
}

fn settle(source: u8) -> bool {
    // Sync "clock": pairs with the Acquire in `source`.
    SOURCE.compare_exchange(NONE, source, Ordering::AcqRel, Ordering::Acquire).is_ok()
}

#[inline(always)]
fn source() -> u8 {
    // Sync "clock": pairs with the Release in `settle`.
    SOURCE.load(Ordering::Acquire)
}

#[inline(always)]
pub(crate) fn is_cycle_counter() -> bool {
    source() == CYCLE_COUNTER
}

#[inline(always)]
pub(crate) fn now() -> Ticks {
    if is_cycle_counter() { platform::cycle_counter() } else { other_clock() }
}

#[cold]
#[inline(never)]
fn other_clock() -> Ticks {
    if source() != APPLICATION {
        return Ticks(platform::monotonic().0);
    }
    // SAFETY: the pointer could be null; `choose` stores a `ReadClock` before it sets this source.
    let read: ReadClock = unsafe { core::mem::transmute(APPLICATION_READ.load(Ordering::Relaxed)) };
    // SAFETY: rangekeeper.h asks that it stay callable.
    Ticks(platform::keeping_errno(|| unsafe { read() }))
}

/// What windows are measured on.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeLine {
    System,
    /// The application's clock, if it has given one.
    Application,
}

/// Two readings of both clocks lie this far apart, at least, before they give a rate. A reading is
/// good to some 50 ns, so the rate is good to 0.05% at first, and gets better with each poll.
const SHORTEST_BASELINE: Nanos = Nanos(200_000);
/// From here on the rate is fixed, so that a suspend cannot spoil it.
const LONGEST_BASELINE: Nanos = Nanos::SECOND;

/// Finds the cycle counter's rate as the program runs, so that nobody waits for it.
pub(crate) struct Calibration {
    first: (Ticks, Nanos),
    /// Ticks and nanoseconds since `first`.
    baseline: (u64, Nanos),
}

impl Calibration {
    pub const NEW: Self = Self { first: (Ticks(0), Nanos(0)), baseline: (0, Nanos(0)) };

    pub fn begin(&mut self) {
        *self = Self { first: read_both(), ..Self::NEW };
    }

    pub fn moment(&mut self, time_line: TimeLine) -> Moment {
        let source = source();
        let rate = match source {
            CYCLE_COUNTER => self.rate(),
            MONOTONIC => Some(Rate::ONE),
            APPLICATION => {
                Rate::new(APPLICATION_TICKS_PER_SECOND.load(Ordering::Relaxed), Nanos::SECOND)
            }
            _ => None,
        };
        let clock = rate.map(|rate| Reading { source, ticks: now(), rate });
        let monotonic =
            match clock.filter(|_| source == APPLICATION && time_line == TimeLine::Application) {
                Some(Reading { ticks, rate, .. }) => Nanos(rate.nanos(ticks.0)),
                None => platform::monotonic(),
            };
        Moment { monotonic, wall: platform::wall(), clock }
    }

    fn rate(&mut self) -> Option<Rate> {
        if self.baseline.1 < LONGEST_BASELINE {
            let (ticks, nanos) = read_both();
            match ticks.since(self.first.0) {
                Some(ticks) => self.baseline = (ticks, nanos.saturating_sub(self.first.1)),
                None => self.begin(),
            }
        }
        let (ticks, elapsed) = self.baseline;
        Rate::new(ticks, elapsed).filter(|_| elapsed >= SHORTEST_BASELINE)
    }
}

/// The tightest of a few tries, because any one of them may be pre-empted.
fn read_both() -> (Ticks, Nanos) {
    let mut best = (u64::MAX, (Ticks(0), Nanos(0)));
    for _ in 0..4 {
        let (before, nanos) = (platform::cycle_counter(), platform::unadjusted());
        let width = platform::cycle_counter().0.wrapping_sub(before.0);
        if width <= best.0 {
            best = (width, (Ticks(before.0.wrapping_add(width / 2)), nanos));
        }
    }
    best.1
}
