//! Keeps the log close behind the run: the collector thread hands the writer previews of the open window.
//!
//! A log that has a tail gets a whole one whenever something has changed. Any other would grow by each, and so
//! gets a brief one at the beginning and after each alarm.

use super::writer::{self, PREVIEW};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use rangekeeper_core::collect::{Collector, Extent};
use rangekeeper_core::model::{Moment, Nanos, Ticks};
use rangekeeper_ffi::process::frames;
use rangekeeper_ffi::state::RECORDER;
use rangekeeper_ffi::{platform, run};

/// Every third poll. With the wait for a poll and the writing, the log is 50 ms behind at most.
const SPACING: Nanos = Nanos(25_000_000);
/// A recording thread cannot wake us, so an idle collector looks this often.
const GLANCE: Nanos = Nanos(47_000_000);
/// So long after the last change, the ages of open ranges are still renewed. Then the process counts as idle.
const AGEING: Nanos = Nanos::SECOND;

static HELD_UNTIL_NS: AtomicU64 = AtomicU64::new(0);

/// A preview after a provisional end would say that the run has gone on.
pub fn hold_back(time: Nanos) {
    HELD_UNTIL_NS.store(platform::monotonic().0.saturating_add(time.0), Relaxed);
}

/// Queues a preview that comes before all others.
pub fn announce_run() {
    run::with_collector(|collector, now, _| {
        let (from, queue) = ((&RECORDER, frames()), &mut |frame: &_| _ = frames().push(frame));
        collector.preview((0, Extent::Brief), (&now(), None), from, queue)
    });
}

pub struct Previews {
    number: u64,
    // Of the last one.
    taken: Nanos,
    extent: Option<Extent>,
    alarms: u32,
    fingerprint: Option<u64>,
    /// When one last found a change, by the system's clock and by that of the ranges.
    changed: (Nanos, Option<Ticks>),
}

impl Previews {
    pub const NEW: Self = Self {
        number: 0,
        taken: Nanos(0),
        extent: None,
        alarms: 0,
        fingerprint: None,
        changed: (Nanos(0), None),
    };

    /// A long sleep ends early if the tail falls behind.
    pub fn sleep(&self, mut left: Nanos) {
        let is_behind = |collector: &mut Collector, _: &mut dyn FnMut() -> Moment, _| {
            collector.fingerprint(&RECORDER).is_none_or(|now| Some(now) != self.fingerprint)
        };
        while left > GLANCE && writer::extent() == Some(Extent::Whole) {
            platform::sleep(GLANCE);
            left = left.saturating_sub(GLANCE);
            if self.is_ageing() || run::with_collector(is_behind) == Some(true) {
                return;
            }
        }
        platform::sleep(left);
    }

    fn is_ageing(&self) -> bool {
        self.taken.saturating_sub(self.changed.0) < AGEING && RECORDER.has_open()
    }

    /// After a poll.
    pub fn take_if_due(&mut self) {
        let Some(extent) = writer::extent() else { return };
        let now = platform::monotonic();
        if now.saturating_sub(self.taken) >= SPACING && now.0 >= HELD_UNTIL_NS.load(Relaxed) {
            run::with_collector(|collector, now, alarms| self.take(extent, collector, now, alarms));
        }
    }

    fn take(
        &mut self,
        extent: Extent,
        collector: &mut Collector,
        now: &mut dyn FnMut() -> Moment,
        alarms: u32,
    ) {
        if writer::take_new_beginning() {
            // The new log lacks the names that a preview rests on, so it gets a window at once.
            collector.repeat_all();
            collector.flush();
            self.extent = None;
        }
        let fingerprint = collector.fingerprint(&RECORDER);
        let has_changed = fingerprint.is_none() || fingerprint != self.fingerprint;
        let is_due = self.extent != Some(extent)
            || self.alarms != alarms
            || (extent == Extent::Whole && (has_changed || self.is_ageing()));
        if !is_due {
            return;
        }
        let (number, now, from) = (self.number.wrapping_add(1), now(), (&RECORDER, frames()));
        let ticks = now.clock.map(|clock| clock.ticks);
        let changed = if has_changed { (now.monotonic, ticks) } else { self.changed };
        let mut preview = |take: &mut dyn FnMut(&_)| {
            collector.preview((number, extent), (&now, changed.1), from, take)
        };
        let is_taken = match extent {
            Extent::Whole => PREVIEW.try_with(|all| {
                all.clear();
                // Without memory it lacks frames, and the one before it counts.
                preview(&mut |frame| _ = all.push(frame))
            }),
            // It never costs a window its space.
            Extent::Brief => {
                frames().is_empty().then(|| preview(&mut |frame| _ = frames().push(frame)))
            }
        };
        if is_taken == Some(true) {
            *self = Self {
                number,
                taken: now.monotonic,
                extent: Some(extent),
                alarms,
                fingerprint,
                changed,
            };
            writer::wake();
        }
    }
}
