//! What supervision knows of the poll that it runs in, and where its alarms go.

use super::flight::FlightRecorder;
use super::order::Edge;
use super::share::Share;
use crate::model::{
    Alarm, Miss, Moment, Nanos, RangeId, Rate, Rule, Sample, Ticks, alarm, row_kind,
};
use crate::record::Recorder;

/// Is told of each alarm.
pub(crate) trait Listener: FnMut(&Alarm) {}
impl<T: FnMut(&Alarm)> Listener for T {}

pub(crate) struct Context<'a, L> {
    pub recorder: &'a Recorder,
    pub moment: &'a Moment,
    /// These two are of its clock.
    pub rate: Rate,
    pub now: Ticks,
    pub flight: &'a mut FlightRecorder,
    pub listener: &'a mut L,
}

impl<'a, L: Listener> Context<'a, L> {
    /// The rule that a sample's end or start is held against.
    #[inline(never)]
    pub(super) fn rule_of(&self, sample: &Sample, edge: Edge) -> Option<&'a Rule> {
        let rules = &self.recorder.names.rules;
        let is_of_value = sample.tag.is_instant() && matches!(edge, Edge::End(_));
        rules.get(rules.of_row(sample.tag.row()).of_misses(is_of_value))
    }

    /// Says whether the flight recorder has given its new incidents all that came before them.
    pub fn look_back(&mut self, share: &mut Share) -> bool {
        self.flight.look_back(self.recorder, (self.rate, self.now), share)
    }

    /// The sample spans the time that was observed.
    #[inline(never)]
    pub fn raise(&mut self, kind: u8, limit: (u16, u64), sample: &Sample, count: u64) {
        self.announce(&self.alarm(kind, limit, sample, count), sample);
    }

    /// The time that was observed runs from the timestamp to the instance's end.
    ///
    /// @relation(DET-27, scope=function)
    pub(super) fn raise_stale(&mut self, rule: &Rule, instance: &Sample, observed_ns: u64) {
        let duration_ticks = self.rate.ticks(Nanos(observed_ns)).min(instance.end().0);
        let start = Ticks(instance.end().0.wrapping_sub(duration_ticks));
        let sample = Sample { start, duration_ticks, ..*instance };
        let alarm = self.alarm(alarm::STALE, (rule.id, rule.budget.age.max_ns), &sample, 1);
        self.announce(&Alarm { observed_ns, ..alarm }, &sample);
    }

    #[inline(never)]
    fn announce(&mut self, alarm: &Alarm, sample: &Sample) {
        (self.listener)(alarm);
        self.flight.consider((alarm, 0), sample, self.rate, self.now, &self.recorder.health);
    }

    /// Tells the listener alone, of something that has no place in time for the flight recorder.
    pub(super) fn tell(&mut self, kind: u8, limit: (u16, u64), sample: &Sample, count: u64) {
        let alarm = self.alarm(kind, limit, sample, count);
        (self.listener)(&alarm);
    }

    /// A start/end range that is no scope is around nothing, and so counts as on no thread.
    ///
    /// @relation(DET-28, scope=function)
    pub fn keep_outlier(&mut self, sample: &Sample, (usual_ns, habit): (u64, u8)) {
        let row = self.recorder.names.row(sample.tag.row());
        let is_nested = sample.tag.parent() != RangeId::NONE
            || row.is_some_and(|it| it.0.kind() == row_kind::PUSH_POP);
        let alarm = self.alarm(alarm::OUTLIER, (0, usual_ns), sample, 1);
        let alarm = Alarm { thread: if is_nested { alarm.thread } else { 0 }, ..alarm };
        self.flight.consider((&alarm, habit), sample, self.rate, self.now, &self.recorder.health);
    }

    /// Tells the flight recorder alone, of something that the listener has heard of.
    pub(super) fn keep(&mut self, kind: u8, limit: (u16, u64), sample: &Sample) {
        let alarm = self.alarm(kind, limit, sample, 1);
        self.flight.consider((&alarm, 0), sample, self.rate, self.now, &self.recorder.health);
    }

    /// @relation(DET-7, scope=function)
    #[inline(never)]
    fn alarm(&self, kind: u8, (rule, limit_ns): (u16, u64), sample: &Sample, count: u64) -> Alarm {
        let observed_ns = sample.nanos(self.rate);
        let (row, start, thread) = (sample.tag.row(), sample.start, sample.thread);
        let value = sample.value();
        Alarm { kind, row, rule, count, observed_ns, limit_ns, start, thread, value }
    }

    /// The sample is the worst of `count`.
    ///
    /// @relation(DET-1, DET-24, scope=function)
    pub(super) fn raise_miss(&mut self, rule: &Rule, miss: Miss, sample: &Sample, count: u64) {
        let (kind, limit) = match (miss, sample.tag.is_instant()) {
            (Miss::Over, false) => (alarm::OVERRUN, rule.budget.max_ns),
            (Miss::Under, false) => (alarm::UNDERRUN, rule.budget.min_ns),
            (Miss::Over, true) => (alarm::ABOVE, 0),
            (Miss::Under, true) => (alarm::BELOW, 0),
        };
        self.raise(kind, (rule.id, limit), sample, count);
    }
}
