//! The flight recorder: a ring of the latest samples of all threads, and what is kept of it.
//!
//! A window keeps three incidents at most: the worst fault or outlier that is over, the first fault that is not, and the
//! first trigger. A stall is noticed just past its limit, so by its size a hang would lose to any overrun.
//! One more has the end of a run: that by a signal, or the one that a preview allows for.

mod capture;
mod fault;
mod outgoing;

pub use outgoing::Subject;
pub(crate) use outgoing::{Head, Item, KeptSpan, Outgoing};

use crate::bound::at_most;
use crate::limits::{FLIGHT_RING, HAS_FLIGHT_RECORDER, INCIDENT_SPANS, capped, rolled};
use crate::model::{
    Alarm, Counters, Health, Moment, Nanos, RangeId, Rate, Sample, Ticks, Value, alarm,
};
use crate::record::Recorder;
use crate::supervise::share::Share;
use capture::{Capture, Stage};
use fault::Fault;
use outgoing::{CAPTURES, ENDINGS};

/// A window of a second or more may send `INCIDENT_SPANS`, and a shorter one its share, but this many.
const FEWEST_SPANS: usize = capped(INCIDENT_SPANS, 32);
/// The ring's entries that a unit of a poll's budget pays for looking at.
const LOOKS_PER_UNIT: usize = 4;

// A window's captures.
const OVER: usize = 0;
const ONGOING: usize = 1;
const TRIGGERED: usize = 2;
/// After those of both windows.
const ENDING: usize = 2 * CAPTURES;

const ALL: usize = ENDING + ENDINGS;

/// A new one is all zeros.
pub(crate) struct FlightRecorder {
    ring: [Sample; FLIGHT_RING],
    /// Samples that have ever been put into the ring.
    written: u64,
    /// Samples up to this time may be missing from the ring, because they were tallied.
    tallied_until: Ticks,
    /// This window's incidents, and the last window's, which still take late spans.
    captures: [Capture; ALL],
    is_capturing: bool,
    /// Where this window's half of `captures` begins.
    half: usize,
    spans: usize,
    incidents_sent: u32,
    /// Those of this window that another fault has kept out.
    outliers: u32,
    /// The last fault that was over and the last that was not, which a window has sent, with their numbers.
    sent: [(u32, Fault); if HAS_FLIGHT_RECORDER { 2 } else { 0 }],
}

impl FlightRecorder {
    pub const NEW: Self = Self {
        ring: [Sample::EMPTY; _],
        written: 0,
        tallied_until: Ticks(0),
        captures: [const { Capture::NEW }; _],
        is_capturing: false,
        half: 0,
        spans: 0,
        incidents_sent: 0,
        outliers: 0,
        sent: [(0, Fault::NONE); _],
    };

    pub fn clear(&mut self) {
        at_most!(ALL, &mut self.captures).for_each(Capture::clear);
        (self.written, self.tallied_until, self.is_capturing, self.incidents_sent) =
            (0, Ticks(0), false, 0);
        (self.sent, self.outliers) = ([(0, Fault::NONE); _], 0);
    }

    pub fn set_window(&mut self, length: Nanos) {
        let share =
            length.min(Nanos::SECOND).0.wrapping_mul(INCIDENT_SPANS as u64) / Nanos::SECOND.0;
        self.spans = (share as usize).max(FEWEST_SPANS);
    }

    #[inline(always)]
    pub fn remember(&mut self, sample: Sample) {
        if let Some(place) = self.ring.get_mut(place_in_ring(self.written)) {
            *place = sample;
        }
        self.written = self.written.wrapping_add(1);
    }

    /// How many it has been given.
    pub fn samples(&self) -> u64 {
        self.written
    }

    /// Whether an incident may want the samples that come now.
    #[inline(always)]
    pub fn is_capturing(&self) -> bool {
        HAS_FLIGHT_RECORDER && self.is_capturing
    }

    pub fn offer(&mut self, sample: &Sample, rate: Rate, share: &mut Share) {
        share.spend::<2>();
        for capture in at_most!(ALL, self.captures.iter_mut().take(rolled(ALL))) {
            capture.offer(sample, false, rate, share);
        }
    }

    pub fn note_tally(&mut self, now: Ticks) {
        self.tallied_until = now;
    }

    /// Keeps the incident if its window has no better claim on the place. Any other is counted.
    ///
    /// @relation(DET-17, DET-28, scope=function)
    #[inline(never)]
    pub fn consider(
        &mut self,
        (alarm, habit): (&Alarm, u8),
        sample: &Sample,
        rate: Rate,
        now: Ticks,
        health: &Counters,
    ) {
        let class = match alarm.kind {
            alarm::TRIGGER => TRIGGERED,
            alarm::STALL | alarm::MISSING => ONGOING,
            _ => OVER,
        };
        let mut fault = Fault::new(alarm, sample);
        fault.habit = habit;
        let is_alarm = alarm.kind != alarm::OUTLIER;
        let not_kept =
            |count: u64| health.add(Health::IncidentsNotKept, if is_alarm { count } else { 0 });
        let Some(own) = self.captures.get_mut(self.half..).and_then(|it| it.get_mut(..TRIGGERED))
        else {
            return not_kept(alarm.count);
        };
        let sent = || at_most!(2, &self.sent);
        if at_most!(TRIGGERED, &*own).any(|it| it.fault.covers(&fault))
            || sent().any(|it| it.1.covers(&fault))
        {
            return not_kept(alarm.count);
        }
        // One late cycle is one incident, also if a window has closed in it.
        let mut replaced = sent().find(|it| fault.covers(&it.1)).map_or(0, |it| it.0);
        for capture in at_most!(TRIGGERED, own) {
            if fault.covers(&capture.fault) {
                replaced = replaced.max(capture.earlier.replaced);
                fault.habit = fault.habit.min(capture.fault.habit);
                capture.clear();
            }
        }
        let Some(capture) = self.captures.get_mut(self.half.wrapping_add(class)) else { return };
        let was_alarm = !matches!(capture.fault.kind, 0 | alarm::OUTLIER);
        not_kept(alarm.count.saturating_sub((!was_alarm).into()));
        let has_rival = capture.stage != Stage::Unused;
        // An outlier loses to any alarm.
        if has_rival && !(is_alarm && was_alarm) {
            self.outliers = self.outliers.saturating_add(1);
        }
        if !has_rival || (class == OVER && fault.outranks(&capture.fault)) {
            capture.begin(alarm, sample, (rate, now), self.written, self.spans);
            (capture.earlier.replaced, capture.fault.habit) = (replaced, fault.habit);
            self.is_capturing = true;
        }
        if class == OVER {
            capture.earlier.outliers = self.outliers;
        }
    }

    /// Of the open window's faults.
    pub fn subjects(&self, now: &Moment) -> [Option<Subject>; 2] {
        [OVER, ONGOING].map(|class| self.captures.get(self.half.wrapping_add(class))?.subject(now))
    }

    /// Begins the incident of the run's end, which `thread` has met.
    ///
    /// @relation(DATA-32, scope=function)
    #[inline(never)]
    pub fn end(&mut self, thread: u32, rate: Rate, now: Ticks) {
        let Some(capture) = self.captures.get_mut(ENDING) else { return };
        let (kind, row, value) = (alarm::END, RangeId::NONE, Value::None);
        let (rule, count, observed_ns, limit_ns, start) = (0, 1, 0, 0, now);
        let alarm = Alarm { kind, row, rule, count, observed_ns, limit_ns, start, thread, value };
        let sample = Sample { thread, ..Sample::instant(row, now) };
        capture.begin(&alarm, &sample, (rate, now), self.written, INCIDENT_SPANS);
        self.is_capturing = true;
    }

    /// Hands over what `close_window` would, and with a `timeline` what a run that ended now would leave.
    pub fn preview(
        &mut self,
        recorder: &Recorder,
        timeline: Option<(Rate, Ticks)>,
        outgoing: &mut Outgoing,
    ) {
        let (was_capturing, mut numbered) = (self.is_capturing, self.incidents_sent);
        if let Some((rate, now)) = timeline {
            self.end(0, rate, now);
            self.look_back(recorder, (rate, now), &mut Share::of_preview());
        }
        self.captures.iter().for_each(|capture| _ = capture.hand_over(&mut numbered, outgoing));
        self.captures.iter_mut().skip(ENDING).for_each(Capture::clear);
        self.is_capturing = was_capturing;
    }

    /// Gives new incidents the open ranges and those in the ring. Says whether that is done.
    ///
    /// @relation(TIME-5, DET-17, scope=function)
    pub fn look_back(
        &mut self,
        recorder: &Recorder,
        (rate, now): (Rate, Ticks),
        share: &mut Share,
    ) -> bool {
        let oldest = self.written.saturating_sub(FLIGHT_RING as u64);
        let entry = |number: u64| self.ring.get(place_in_ring(number));
        for capture in at_most!(ALL, self.captures.iter_mut().take(rolled(ALL))) {
            loop {
                match capture.stage {
                    Stage::Open { .. } | Stage::Ring { .. } if share.left == 0 => return false,
                    Stage::Open { from, newest } => {
                        capture.look_at_open(recorder, from, newest, (rate, now), share)
                    }
                    Stage::Ring { newest } if newest <= oldest => {
                        let overwritten = entry(oldest)
                            .filter(|_| oldest != 0)
                            .map_or(0, |sample| sample.end().0);
                        capture.looked_back_to(Ticks(overwritten.max(self.tallied_until.0)));
                        share.spend::<1>();
                    }
                    Stage::Ring { newest } => {
                        let until = newest.saturating_sub(LOOKS_PER_UNIT as u64).max(oldest);
                        capture.stage = Stage::Ring { newest: until };
                        for sample in at_most!(LOOKS_PER_UNIT, until..newest).filter_map(entry) {
                            capture.note_earlier(sample, rate);
                            capture.offer(sample, false, rate, share);
                        }
                        share.spend::<1>();
                    }
                    _ => break,
                }
            }
        }
        true
    }

    /// It is called between turns, when no incident is looking back.
    pub fn close_window(&mut self, outgoing: &mut Outgoing) {
        for capture in at_most!(ALL, &mut self.captures) {
            capture.close_window(&mut self.incidents_sent, self.spans / 4, outgoing);
        }
        for (sent, capture) in at_most!(
            2,
            self.sent.iter_mut().zip(self.captures.get(self.half..).unwrap_or_default())
        ) {
            if capture.stage == Stage::Sent {
                *sent = (capture.number, capture.fault);
            }
        }
        self.is_capturing =
            at_most!(ALL, &self.captures).any(|capture| capture.stage != Stage::Unused);
        (self.half, self.outliers) = (self.half ^ CAPTURES, 0);
    }
}

#[inline(always)]
fn place_in_ring(number: u64) -> usize {
    number.checked_rem(FLIGHT_RING as u64).unwrap_or(0) as usize
}
