//! The collector's reading of the time: the clock that times ranges, its rate, and the others beside it.

use super::baseline::Baseline;
use super::check::Bracketed;
use super::source::{now, rate_of, source};
use crate::foreign::callbacks::ReadClock;
use crate::platform;
use rangekeeper_core::limits::IS_MICROCONTROLLER;
use rangekeeper_core::model::clock::{APPLICATION, CYCLE_COUNTER};
use rangekeeper_core::model::{Moment, Nanos, Rate, Reading};

/// What windows are measured on.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeLine {
    System,
    /// The application's clock, if it has given one.
    Application,
}

/// Finds the cycle counter's rate as the program runs, so that nobody waits for it.
pub(crate) struct Calibration {
    /// A microcontroller's port states its rate.
    baseline: [Baseline; !IS_MICROCONTROLLER as usize],
    time_base: TimeBase,
    /// The last poll's reading, and the bits of its rate or 0.
    last: (Bracketed, u64),
}

/// What a window's monotonic time is paired with.
#[derive(Clone, Copy)]
#[repr(u8)]
enum TimeBase {
    Wall = 0,
    Application(ReadClock),
    /// The application's, which is no longer read. It was this far ahead of the monotonic clock.
    RunningOn(u64),
}

impl Calibration {
    pub const NEW: Self = Self {
        baseline: [Baseline::NONE; _],
        time_base: TimeBase::Wall,
        last: (Bracketed::NONE, 0),
    };

    /// @relation(DATA-7, scope=function)
    pub fn begin(&mut self) {
        *self = Self { baseline: [Baseline::begin(); _], time_base: self.time_base, ..Self::NEW };
    }

    /// @relation(DATA-11, scope=function)
    pub fn use_time_base(&mut self, read: Option<ReadClock>) {
        self.time_base = read.map_or(TimeBase::Wall, TimeBase::Application);
    }

    pub fn let_time_base_run_on(&mut self) {
        if let TimeBase::Application(_) = self.time_base {
            self.time_base =
                TimeBase::RunningOn(self.wall().0.wrapping_sub(platform::monotonic().0));
        }
    }

    fn wall(&self) -> Nanos {
        match self.time_base {
            TimeBase::Wall => platform::wall(),
            TimeBase::Application(clock) => Nanos(clock.read()),
            TimeBase::RunningOn(ahead) => Nanos(platform::monotonic().0.wrapping_add(ahead)),
        }
    }

    /// @relation(DATA-7, DATA-11, scope=function)
    pub fn moment(&mut self, time_line: TimeLine) -> Moment {
        let source = source();
        let rate = rate_of(source, || self.measure());
        let clock = rate.and_then(|rate| self.read(source, rate));
        let monotonic =
            match clock.filter(|_| source == APPLICATION && time_line == TimeLine::Application) {
                Some(Reading { ticks, rate, .. }) => Nanos(rate.nanos(ticks.0)),
                None => platform::monotonic(),
            };
        let (wall, has_time_base) = (self.wall(), !matches!(self.time_base, TimeBase::Wall));
        let realtime = if has_time_base { platform::wall() } else { wall };
        Moment { monotonic, wall, has_time_base, realtime, clock }
    }

    /// `None` if a step has spoiled the rate, which is then measured anew.
    ///
    /// @relation(DET-23, scope=function)
    fn read(&mut self, source: u8, rate: Rate) -> Option<Reading> {
        if IS_MICROCONTROLLER && source != APPLICATION {
            // Its one counter is the system's clock too.
            return Some(Reading { source, ticks: now(), rate });
        }
        let reading =
            Bracketed { before: platform::monotonic(), ticks: now(), after: platform::monotonic() };
        let (last, last_rate) = core::mem::replace(&mut self.last, (reading, rate.to_bits()));
        if source == APPLICATION {
            reading.check_application(&last);
        } else if source == CYCLE_COUNTER
            && last_rate != 0
            && reading.check_counter(&last, Rate::from_bits(last_rate))
            && last_rate != rate.to_bits()
        {
            self.begin();
            return None;
        }
        Some(Reading { source, ticks: reading.ticks, rate })
    }

    /// @relation(DATA-7, scope=function)
    fn measure(&mut self) -> Option<Rate> {
        let rate = self.baseline.first_mut()?.measure();
        // The last reading goes with the rate, or one jump would count twice.
        self.last.1 = rate.map_or(0, |_| self.last.1);
        rate
    }
}
