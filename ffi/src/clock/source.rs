//! Which clock times ranges, and reading it.
//!
//! **States.** None is chosen; then one is, for good.
//!
//! **Invariant.** All ticks of a process are of one clock.
//!
//! **Callers.** Any thread.

use crate::foreign::callbacks::{ReadClock, SharedClock};
use crate::platform;
use core::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use rangekeeper_core::model::clock::{APPLICATION, CYCLE_COUNTER, MONOTONIC, NONE};
use rangekeeper_core::model::{Nanos, Rate, Ticks};
use rangekeeper_core::sync::AtomicU64;

static SOURCE: AtomicU8 = AtomicU8::new(NONE);
static ASKED: AtomicBool = AtomicBool::new(false);
static MAY_PAUSE: AtomicBool = AtomicBool::new(false);
static APPLICATION_READ: SharedClock = SharedClock::new();
static APPLICATION_TICKS_PER_SECOND: AtomicU64 = AtomicU64::new(0);

pub enum Choice {
    CycleCounter,
    Monotonic,
    Application { read: ReadClock, ticks_per_second: u64, may_pause: bool },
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
        Choice::Application { read, ticks_per_second, may_pause } => {
            MAY_PAUSE.store(may_pause, Ordering::Relaxed);
            APPLICATION_READ.set(read);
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

/// @relation(DATA-7, scope=function)
pub(super) fn rate_of(source: u8, measured: impl FnOnce() -> Option<Rate>) -> Option<Rate> {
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

/// @relation(DATA-8, scope=function)
#[inline(always)]
pub(super) fn source() -> u8 {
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

/// Until a clock is chosen, nothing has been timed, and any time is later than this 0.
///
/// @relation(DET-14, scope=function)
pub(crate) fn now_if_chosen() -> Ticks {
    if source() == NONE { Ticks(0) } else { now() }
}

/// Whether the clock is the application's, and not that of a simulation.
///
/// @relation(DET-23, scope=function)
pub(super) fn may_not_pause() -> bool {
    source() == APPLICATION && !MAY_PAUSE.load(Ordering::Relaxed)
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
    Ticks(APPLICATION_READ.get().map_or(0, ReadClock::read))
}
