//! Counters for everything that a limit or bad input costs.

use crate::bound::{at_most, up_to};
use crate::sync::{Apart, AtomicU64};
use core::sync::atomic::Ordering;

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident = $number:literal,)*) => {
        /// A health counter. Its number is in the log, so numbers are never changed or reused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[cfg_attr(all(feature = "defmt", target_os = "none"), derive(defmt::Format))]
        #[repr(u16)]
        pub enum Health {
            $($(#[$doc])* $name = $number,)*
        }

        impl Health {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

counters! {
    /// A call was not recorded, because every lane was taken.
    CallsWithoutLane = 1,
    /// A call was not recorded, because it interrupted another on its thread.
    ReentrantCalls = 2,
    /// A pop found no open range in its domain.
    UnmatchedPops = 3,
    /// An end named no open range.
    UnmatchedEnds = 4,
    /// A full stack gave up an old push/pop range.
    PushesEvicted = 5,
    /// A full table gave up an old start/end range.
    StartsEvicted = 6,
    /// A thread exited with this range open.
    RangesAbandoned = 7,
    /// The run ended with this range open.
    OpenAtEnd = 8,
    /// A name got no row. A range went to the overflow row; a mark or counter was dropped.
    RangeTableFull = 9,
    /// A domain got no entry, and shares the overflow domain.
    DomainTableFull = 10,
    /// A category stayed unnamed.
    CategoryTableFull = 11,
    /// A string got no entry, and its ranges go to the overflow row.
    StringTableFull = 12,
    /// A name was cut.
    NamesCut = 13,
    /// A name came again after its number had been taken for an id, for lack of space.
    NamesFolded = 14,
    /// A call had a null pointer, an unknown message type or an unknown handle.
    BadArguments = 15,
    /// A range ended before it began, and was given a duration of zero.
    ClockBackwards = 16,
    /// A sample found its queue full, and is missing from the percentiles alone.
    SamplesTallied = 17,
    /// A frame found the frame queue full.
    FramesDropped = 18,
    /// A thread stayed unnamed.
    ThreadNamesLost = 19,
    /// A value was left out: not finite, of an unknown counter or layout, or past a batch's limit.
    ValuesSkipped = 20,
    /// An event came with a timestamp of its own, which is not served.
    DeferredEvents = 21,
    /// A payload schema or a counter got no entry.
    SchemaTableFull = 22,
    /// The run ended while a thread was stopped inside a tally, whose samples are missing.
    TalliesUnread = 23,
    /// A launch was not timed, because every event pair of its context was in use.
    GpuPoolEmpty = 24,
    /// A launch went into a graph that was being captured, and was left alone.
    GpuLaunchesCaptured = 25,
    /// A driver error switched GPU timing off for a context.
    GpuDriverErrors = 26,
    /// A launch was not timed, because its context had no working pool.
    GpuLaunchesWithoutPool = 27,
    /// A launch was under way when its context failed or was destroyed, or the process exited.
    GpuTimesLost = 28,
    /// The handle of a kernel or graph got no entry, so its name may be unknown at its launch.
    GpuHandleTableFull = 29,
    /// A configuration or a budget was refused.
    ConfigurationsRefused = 30,
    /// A call's name has a budget but got no row, so it was not supervised.
    BudgetsWithoutRow = 31,
    /// An alarm or trigger has no incident in the log, because another was kept or the sink was slow.
    IncidentsNotKept = 32,
    /// Recording was switched off.
    SwitchedOff = 33,
    /// Memory for a lane, a name or a sample could not be had.
    OutOfMemory = 34,
    /// The clock that times ranges was seen to jump, as it does when the system suspends.
    ClockSteps = 35,
}

impl Health {
    /// The greatest number in use.
    pub const LAST: u16 = Self::ALL.len() as u16;
}

/// The values of all counters. Any thread may count.
pub struct Counters(Apart<[AtomicU64; Health::LAST as usize + 1]>);

impl Counters {
    pub(crate) const fn new() -> Self {
        Self(Apart([const { AtomicU64::new(0) }; _]))
    }

    #[inline(always)]
    pub fn count(&self, counter: Health) {
        core::hint::cold_path();
        self.add(counter, 1);
    }

    /// Adding nothing leaves the shared cache line alone.
    ///
    /// @relation(DATA-13, scope=function)
    #[inline(always)]
    pub fn add(&self, counter: Health, amount: u64) {
        if let Some(value) = self.0.0.get(counter as usize).filter(|_| amount != 0) {
            value.fetch_add(amount, Ordering::Relaxed);
        }
    }

    pub fn get(&self, counter: Health) -> u64 {
        self.0.0.get(counter as usize).map_or(0, |value| value.load(Ordering::Relaxed))
    }

    /// Each counter's number and value.
    pub(crate) fn non_zero(&self) -> impl Iterator<Item = (u16, u64)> {
        let values = at_most!((Health::LAST as usize).saturating_add(1), &self.0.0)
            .map(|value| value.load(Ordering::Relaxed));
        (0..=Health::LAST).zip(values).filter(|(_, value)| *value != 0)
    }

    pub(crate) fn clear(&self) {
        for value in
            up_to!((Health::LAST as usize).saturating_add(1)).filter_map(|it| self.0.0.get(it))
        {
            value.store(0, Ordering::Relaxed);
        }
    }
}
