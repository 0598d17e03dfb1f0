//! The collector: one deterministic state machine that owns all statistics. It is told the time, does
//! bounded work in each poll, and never waits. `sweep.rs` takes samples in, and `window/` writes them out.
//!
//! **States.** Stopped, until `begin`; then running. A flush or a finish lets three turns complete and
//! closes a window, after which the first runs on and the second stops. In any of these, one window
//! may be on its way into frames.
//!
//! A turn is a round of supervision, a sweep of the lanes, and the flight recorder's look back. Each poll
//! serves supervision first, and begins another round if only the rest of the turn is left.
//!
//! **Invariant.** A window closes only between two turns, and only once the last has been written. Each
//! sample is counted in exactly one window.
//!
//! **Callers.** One thread at a time, which holds the collector's lease. Never a recording call.

mod calls;
mod for_starter;
mod histogram;
mod instance;
mod rows;
mod stages;
mod sweep;
mod window;

pub use crate::frame::outbox::TakePreview;
pub use crate::supervise::flight::Subject;
pub use window::{Extent, FACTS, ReadThread};

use crate::frame::outbox::{Draft, Outbox};
use crate::frame::queue::FrameQueue;
use crate::frame::records::{Header, Run, end};
use crate::limits::{
    CALLS, FLIGHT_RING, INCIDENT_SPANS, IS_MICROCONTROLLER, LANES, QUEUE_SLOTS, STAGE_INSTANCES,
};
use crate::memory::zeroed;
use crate::model::{Alarm, Health, Moment, Name, Nanos, RangeId, clock};
use crate::record::Recorder;
use crate::record::open::PLACES;
use crate::supervise::flight::FlightRecorder;
use crate::supervise::share::{LEAST_FOR_STATISTICS, Share};
use crate::supervise::{Context, Turn};
use core::num::NonZeroU8;
use sweep::{Sweep, Work};
use window::{Closing, FRAMES_PER_STEP, Ledger};

/// The turn under way, one that sees all that came before the call, and one for a bank that it had to leave.
const FINAL_TURNS: NonZeroU8 = NonZeroU8::new(3).unwrap();

/// The polls that a flush or a finish takes at most, if all that was recorded before it is as costly as can be.
pub const FINAL_POLLS: usize = {
    const SAMPLE_COST: usize = 48;
    let lanes = LANES * (QUEUE_SLOTS + RangeId::COUNT) * SAMPLE_COST;
    let turn = (lanes + (8 * PLACES + FLIGHT_RING) * SAMPLE_COST) / LEAST_FOR_STATISTICS;
    // Each poll takes a step of a window, at least.
    let window = 8 * RangeId::COUNT + CALLS + STAGE_INSTANCES + 8 * INCIDENT_SPANS + 1024;
    FINAL_TURNS.get() as usize * turn + 2 * window
};

/// What a run begins with.
pub struct Beginning {
    pub run: u64,
    pub process_id: u32,
    /// 0 leaves the length to the configuration.
    pub window: Nanos,
    pub now: Nanos,
    /// In the order of [`crate::frame::records::fact`]. An empty one is not sent.
    pub facts: [Name; FACTS],
}

/// What a poll leaves to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Nothing, until the next period.
    Done,
    More,
    /// A window waits for the sink to take frames, or the last one for a tally.
    Blocked,
    /// No run is under way.
    Stopped,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Phase {
    Stopped = 0,
    Running,
    /// A window is to close early, with this many turns still to complete.
    Flushing(NonZeroU8),
    FlushedWindow,
    /// Like `Flushing`, for the last window.
    Finishing(NonZeroU8),
    LastWindow,
}

/// A new one is all zeros, like a new [`Recorder`].
pub struct Collector {
    phase: Phase,
    /// The signal that ends the run and its thread, or zeros.
    signal: (u8, u32),
    /// The last window waits for threads that are inside a tally.
    is_patient: bool,
    /// The window that is being flushed may be the last.
    may_end: bool,
    process_id: u32,
    window_length: Nanos,
    started: Nanos,
    window_start: Nanos,
    windows_closed: u64,
    last_poll: Nanos,
    longest_poll_gap: Nanos,
    last_window_was_empty: bool,
    sweep: Sweep,
    /// A turn is under way, and it has had its sweep.
    is_in_turn: bool,
    is_swept: bool,
    flight: FlightRecorder,
    writing: Writing,
    draft: Draft,
    ledger: Ledger,
}

zeroed!(Collector);

/// Not an `Option`, whose `None` need not be all zeros.
#[repr(u8)]
enum Writing {
    Nothing = 0,
    Window(Closing),
}

impl Collector {
    /// @relation(MEM-2, scope=function)
    #[allow(clippy::new_without_default, reason = "it is too large for a stack")]
    pub const fn new() -> Self {
        Self {
            phase: Phase::Stopped,
            signal: (0, 0),
            is_patient: false,
            may_end: false,
            process_id: 0,
            window_length: Nanos(0),
            started: Nanos(0),
            window_start: Nanos(0),
            windows_closed: 0,
            last_poll: Nanos(0),
            longest_poll_gap: Nanos(0),
            last_window_was_empty: false,
            sweep: Sweep::NEW,
            is_in_turn: false,
            is_swept: false,
            flight: FlightRecorder::NEW,
            writing: Writing::Nothing,
            draft: Draft::EMPTY,
            ledger: Ledger::NEW,
        }
    }

    /// Begins a run, and forgets any that a parent process had under way.
    ///
    /// @relation(FLOW-7, scope=function)
    pub fn begin(&mut self, beginning: &Beginning, recorder: &Recorder) {
        let Beginning { run, process_id, window, now, facts } = *beginning;
        self.ledger.begin_run(facts, recorder);
        self.sweep.clear();
        (self.is_in_turn, self.is_swept) = (false, false);
        self.flight.clear();
        (self.writing, self.draft) = (Writing::Nothing, Draft::EMPTY);
        self.draft.header.run = run;
        (self.phase, self.process_id, self.window_length) = (Phase::Running, process_id, window);
        (self.started, self.window_start, self.last_poll) = (now, now, now);
        (self.windows_closed, self.longest_poll_gap) = (0, Nanos(0));
        (self.last_window_was_empty, self.signal, self.is_patient) = (false, (0, 0), false);
        self.may_end = false;
    }

    /// Has the next polls collect all that was recorded until now, write the last window, and stop.
    ///
    /// @relation(DATA-28, scope=function)
    pub fn finish(&mut self) {
        if matches!(self.phase, Phase::Running | Phase::Flushing(_) | Phase::FlushedWindow) {
            self.phase = Phase::Finishing(FINAL_TURNS);
        }
    }

    /// Whether the last window is to wait for threads that are inside a tally. Otherwise their tallies are counted
    /// as unread. Whoever asks for that decides how long.
    ///
    /// @relation(DATA-28, DATA-32, scope=function)
    pub fn wait_for_tallies(&mut self, is_patient: bool) {
        self.is_patient = is_patient;
    }

    /// @relation(DATA-28, DATA-32, scope=function)
    #[inline(never)]
    pub fn is_waiting_for_tallies(&self, recorder: &Recorder) -> bool {
        !IS_MICROCONTROLLER
            && self.is_patient
            && self.phase == Phase::Finishing(NonZeroU8::MIN)
            && sweep::held_up_lanes(recorder) != 0
    }

    /// Like `finish`, and the log says which signal it was, which thread it met, and what had just run. It does
    /// nothing once the last window has closed, or another signal has come.
    ///
    /// @relation(DATA-32, scope=function)
    pub fn finish_by_signal(&mut self, signal: u8, thread: u32, now: &Moment) {
        let is_open = !matches!(self.phase, Phase::Stopped | Phase::LastWindow);
        if is_open && self.signal.0 == 0 {
            (self.signal, self.phase) = ((signal, thread), Phase::Finishing(FINAL_TURNS));
            if let Some(clock) = now.clock {
                self.flight.end(thread, clock.rate, clock.ticks);
            }
        }
    }

    /// Has the next polls collect all that was recorded until now and write a window, and then go on.
    ///
    /// @relation(DATA-28, scope=function)
    pub fn flush(&mut self) {
        if matches!(self.phase, Phase::Running | Phase::Flushing(_) | Phase::FlushedWindow) {
            self.phase = Phase::Flushing(FINAL_TURNS);
        }
    }

    /// Whether a flush or a finish has yet to put its window into the frame queue.
    ///
    /// @relation(DATA-28, scope=function)
    pub fn is_flushing(&self) -> bool {
        !matches!(self.phase, Phase::Running | Phase::Stopped)
    }

    /// `listener` is told of each alarm.
    ///
    /// @relation(TIME-5, TIME-7, DATA-27, scope=function)
    pub fn poll(
        &mut self,
        now: &Moment,
        recorder: &Recorder,
        frames: &FrameQueue,
        listener: &mut impl FnMut(&Alarm),
    ) -> Progress {
        if self.phase == Phase::Stopped {
            return Progress::Stopped;
        }
        self.note_time(now.monotonic, recorder);
        let has_turned =
            self.phase != Phase::LastWindow && self.advance_turn(now, recorder, listener);
        let caught_up = has_turned || now.clock.is_none();
        self.consider_closing(has_turned, now, recorder);
        match self.write(now, recorder, frames) {
            Progress::Done if self.phase == Phase::LastWindow => {
                self.phase = Phase::Stopped;
                Progress::Stopped
            }
            Progress::Done if self.phase == Phase::FlushedWindow => {
                self.phase = Phase::Running;
                Progress::Done
            }
            Progress::Done | Progress::Blocked if self.phase == Phase::Running && !caught_up => {
                Progress::More
            }
            Progress::Done if has_turned && self.is_waiting_for_tallies(recorder) => {
                Progress::Blocked
            }
            Progress::Done if self.phase != Phase::Running => Progress::More,
            progress => progress,
        }
    }

    /// Whether a turn has been completed.
    ///
    /// @relation(TIME-5, TIME-12, DET-20, scope=function)
    fn advance_turn(
        &mut self,
        moment: &Moment,
        recorder: &Recorder,
        listener: &mut impl FnMut(&Alarm),
    ) -> bool {
        let Some(clock) = moment.clock else { return false };
        recorder.set_rate(clock.rate);
        self.flight.set_window(self.window_length(recorder));
        let Ledger { rows, calls, stages, round, .. } = &mut self.ledger;
        let is_last = self.phase == Phase::Finishing(NonZeroU8::MIN);
        let (rate, now, flight) = (clock.rate, clock.ticks, &mut self.flight);
        let context = &mut Context { recorder, moment, rate, now, flight, listener };
        let mut share = Share::of_poll();
        let is_of_flush = matches!(self.phase, Phase::Flushing(_) | Phase::FlushedWindow);
        let is_judged = round.advance(
            &mut share,
            Turn { has_begun: self.is_in_turn, is_of_flush, is_last },
            context,
        );
        // Supervision cannot starve the statistics.
        share.left = share.left.max(LEAST_FOR_STATISTICS);
        let work = &mut Work { rows, calls, stages, context, share };
        self.is_swept = self.is_swept || self.sweep.advance(work, is_last);
        let is_complete = self.is_swept && work.context.look_back(&mut work.share) && is_judged;
        (self.is_in_turn, self.is_swept) = (!is_complete, self.is_swept && !is_complete);
        is_complete
    }

    /// @relation(DATA-27, DATA-28, scope=function)
    fn consider_closing(&mut self, has_turned: bool, now: &Moment, recorder: &Recorder) {
        let between_windows = matches!(self.writing, Writing::Nothing);
        let fewer = |turns: NonZeroU8| NonZeroU8::new(turns.get().wrapping_sub(1));
        match self.phase {
            Phase::Running
                if (has_turned || now.clock.is_none())
                    && between_windows
                    && (self.window_is_over(now, recorder)
                        || self.ledger.stages.are_piling_up()) =>
            {
                self.close_window(now);
            }
            Phase::Flushing(turns) if has_turned => match fewer(turns) {
                Some(left) => self.phase = Phase::Flushing(left),
                None if between_windows => {
                    self.phase = Phase::FlushedWindow;
                    self.close_window(now);
                }
                None => {}
            },
            Phase::Finishing(turns) if has_turned => match fewer(turns) {
                Some(left) => self.phase = Phase::Finishing(left),
                None if between_windows && !self.is_waiting_for_tallies(recorder) => {
                    self.close_last_window(now, recorder)
                }
                None => {}
            },
            _ => {}
        }
    }

    fn note_time(&mut self, now: Nanos, recorder: &Recorder) {
        if now < self.last_poll {
            recorder.health.count(Health::ClockBackwards);
            // The window keeps its age, so it still closes on time.
            self.window_start =
                now.saturating_sub(self.last_poll.saturating_sub(self.window_start));
        }
        self.longest_poll_gap = self.longest_poll_gap.max(now.saturating_sub(self.last_poll));
        self.last_poll = now;
    }

    fn window_length(&self, recorder: &Recorder) -> Nanos {
        if self.window_length == Nanos(0) {
            recorder.names.rules.window()
        } else {
            self.window_length
        }
    }

    fn window_is_over(&self, now: &Moment, recorder: &Recorder) -> bool {
        now.monotonic.saturating_sub(self.window_start) >= self.window_length(recorder)
    }

    /// @relation(DATA-28, DET-8, scope=function)
    fn close_last_window(&mut self, now: &Moment, recorder: &Recorder) {
        recorder.health.add(Health::OpenAtEnd, recorder.count_open(0..PLACES).into());
        recorder.health.add(Health::TalliesUnread, sweep::held_up_lanes(recorder) as u64);
        recorder.heartbeat.stop();
        self.phase = Phase::LastWindow;
        self.close_window(now);
    }

    /// Sets the header of its frames.
    fn describe_window(&mut self, now: &Moment) -> Run {
        self.draft.header = Header {
            window: self.windows_closed,
            monotonic_ns: now.monotonic.0,
            wall_ns: now.wall.0,
            window_ns: now.monotonic.saturating_sub(self.window_start).0,
            ..self.draft.header
        };
        Run {
            process_id: self.process_id,
            clock: now.clock.map_or(clock::NONE, |clock| clock.source),
            ticks_per_second: now.clock.map_or(0, |clock| clock.rate.ticks_per_second()),
            started_ns: self.started.0,
            longest_poll_gap_ns: self.longest_poll_gap.0,
        }
    }

    /// @relation(DATA-32, DET-17, scope=function)
    fn close_window(&mut self, now: &Moment) {
        let run = self.describe_window(now);
        let ending = match self.signal {
            _ if self.phase == Phase::FlushedWindow && core::mem::take(&mut self.may_end) => {
                (end::PROVISIONAL, 0)
            }
            _ if self.phase != Phase::LastWindow => (0, 0),
            (signal @ 1.., thread) if !IS_MICROCONTROLLER => (end::SIGNAL | signal, thread),
            _ => (end::FINISHED, 0),
        };
        self.last_window_was_empty = self.ledger.rows.active.next(0).is_none();
        self.windows_closed = self.windows_closed.wrapping_add(1);
        self.window_start = now.monotonic;
        self.ledger.stages.close_window();
        self.flight.close_window(&mut self.ledger.incidents);
        self.writing = Writing::Window(Closing::new(*now, run, self.ledger.round.degraded, ending));
    }

    /// A window waits for space in the frame queue until the next one is over. Then it drops frames
    /// instead, so that a stuck sink cannot stretch windows. At the end of a run nothing is dropped.
    ///
    /// @relation(TIME-6, TIME-7, DATA-23, scope=function)
    fn write(&mut self, now: &Moment, recorder: &Recorder, frames: &FrameQueue) -> Progress {
        let is_ending = matches!(self.phase, Phase::Finishing(_) | Phase::LastWindow);
        let may_drop = !is_ending && self.window_is_over(now, recorder);
        let Writing::Window(closing) = &mut self.writing else { return Progress::Done };
        if closing.moment.clock.is_none() {
            // The first samples have arrived since the window closed, and need placing in time.
            closing.moment = *now;
        }
        let mut out = Outbox::new(&mut self.draft, frames, &recorder.health, window::allowance());
        // Every step spends some of its work.
        while !out.is_spent() {
            if frames.space() < FRAMES_PER_STEP && !may_drop {
                return Progress::Blocked;
            }
            if closing.step(&mut self.ledger, recorder, &mut out) {
                self.writing = Writing::Nothing;
                return Progress::Done;
            }
        }
        Progress::More
    }
}

#[cfg(test)]
#[path = "../../tests/unit/collect.rs"]
mod tests;
