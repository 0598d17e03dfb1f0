//! One axis of time for all the runs of a page.

use crate::command::units::{MILLISECOND, SECOND};
use crate::decode::{Log, Run};

/// It is the wall clock if every run knows that and saw no step in it, and otherwise the time since each run began.
pub struct TimeLine<'a> {
    log: &'a Log,
    /// A whole second.
    origin_ns: Option<u64>,
}

impl<'a> TimeLine<'a> {
    pub fn new(log: &'a Log) -> Self {
        let runs = log.runs.values().filter(|run| run.frames > 0);
        let opened = |Run { calendar, .. }: &Run| {
            calendar.steady(calendar.opened_ns()).wall_ns.filter(|_| !calendar.has_stepped())
        };
        // `None` is the least.
        let first_ns = runs.map(opened).min().flatten();
        Self { log, origin_ns: first_ns.map(|nanos| nanos - nanos % SECOND) }
    }

    pub fn origin_ms(&self) -> Option<u64> {
        self.origin_ns.map(|nanos| nanos / MILLISECOND)
    }

    pub fn extent_ms(&self) -> [u64; 2] {
        let runs = self.log.runs.iter().filter(|(_, run)| run.frames > 0);
        let ends = runs.flat_map(|(&id, run)| {
            [run.calendar.opened_ns(), run.calendar.closed_ns()]
                .map(|nanos| self.place_ms(id, nanos).unwrap_or(0))
        });
        [ends.clone().min(), ends.max()].map(Option::unwrap_or_default)
    }

    /// Milliseconds from the origin. Nothing, for a time before it.
    pub fn place_ms(&self, run: u64, monotonic_ns: u64) -> Option<u64> {
        let run = &self.log.runs[&run];
        let nanos = match self.origin_ns {
            Some(origin_ns) => run.calendar.steady(monotonic_ns).wall_ns?.checked_sub(origin_ns),
            None => {
                let started_ns = run.description.get().map(|run| run.started_ns);
                monotonic_ns.checked_sub(started_ns.unwrap_or(run.calendar.opened_ns()))
            }
        };
        nanos.map(|nanos| nanos / MILLISECOND)
    }
}
