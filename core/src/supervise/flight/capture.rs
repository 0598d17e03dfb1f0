//! One incident, and the longest of the spans around it.
//!
//! **States.** Unused; looking at the open ranges; looking back through the ring; waiting for its window to
//! close; and sent, in which it takes late spans for one more window.
//!
//! **Invariant.** Each finished span is offered once: from the ring if it came before the incident, and
//! otherwise as it comes. One that belongs and is not kept is counted in `left_out`.
//!
//! **Callers.** The flight recorder.
//!
//! @relation(DET-17, scope=file)

use super::outgoing::{Head, Item, KeptSpan, Outgoing};
use crate::limits::INCIDENT_SPANS;
use crate::model::{Alarm, Nanos, Rate, Sample, Ticks, alarm};
use crate::record::Recorder;
use heapless::binary_heap::{BinaryHeap, Min};

/// What keeping a span costs, in samples.
pub(super) const KEEPING_COST: usize = 4;
/// How far a trigger, a value or the end of a run looks back.
const BEFORE_TRIGGER: Nanos = Nanos(200_000_000);

pub(super) struct Capture {
    pub stage: Stage,
    number: u32,
    /// Spans that have been handed over.
    sent: u16,
    kind: u8,
    rule: u16,
    limit_ns: u64,
    observed_ns: u64,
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
        kind: 0,
        rule: 0,
        limit_ns: 0,
        observed_ns: 0,
        sample: Sample::EMPTY,
        from: Ticks(0),
        until: Ticks(0),
        is_complete: false,
        space: 0,
        left_out: 0,
        spans: BinaryHeap::new(),
    };

    pub fn clear(&mut self) {
        self.stage = Stage::Unused;
        self.spans.clear();
    }

    /// The worse incident is the one that passes its limit by the greater factor. An underrun or an early
    /// start is less bad than the others, since nothing ran in it that could explain anything. So is a value,
    /// which has no factor.
    pub fn is_outranked_by(&self, new: &Alarm) -> bool {
        let product = |a: u64, b: u64| u128::from(a).wrapping_mul(b.into());
        let (ours, its) =
            (product(self.observed_ns, new.limit_ns), product(new.observed_ns, self.limit_ns));
        match [self.kind, new.kind].map(|kind| kind == alarm::UNDERRUN || kind >= alarm::EARLY) {
            [false, false] => its > ours,
            [true, true] => its < ours,
            [ours_is_lesser, _] => ours_is_lesser,
        }
    }

    /// Whether this is the stall of that overrun, or the missing start that has now come late.
    pub fn is_ended_by(&self, new: &Alarm) -> bool {
        matches!(
            (self.kind, new.kind),
            (alarm::STALL, alarm::OVERRUN) | (alarm::MISSING, alarm::LATE)
        ) && (self.sample.tag.row(), self.sample.start) == (new.row, new.start)
    }

    /// The time kept is the incident's own, and a quarter of it more on each side.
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
        (self.kind, self.rule, self.limit_ns, self.observed_ns) =
            (alarm.kind, alarm.rule, alarm.limit_ns, alarm.observed_ns);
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

    /// Whether the span belongs to the incident. If there is no space, the shortest is left out.
    #[inline(always)]
    pub fn offer(&mut self, sample: &Sample, is_open: bool, rate: Rate) -> bool {
        let belongs = sample.start.0 <= self.until.0
            && sample.end().0 >= self.from.0
            && self.stage != Stage::Unused;
        if belongs {
            self.keep(sample, is_open, rate);
        }
        belongs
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
        let rank = if self.kind == alarm::END { self.rank(sample, is_open) } else { 0 };
        let span = KeptSpan { nanos: sample.nanos(rate), rank, is_open, sample: *sample };
        if self.spans.len() < self.space {
            // The space is never more than the capacity.
            let _ = self.spans.push(span);
            return;
        }
        self.left_out = self.left_out.saturating_add(1);
        if self.spans.peek().is_some_and(|least| span > *least) {
            self.spans.peek_mut().into_iter().for_each(|mut least| *least = span);
        }
    }

    /// Returns its cost, in samples.
    pub fn look_at_open(
        &mut self,
        recorder: &Recorder,
        from: usize,
        newest: u64,
        (rate, now): (Rate, Ticks),
    ) -> usize {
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
            );
        }
        2 * KEEPING_COST
    }

    /// Samples up to `lost_until` may be missing.
    pub fn looked_back_to(&mut self, lost_until: Ticks) {
        (self.stage, self.is_complete) =
            (Stage::Waiting, lost_until.0 == 0 || lost_until.0 < self.from.0);
    }

    /// Hands over what it holds, and gives its number and its spans so far. `numbered` counts the run's incidents.
    #[inline(never)]
    pub fn hand_over(&self, numbered: &mut u32, outgoing: &mut Outgoing) -> (u32, u16) {
        let is_new = self.stage == Stage::Waiting;
        let (number, sent) = match self.kind {
            _ if !is_new => (self.number, self.sent),
            alarm::END => (0, 0),
            _ => {
                *numbered = numbered.wrapping_add(1);
                (*numbered, 0)
            }
        };
        let spans = sent.saturating_add(self.spans.len() as u16);
        if is_new || !self.spans.is_empty() {
            let Self { kind, rule, limit_ns, left_out, is_complete, sample, .. } = *self;
            self.spans
                .iter()
                .for_each(|span| outgoing.push(Item::Span { incident: number, span: *span }));
            let head = Head { number, kind, rule, limit_ns, spans, left_out, is_complete };
            let span = KeptSpan { nanos: self.observed_ns, rank: 0, is_open: false, sample };
            outgoing.push(Item::Incident { head, span, is_new });
        }
        (number, spans)
    }

    /// A new incident then takes `late_capacity` more spans, for one window.
    #[inline(never)]
    pub fn close_window(&mut self, numbered: &mut u32, late_capacity: usize, out: &mut Outgoing) {
        let is_new = self.stage == Stage::Waiting;
        (self.number, self.sent) = self.hand_over(numbered, out);
        self.clear();
        if is_new {
            (self.stage, self.space) = (Stage::Sent, late_capacity);
        }
    }
}
