//! Alarms, and where they go.
//!
//! @relation(DET-7, scope=file)

use crate::collect::flight::Flight;
use crate::frame::records::{Budget, Rule, alarm};
use crate::memory::Kept;
use crate::names::{DomainId, Names, RangeId};
use crate::record::Recorder;
use crate::record::sample::Sample;
use crate::time::{Rate, Ticks};

/// Something that supervision found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alarm {
    /// One of [`alarm`].
    pub kind: u8,
    pub row: RangeId,
    pub rule: u16,
    /// More than 1 for the misses in a tally. The fields below are then about the worst.
    pub count: u64,
    /// A duration, an age, or the time since the last start.
    pub observed_ns: u64,
    pub limit_ns: u64,
    /// When that time began.
    pub start: Ticks,
    pub thread: u32,
}

impl Alarm {
    /// The domain's name and the row's, or the rule's if there is no row.
    pub fn names<'a>(&self, names: &'a Names) -> [Option<&'a Kept>; 2] {
        if let Some((key, name)) = names.row(self.row) {
            return [names.domain(key.domain()), Some(name)];
        }
        let rule = names.rules.get(self.rule.into());
        let domain = rule.and_then(|rule| names.domain(DomainId::from_handle(rule.domain.into())?));
        [domain, rule.and_then(|rule| names.string(rule.name.into()))]
    }
}

/// What one poll knows.
pub(in crate::collect) struct Scene<'a> {
    pub recorder: &'a Recorder,
    pub rate: Rate,
    pub now: Ticks,
    pub flight: &'a mut Flight,
    pub listener: &'a mut dyn FnMut(&Alarm),
}

impl Scene<'_> {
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
