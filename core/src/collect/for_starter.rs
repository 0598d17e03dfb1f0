//! What only the library that starts itself asks of the collector.

use super::{Collector, Extent, Phase, ReadThread, Subject, TakePreview, Writing, sweep};
use crate::frame::outbox::{Allowance, Outbox};
use crate::frame::queue::FrameQueue;
use crate::model::{Moment, Nanos, Ticks, mix};
use crate::record::Recorder;

impl Collector {
    /// Hands over the open window as it stands, and changes nothing. Says whether it could: only between two
    /// turns, and between two windows. Unlike a poll's, its work grows with the rows. Its timeline ends now, or at
    /// `quiet_since` if nothing has changed since then.
    pub fn preview(
        &mut self,
        (number, extent): (u64, Extent),
        (now, quiet_since): (&Moment, Option<Ticks>),
        (recorder, frames): (&Recorder, &FrameQueue),
        take: TakePreview<'_>,
    ) -> bool {
        if self.phase != Phase::Running
            || self.is_in_turn
            || !matches!(self.writing, Writing::Nothing)
        {
            return false;
        }
        let clock = now.clock.filter(|_| extent == Extent::Whole);
        let timeline = clock.map(|clock| (clock.rate, quiet_since.unwrap_or(clock.ticks)));
        self.flight.preview(recorder, timeline, &mut self.ledger.incidents);
        let (run, take) = (self.describe_window(now), &mut |frame: &_| take(frame));
        let out = Outbox::new(&mut self.draft, frames, &recorder.health, Allowance::of_preview());
        self.ledger.preview(extent, (run, now), recorder, &mut out.for_preview(number, take));
        true
    }

    /// A number that changes with all that a preview shows, except alarms and the time. `None` while samples wait.
    pub fn fingerprint(&self, recorder: &Recorder) -> Option<u64> {
        let health = recorder.health.non_zero().map(|(_, value)| value);
        let launches = recorder.launches.all().map(|(_, totals)| totals.count);
        let parts = recorder.taken_words().chain(health).chain(launches);
        (!sweep::has_queued(recorder))
            .then(|| parts.fold(mix(self.flight.samples()), |all, part| mix(all ^ part)))
    }

    /// Has the next window repeat every name and total, for a log that begins anew.
    ///
    /// @relation(DATA-25, scope=function)
    pub fn repeat_all(&mut self) {
        self.ledger.repeat_all();
    }

    /// Like `flush`, for a process that is about to end without another word. Unless more follows, the log then
    /// counts the run as finished.
    ///
    /// @relation(DATA-32, scope=function)
    pub fn flush_as_end(&mut self) {
        self.flush();
        self.may_end = true;
    }

    /// From now on, each incident comes with what `read` knows of its thread.
    pub fn read_threads_with(&mut self, read: ReadThread) {
        self.ledger.read_thread = Some(read);
    }

    /// What the open window's incidents are about, whose readings will be asked for.
    pub fn subjects(&self, now: &Moment) -> [Option<Subject>; 2] {
        self.flight.subjects(now)
    }

    /// Whether no sample has come in this window or the one before.
    ///
    /// @relation(DATA-27, scope=function)
    pub fn is_idle(&self) -> bool {
        self.last_window_was_empty && self.ledger.rows.active.next(0).is_none()
    }

    /// How soon a poll can close a window: the rest of this one, or a whole one if this is held up.
    ///
    /// @relation(DATA-27, scope=function)
    pub fn until_window_ends(&self, now: Nanos, recorder: &Recorder) -> Nanos {
        let length = self.window_length(recorder);
        let left = length.saturating_sub(now.saturating_sub(self.window_start));
        if left == Nanos(0) { length } else { left }
    }
}
