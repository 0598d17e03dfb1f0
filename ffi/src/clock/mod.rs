//! The clock that times ranges: which one it is, and reading it.

mod moment;

pub(crate) use moment::Calibration;
pub use moment::TimeLine;

use crate::platform;
use crate::process::RECORDER;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, Ordering, fence};
use moment::SHORTEST_BASELINE;
use rangekeeper_core::frame::records::clock::{APPLICATION, CYCLE_COUNTER, MONOTONIC, NONE};
use rangekeeper_core::sync::AtomicU64;
use rangekeeper_core::time::{Nanos, Rate, Ticks};

/// More readings than fit into the shortest baseline.
const MOST_TRIES: usize = 100_000;

static SOURCE: AtomicU8 = AtomicU8::new(NONE);
static ASKED: AtomicBool = AtomicBool::new(false);
static APPLICATION_READ: AtomicPtr<()> = AtomicPtr::new(core::ptr::null_mut());
static APPLICATION_TICKS_PER_SECOND: AtomicU64 = AtomicU64::new(0);
/// A first estimate of the cycle counter's rate, or 0.
static EARLY_RATE: AtomicU64 = AtomicU64::new(0);

pub type ReadClock = unsafe extern "C" fn() -> u64;

pub enum Choice {
    CycleCounter,
    Monotonic,
    Application { read: ReadClock, ticks_per_second: u64 },
}

/// Whether the choice came in time. Ticks of two clocks cannot be mixed, so the first one holds.
///
/// @relation(DATA-8, scope=function)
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
///
/// @relation(DATA-8, scope=function)
pub fn choose_default() {
    if source() == NONE {
        settle(if platform::cycle_counter_is_invariant() { CYCLE_COUNTER } else { MONOTONIC });
    }
}

/// A tally compares durations with budgets, perhaps before the collector has ever run. So a process
/// with budgets spends 200 µs on the cycle counter's rate, once.
///
/// @relation(DATA-7, scope=function)
pub(crate) fn prepare_for_budgets() {
    if platform::stated_rate().is_none()
        && EARLY_RATE.load(Ordering::Relaxed) == 0
        && matches!(source(), NONE | CYCLE_COUNTER)
    {
        let mut calibration = Calibration::NEW;
        calibration.begin();
        platform::unnoticed(|| platform::sleep(SHORTEST_BASELINE));
        // A signal may have cut the sleep short.
        let rate = (0..MOST_TRIES).find_map(|_| calibration.rate());
        EARLY_RATE.store(rate.map_or(0, Rate::to_bits), Ordering::SeqCst);
    }
    share_rate();
}

/// Gives recording threads a rate to go by until the collector has a better one.
///
/// @relation(DATA-7, scope=function)
pub(crate) fn share_rate() {
    // Sync "early-rate": of a thread that attaches and one that sets a budget, at least one sees both.
    fence(Ordering::SeqCst);
    let early =
        || Some(EARLY_RATE.load(Ordering::Relaxed)).filter(|bits| *bits != 0).map(Rate::from_bits);
    if let Some(rate) = rate_of(source(), early) {
        RECORDER.names.rules.suggest_rate(rate);
    }
}

fn rate_of(source: u8, measured: impl FnOnce() -> Option<Rate>) -> Option<Rate> {
    match source {
        CYCLE_COUNTER => platform::stated_rate().or_else(measured),
        MONOTONIC => Some(Rate::ONE),
        APPLICATION => {
            Rate::new(APPLICATION_TICKS_PER_SECOND.load(Ordering::Relaxed), Nanos::SECOND)
        }
        _ => None,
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

/// @relation(TIME-4, scope=function)
#[inline(always)]
pub(crate) fn is_cycle_counter() -> bool {
    source() == CYCLE_COUNTER
}

/// @relation(TIME-4, scope=function)
#[inline(always)]
pub(crate) fn now() -> Ticks {
    if is_cycle_counter() { platform::cycle_counter() } else { other_clock() }
}

/// Reads the clock now, and gives the time at which a range with some start has ended. The processor may
/// read the cycle counter before it has seen another thread hand the range over, and so before the range
/// began. A fence rules that out, and only such a reading pays for one.
///
/// @relation(DATA-10, scope=function)
#[inline(always)]
pub(crate) fn end_of_range() -> impl FnOnce(Ticks) -> Ticks {
    let early = now();
    move |start| {
        let is_too_early = early.0 < start.0 && is_cycle_counter();
        if is_too_early { platform::ordered_cycle_counter() } else { early }
    }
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
