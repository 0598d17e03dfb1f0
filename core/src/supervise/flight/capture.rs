//! One incident, and the longest of the spans around it.
//!
//! **States.** Unused; looking at the open ranges; looking back through the ring; waiting for its window to
//! close; and sent, in which it takes late spans for one more window.
//!
//! **Invariant.** Each finished span is offered once: from the ring if it came before the incident, and
//! otherwise as it comes. One that belongs and is not kept is counted in `left_out`.
//!
//! **Callers.** The flight recorder.

use super::fault::Fault;
use super::outgoing::{Head, Item, KeptSpan, Outgoing, Subject};
use crate::bound::{at_most, within};
use crate::frame::records::Earlier;
use crate::limits::{INCIDENT_READINGS, INCIDENT_SPANS};
use crate::model::{Alarm, Moment, Nanos, Rate, Sample, Ticks, alarm};
use crate::record::Recorder;
use crate::supervise::share::Share;
use heapless::binary_heap::{BinaryHeap, Min};

/// What keeping a span costs, in samples.
const KEEPING_COST: usize = 4;
/// Those of the heap of spans.
const LEVELS: usize = INCIDENT_SPANS.ilog2() as usize + 1;
/// How far a trigger, a value or the end of a run looks back.
const BEFORE_TRIGGER: Nanos = Nanos(200_000_000);

pub(super) struct Capture {
    pub stage: Stage,
    pub number: u32,
    /// Spans that have been handed over.
    sent: u16,
    pub fault: Fault,
    pub earlier: Earlier,
    rule: u16,
    sample: Sample,
    /// A span is kept if it overlaps this time.
    from: Ticks,
    until: Ticks,
    is_complete: bool,
    space: usize,
    left_out: u32,
    spans: BinaryHeap<KeptSpan, Min, INCIDENT_SPANS>,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum Stage {
    Unused = 0,
    /// Looking at the open ranges from this place on. Samples after `newest` are offered as they come.
    Open {
        from: usize,
        newest: u64,
    },
    /// Looking at the ring's samples before this one.
    Ring {
        newest: u64,
    },
    Waiting,
    /// It takes the spans that come in one more window: GPU work, and ranges that were open.
    Sent,
}

impl Capture {
    pub const NEW: Self = Self {
        stage: Stage::Unused,
        sent: 0,
        number: 0,
        fault: Fault::NONE,
        earlier: Earlier { incident: 0, replaced: 0, ago_ns: 0, duration_ns: 0, outliers: 0 },
        rule: 0,
        sample: Sample::EMPTY,
        from: Ticks(0),
        until: Ticks(0),
        is_complete: false,
        space: 0,
        left_out: 0,
        spans: BinaryHeap::new(),
    };

    pub fn clear(&mut self) {
        (self.stage, self.fault.kind) = (Stage::Unused, 0);
        self.spans.clear();
    }

    pub fn subject(&self, now: &Moment) -> Option<Subject> {
        self.has_readings().then(|| Subject::new(&self.sample, self.earlier.ago_ns, now))
    }

    /// Whether it is about the time of a thread.
    fn has_readings(&self) -> bool {
        INCIDENT_READINGS != 0
            && self.stage != Stage::Unused
            && !self.sample.tag.is_in_nanos()
            && matches!(
                self.fault.kind,
                alarm::OVERRUN | alarm::STALL..=alarm::MISSING | alarm::OUTLIER
            )
    }

    /// The host compares how the thread spent its time with how it did in the instance before.
    #[inline(always)]
    pub fn note_earlier(&mut self, sample: &Sample, rate: Rate) {
        let own = &self.sample;
        if INCIDENT_READINGS != 0
            && (sample.tag.row(), sample.thread) == (own.tag.row(), own.thread)
            && sample.end().0 <= own.start.0
        {
            let ago_ns = rate.nanos(own.start.0.wrapping_sub(sample.start.0));
            if self.earlier.ago_ns == 0 || ago_ns < self.earlier.ago_ns {
                (self.earlier.ago_ns, self.earlier.duration_ns) = (ago_ns, sample.nanos(rate));
            }
        }
    }

    /// The time kept is the incident's own, and a quarter of it more on each side.
    ///
    /// @relation(DET-17, scope=function)
    #[inline(never)]
    pub fn begin(
        &mut self,
        alarm: &Alarm,
        sample: &Sample,
        (rate, now): (Rate, Ticks),
        newest: u64,
        space: usize,
    ) {
        self.clear();
        (self.fault, self.rule, self.earlier) =
            (Fault::new(alarm, sample), alarm.rule, Earlier::default());
        let (before, until) = match sample.duration_ticks / 4 {
            _ if matches!(
                alarm.kind,
                alarm::NEVER_RAN | alarm::TRIGGER | alarm::ABOVE..=alarm::END
            ) =>
            {
                (rate.ticks(BEFORE_TRIGGER), sample.start.0)
            }
            _ if sample.tag.is_in_nanos() => (rate.ticks(Nanos(alarm.observed_ns)), now.0),
            margin => (margin, sample.end().0.saturating_add(margin)),
        };
        (self.from, self.until) = (Ticks(sample.start.0.saturating_sub(before)), Ticks(until));
        (self.sample, self.space, self.left_out, self.is_complete) = (*sample, space, 0, false);
        self.stage = Stage::Open { from: 0, newest };
    }

    /// Keeps the span if it belongs to the incident. If there is no space, the shortest is left out.
    #[inline(always)]
    pub fn offer(&mut self, sample: &Sample, is_open: bool, rate: Rate, share: &mut Share) {
        if sample.start.0 <= self.until.0
            && sample.end().0 >= self.from.0
            && self.stage != Stage::Unused
        {
            share.spend::<KEEPING_COST>();
            self.keep(sample, is_open, rate);
        }
    }

    /// At the end of a run the last moments matter most. So a span ranks by its duration over its distance from
    /// the end, which never puts it before the range around it.
    fn rank(&self, sample: &Sample, is_open: bool) -> u32 {
        let least = self.until.0.wrapping_sub(self.from.0) / 4096;
        let distance = self.until.0.saturating_sub(sample.end().0).saturating_add(least);
        let weight = sample.duration_ticks.saturating_add(least).saturating_mul(1 << 16);
        let rank = weight.checked_div(distance).filter(|_| !is_open);
        rank.and_then(|rank| rank.try_into().ok()).unwrap_or(u32::MAX)
    }

    #[inline(never)]
    fn keep(&mut self, sample: &Sample, is_open: bool, rate: Rate) {
        let rank = if self.fault.kind == alarm::END { self.rank(sample, is_open) } else { 0 };
        let span = KeptSpan { nanos: sample.nanos(rate), rank, is_open, sample: *sample };
        if self.spans.len() < self.space {
            // The space is never more than the capacity.
            let _ = within!(LEVELS, self.spans.push(span));
            return;
        }
        self.left_out = self.left_out.saturating_add(1);
        if self.spans.peek().is_some_and(|least| span > *least) {
            within!(LEVELS, self.spans.peek_mut().map(|mut least| *least = span));
        }
    }

    ///
    /// @relation(DET-17, scope=function)
    pub fn look_at_open(
        &mut self,
        recorder: &Recorder,
        from: usize,
        newest: u64,
        (rate, now): (Rate, Ticks),
        share: &mut Share,
    ) {
        let next = recorder.next_open(from);
        self.stage = next.map_or(Stage::Ring { newest }, |(place, _)| Stage::Open {
            from: place.wrapping_add(1),
            newest,
        });
        if let Some(open) = next
            .and_then(|(_, open)| open)
            .filter(|open| !recorder.names.rules.leaves_out(open.tag.row()))
        {
            self.offer(
                &Sample { duration_ticks: now.since(open.start).unwrap_or(0), ..open },
                true,
                rate,
                share,
            );
        }
        share.spend::<{ 2 * KEEPING_COST }>();
    }

    /// Samples up to `lost_until` may be missing.
    pub fn looked_back_to(&mut self, lost_until: Ticks) {
        (self.stage, self.is_complete) =
            (Stage::Waiting, lost_until.0 == 0 || lost_until.0 < self.from.0);
    }

    /// Hands over what it holds, and gives its number and its spans so far. `numbered` counts the run's incidents.
    ///
    /// @relation(DET-17, scope=function)
    #[inline(never)]
    pub fn hand_over(&self, numbered: &mut u32, outgoing: &mut Outgoing) -> (u32, u16) {
        let is_new = self.stage == Stage::Waiting;
        let (number, sent) = match self.fault.kind {
            _ if !is_new => (self.number, self.sent),
            alarm::END => (0, 0),
            _ => {
                *numbered = numbered.wrapping_add(1);
                (*numbered, 0)
            }
        };
        let spans = sent.saturating_add(self.spans.len() as u16);
        let Self { fault: Fault { kind, limit_ns, observed_ns, .. }, earlier, sample, .. } = *self;
        if self.has_readings() {
            // The reading after its end may come too late for its own window.
            let end = Sample { start: sample.end(), duration_ticks: 0, ..sample };
            let (sample, ago_ns) = if is_new { (sample, earlier.ago_ns) } else { (end, 0) };
            outgoing.push(Item::Readings { incident: number, sample, ago_ns });
        }
        let has_earlier = self.has_readings() && earlier.ago_ns != 0;
        if is_new && (has_earlier || earlier.replaced != 0 || earlier.outliers != 0) {
            outgoing.push(Item::Earlier(Earlier { incident: number, ..earlier }));
        }
        if is_new || !self.spans.is_empty() {
            let Self { rule, left_out, is_complete, .. } = *self;
            at_most!(INCIDENT_SPANS, &self.spans)
                .for_each(|span| outgoing.push(Item::Span { incident: number, span: *span }));
            let head = Head { number, kind, rule, limit_ns, spans, left_out, is_complete };
            let span = KeptSpan { nanos: observed_ns, rank: 0, is_open: false, sample };
            outgoing.push(Item::Incident { head, span, is_new });
        }
        (number, spans)
    }

    /// A new incident then takes `late_capacity` more spans, for one window.
    #[inline(never)]
    pub fn close_window(&mut self, numbered: &mut u32, late_capacity: usize, out: &mut Outgoing) {
        let is_new = self.stage == Stage::Waiting;
        (self.number, self.sent) = self.hand_over(numbered, out);
        self.spans.clear();
        (self.stage, self.space) = (Stage::Sent, late_capacity);
        if !is_new {
            self.clear();
        }
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/capture.rs"]
mod tests;
