//! A rate for recording threads to go by, before the collector has measured one.

use super::baseline::{Baseline, SHORTEST};
use super::source::{rate_of, source};
use crate::platform;
use crate::state::RECORDER;
use core::sync::atomic::{Ordering, fence};
use rangekeeper_core::bound::at_most;
use rangekeeper_core::model::Rate;
use rangekeeper_core::model::clock::{CYCLE_COUNTER, NONE};
use rangekeeper_core::sync::AtomicU64;

/// More sleeps than signals can cut short within the shortest baseline.
const MOST_TRIES: usize = 2_000;

/// A first estimate of the cycle counter's rate, or 0.
static EARLY_RATE: AtomicU64 = AtomicU64::new(0);

/// A tally compares durations with budgets, perhaps before the collector has ever run. So a process
/// with budgets spends 200 µs on the cycle counter's rate, once.
///
/// @relation(DATA-7, scope=function)
pub(crate) fn prepare_for_budgets() {
    if platform::stated_rate().is_none()
        && EARLY_RATE.load(Ordering::Relaxed) == 0
        && matches!(source(), NONE | CYCLE_COUNTER)
    {
        let mut baseline = Baseline::begin();
        let rate = at_most!(MOST_TRIES, 0..MOST_TRIES).find_map(|_| {
            platform::unnoticed(|| platform::sleep(SHORTEST));
            baseline.measure()
        });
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
