//! What supervision knows of the poll that it runs in, and where its alarms go.
//!
//! @relation(DET-7, scope=file)

use super::flight::FlightRecorder;
use crate::model::{Alarm, Budget, Rate, Rule, Sample, Ticks, alarm};
use crate::record::Recorder;

pub(crate) struct Context<'a> {
    pub recorder: &'a Recorder,
    pub rate: Rate,
    pub now: Ticks,
    pub flight: &'a mut FlightRecorder,
    pub listener: &'a mut dyn FnMut(&Alarm),
}

impl Context<'_> {
    /// Says whether the flight recorder has given its new incidents all that came before them.
    pub fn look_back(&mut self, budget: &mut usize) -> bool {
        self.flight.look_back(self.recorder, (self.rate, self.now), budget)
    }

    /// The sample spans the time that was observed.
    pub fn raise(&mut self, kind: u8, limit: (u16, u64), sample: &Sample, count: u64) {
        let alarm = self.tell(kind, limit, sample, count);
        self.flight.consider(&alarm, sample, self.rate, self.now, &self.recorder.health);
    }

    /// Tells the listener alone, of something that has no place in time for the flight recorder.
    #[inline(never)]
    pub(super) fn tell(
        &mut self,
        kind: u8,
        (rule, limit_ns): (u16, u64),
        sample: &Sample,
        count: u64,
    ) -> Alarm {
        let observed_ns = sample.tag.rate(self.rate).nanos(sample.duration_ticks);
        let (row, start, thread) = (sample.tag.row(), sample.start, sample.thread);
        let alarm = Alarm { kind, row, rule, count, observed_ns, limit_ns, start, thread };
        (self.listener)(&alarm);
        alarm
    }

    #[inline(never)]
    pub(super) fn raise_miss(&mut self, rule: &Rule, sample: &Sample) {
        let Budget { max_ns, min_ns, .. } = rule.budget;
        let is_underrun =
            rule.budget.is_underrun(sample.tag.rate(self.rate).nanos(sample.duration_ticks));
        let (kind, limit) =
            if is_underrun { (alarm::UNDERRUN, min_ns) } else { (alarm::OVERRUN, max_ns) };
        self.raise(kind, (rule.id, limit), sample, 1);
    }
}
