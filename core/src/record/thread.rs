//! The calls of an attached thread. Each is wait-free.

use super::Recorder;
use super::cache::{Call, Place, Tables, Text};
use super::lane::HeldLane;
use super::launches::Origin;
use super::limit::Limit;
use super::scopes::{Nesting, Scopes};
use super::starts::UNRECORDED_START;

use crate::limits::HAS_SCOPES;
use crate::model::{
    Described, DomainId, Health, Id, Named, RangeId, RowKey, Sample, Tag, Ticks, Value, status,
};
use crate::names::Site;
use core::ptr::NonNull;
use core::sync::atomic::Ordering;

/// What a pop returns when nothing is open.
pub const NO_LEVEL: i32 = -1;

/// A thread with a lane. Dropping it keeps the lane taken: see [`Thread::detach`].
pub struct Thread {
    pub(super) recorder: &'static Recorder,
    pub(super) lane: HeldLane,
}

impl Recorder {
    /// The row of the open start/end range with this id.
    ///
    /// @relation(DATA-12, scope=function)
    pub fn started_row(&self, id: u64) -> Option<RangeId> {
        self.starts.row_of(id)
    }

    /// Gives the thread with this id a lane, if one is free.
    ///
    /// @relation(DATA-19, scope=function)
    pub fn attach(&'static self, id: u32) -> Option<Thread> {
        let lane = self.lanes.take()?;
        // Sync "slot-reused": a look that reads this id sees that the last thread's ranges are gone.
        lane.stack().thread.store(id, Ordering::Release);
        self.names.threads.forget_exited(id);
        self.names.epoch.begin();
        Some(Thread { recorder: self, lane })
    }
}

impl Thread {
    /// The row of a name that is given as text.
    ///
    /// @relation(MEM-7, scope=function)
    #[inline(never)]
    pub fn plain_row(&mut self, key: RowKey, text: impl Text) -> Named {
        let site = self.recorder.names.epoch.site_of(key);
        let known = self.known_text(site, text).map(|it| it.row.into());
        known.unwrap_or_else(|place| self.find_text(site, key, text, place))
    }

    /// The row of a registered string. Any number is safe.
    ///
    /// @relation(MEM-8, scope=function)
    #[inline(never)]
    pub fn registered_row(&mut self, key: RowKey, number: usize) -> Named {
        let site = self.recorder.names.epoch.site_of(key);
        let known = self.known_string(site, number).map(|it| it.row.into());
        known.unwrap_or_else(|| self.find_string(site, key, number, number))
    }

    /// For a text that is not known at this site, whose key this is.
    ///
    /// @relation(MEM-7, scope=function)
    #[inline(never)]
    pub fn find_text(&mut self, site: Site, key: RowKey, text: impl Text, place: Place) -> Named {
        self.lane.cache().find_text(&Call { recorder: self.recorder, site, key }, text, place)
    }

    /// The same for a string, by its handle at this site and by its number.
    ///
    /// @relation(MEM-8, scope=function)
    #[inline(always)]
    pub fn find_string(&mut self, site: Site, key: RowKey, handle: usize, number: usize) -> Named {
        self.lane.cache().find_string(&Call { recorder: self.recorder, site, key }, handle, number)
    }

    /// Returns the range's level in its domain, from 0.
    ///
    /// @relation(FLOW-12, DATA-17, scope=function)
    #[inline(never)]
    pub fn push(
        &mut self,
        domain: DomainId,
        named: impl Into<Named>,
        payload: Value,
        now: impl FnOnce() -> Ticks,
    ) -> i32 {
        let (stack, range) = (self.lane.stack(), Described::new(named.into(), payload));
        if stack.is_full() && !self.make_space(range.tag, range.payload) {
            return stack.push_evicted(domain);
        }
        stack.push(domain, (&range, self.limit_of(&range)), now).unwrap_or(0)
    }

    #[inline(always)]
    fn limit_of(&self, range: &Described) -> Limit {
        range
            .id
            .is_none()
            .then(|| self.recorder.limit_of(range.tag.row()))
            .flatten()
            .unwrap_or(Limit::NEVER)
    }

    /// Gives up an old range, or else says that the new one is to be. Only one with a budget can displace
    /// another.
    ///
    /// @relation(DET-10, DET-20, scope=function)
    #[cold]
    #[inline(never)]
    fn make_space(&self, tag: Tag, payload: u64) -> bool {
        let (recorder, stack) = (self.recorder, self.lane.stack());
        recorder.health.count(Health::PushesEvicted);
        let evict = |keeps: bool| {
            stack.evict(move |tag, payload| keeps && recorder.has_budget(tag, payload))
        };
        evict(true) || {
            let has_budget = recorder.has_budget(tag, payload);
            recorder.heartbeat.degrade(if has_budget { status::RANGE_EVICTED } else { 0 });
            has_budget && evict(false)
        }
    }

    /// Closes the newest range of the domain, and returns its level or [`NO_LEVEL`].
    ///
    /// @relation(FLOW-12, DATA-1, DATA-10, DATA-15, scope=function)
    pub fn pop(&mut self, domain: DomainId, now: Ticks) -> i32 {
        let stack = self.lane.stack();
        if stack.scopes(domain) != 0 {
            self.scopes().before_pop(domain);
        }
        let Some(range) = stack.last_pushed(domain) else {
            return stack.pop_evicted(domain).unwrap_or_else(|| self.unmatched_pop(domain));
        };
        let (start, own, below) = (range.start(), range.described(), range.below());
        let ticks = now.since(start);
        let duration_ticks = ticks.unwrap_or(0);
        let parent = if stack.scopes(domain) != 0 {
            self.scopes().pop(domain, duration_ticks)
        } else {
            below.credit(duration_ticks);
            below.tag().row()
        };
        let sample = Sample {
            duration_ticks,
            children_ticks: range.children().get(),
            tag: own.tag.inside(parent),
            ..own.sample(start, self.id())
        };
        if self.submit_range(&sample, ticks.is_none()) {
            range.note_limit(Limit::NEVER);
        }
        range.close(&below)
    }

    /// @relation(DATA-15, DET-22, scope=function)
    #[cold]
    fn unmatched_pop(&self, domain: DomainId) -> i32 {
        self.recorder.health.count(Health::UnmatchedPops);
        if self.lane.stack().may_have_cut_budget(domain) {
            self.recorder.heartbeat.degrade_for_a_while(status::UNMATCHED_POP);
        }
        NO_LEVEL
    }

    /// The row of the range that a pop would close.
    ///
    /// @relation(DATA-12, scope=function)
    pub fn pushed_row(&self, domain: DomainId) -> Option<RangeId> {
        self.lane.stack().last_pushed(domain).map(|range| range.tag().row())
    }

    /// Gives the range that a pop would close another name or payload.
    ///
    /// @relation(DATA-12, scope=function)
    pub fn amend_push(&mut self, domain: DomainId, named: Option<Named>, payload: Value) {
        let range = self.lane.stack().last_pushed(domain);
        if let Some(range) = range {
            range.amend(|own| own.amended(named, payload));
        }
    }

    /// Returns the range's id, which is never 0.
    ///
    /// @relation(DATA-16, DATA-17, scope=function)
    #[inline]
    pub fn start(
        &mut self,
        domain: DomainId,
        named: impl Into<Named>,
        payload: Value,
        now: impl FnOnce() -> Ticks,
    ) -> u64 {
        let (starts, range) = (&self.recorder.starts, Described::new(named.into(), payload));
        let slot = starts.claim(self.lane.index());
        let Some(slot) = slot.or_else(|| self.evict_start(range.tag, range.payload)) else {
            return UNRECORDED_START;
        };
        let id = starts.next_id(slot);
        if HAS_SCOPES {
            let limit = self.limit_of(&range);
            self.scopes().begin(id, (range.tag.row(), limit), domain);
        }
        starts.open((slot, id), &range, self.id(), now);
        id
    }

    /// Either an old range is given up, or the new one.
    ///
    /// @relation(DET-10, DET-20, scope=function)
    #[cold]
    #[inline(never)]
    fn evict_start(&self, tag: Tag, payload: u64) -> Option<usize> {
        let recorder = self.recorder;
        recorder.health.count(Health::StartsEvicted);
        let has_budget = recorder.has_budget(tag, payload);
        let evicted =
            recorder.starts.evict(has_budget, |tag, payload| recorder.has_budget(tag, payload));
        if evicted.map_or(has_budget, |(_, had_budget)| had_budget) {
            recorder.heartbeat.degrade(status::RANGE_EVICTED);
        }
        evicted.map(|(slot, _)| slot)
    }

    /// `now` is asked for a time that is no earlier than the start, if its clock can give one. The range
    /// may get another name or payload.
    ///
    /// @relation(DATA-1, DATA-10, DATA-15, DATA-16, DATA-31, scope=function)
    #[inline(always)]
    pub fn end(
        &mut self,
        id: u64,
        now: impl FnOnce(Ticks) -> Ticks,
        amendment: Option<(Option<Named>, Value)>,
    ) {
        let Recorder { starts, thread_changes, names, .. } = self.recorder;
        let was_open = starts.close(
            id,
            #[inline(always)]
            |own, start, starter| {
                let ticks = now(start).since(start);
                let (duration_ticks, thread) = (ticks.unwrap_or(0), self.id());
                thread_changes.note_end(own.tag.row(), starter != thread, names);
                let range = amendment.map_or(own, |(named, payload)| own.amended(named, payload));
                let mut sample = Sample { duration_ticks, ..range.sample(start, thread) };
                if HAS_SCOPES
                    && starter == thread
                    && let Some(Nesting { children_ticks, parent }) =
                        self.scopes().end(id, duration_ticks)
                {
                    sample.children_ticks = children_ticks;
                    sample.tag = sample.tag.inside(if parent == RangeId::NONE {
                        Tag::OUTERMOST
                    } else {
                        parent
                    });
                }
                self.submit_range(&sample, ticks.is_none());
            },
        );
        if !was_open && id != UNRECORDED_START {
            self.recorder.health.count(Health::UnmatchedEnds);
        }
    }

    /// Records a mark, or a counter's value. The overflow row is for ranges only.
    ///
    /// @relation(DATA-20, scope=function)
    pub fn instant(&mut self, named: impl Into<Named>, value: Value, now: Ticks) {
        self.add_instant(named.into(), value, now);
    }

    /// @relation(DET-24, scope=function)
    fn add_instant(&mut self, named: Named, value: Value, now: Ticks) {
        let Recorder { names, health, heartbeat, .. } = self.recorder;
        if named.row == RangeId::OVERFLOW {
            return;
        }
        let usable = !matches!(value, Value::Float(value) if !value.is_finite());
        health.add(Health::ValuesSkipped, (!usable).into());
        let event = Described::new(named, if usable { value } else { Value::None });
        let sample = Described { tag: event.tag.instant(), ..event }.sample(now, self.id());
        self.lane.submit(&sample);
        let ruling = names.rules.of_row(named.row);
        if ruling.has_budget() {
            self.recorder.supervise(&sample);
            if !usable && ruling.values() != 0 {
                heartbeat.degrade_for_a_while(status::CALL_LOST);
            }
        }
    }

    /// Counts a launch in each range that is open, and describes it in `origin`.
    #[inline(always)]
    pub fn launched(&mut self, row: RangeId, bytes: u64, now: Ticks, origin: &mut Origin) {
        (origin.row, origin.bytes, origin.ticks, origin.thread) = (row.0, bytes, now.0, self.id());
        (origin.parent, origin.range_count) = (0, 0);
        let mut newest = 0;
        let (stack, Recorder { starts, launches, .. }) = (self.lane.stack(), self.recorder);
        for (range, start) in stack.open_ranges().chain(self.lane.scopes().enclosing(starts)) {
            if start.0 >= newest {
                (origin.parent, newest) = (range.0, start.0);
            }
            // A range that is open twice, by recursion, gets the launch once.
            if origin.ranges().iter().all(|known| *known != range.0)
                && let Some(place) = origin.ranges.get_mut(origin.range_count)
            {
                (*place, origin.range_count) = (range.0, origin.range_count.wrapping_add(1));
                launches.count(range, 0);
            }
        }
    }

    /// Records how long a launch took on the GPU. Any thread may have made it.
    pub fn harvested(&mut self, origin: &Origin, nanos: u64) {
        for range in origin.ranges() {
            self.recorder.launches.credit(RangeId(*range), nanos);
        }
        let bytes = if origin.bytes == 0 { Value::None } else { Value::Unsigned(origin.bytes) };
        let (tag, payload) = Tag::new(RangeId(origin.row), bytes);
        let sample = Sample {
            start: Ticks(origin.ticks),
            duration_ticks: nanos,
            children_ticks: 0,
            payload,
            tag: tag.inside(RangeId(origin.parent)).in_nanos(),
            thread: origin.thread,
            id: Id::NONE,
        };
        if self.submit_range(&sample, false) {
            self.recorder.launches.time_has_come();
        }
    }

    /// The operating system's id of this thread.
    ///
    /// @relation(DATA-5, scope=function)
    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.lane.stack().thread.load(Ordering::Relaxed)
    }

    /// Frees the lane for another thread. Ranges still open are counted as abandoned.
    ///
    /// @relation(DATA-18, DET-10, scope=function)
    pub fn detach(mut self) {
        let Recorder { names, health, .. } = self.recorder;
        if self.lane.stack().open_ranges().any(|(row, _)| names.rules.supervises(row)) {
            self.recorder.heartbeat.degrade(status::RANGE_EVICTED);
        }
        health.add(Health::RangesAbandoned, self.lane.stack().clear().into());
        self.lane.scopes().clear();
        names.mark_exited(self.id());
        self.lane.give_back();
    }

    /// One word, for thread-local storage. It is aligned, so small numbers are free for other uses.
    ///
    /// @relation(FLOW-6, scope=function)
    #[inline(always)]
    pub fn into_raw(self) -> NonNull<()> {
        self.lane.into_raw()
    }

    /// # Safety
    /// `raw` came from [`Thread::into_raw`] on a thread of `recorder`, and is turned back once only.
    ///
    /// @relation(FLOW-6, scope=function)
    #[allow(unsafe_code)]
    #[inline(always)]
    pub unsafe fn from_raw(recorder: &'static Recorder, raw: NonNull<()>) -> Self {
        // SAFETY: the caller's promise is the same.
        Self { recorder, lane: unsafe { HeldLane::from_raw(raw) } }
    }

    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub(super) fn scopes(&mut self) -> Scopes<'_> {
        Scopes { stack: self.lane.stack(), recorder: self.recorder, list: self.lane.scopes() }
    }

    /// Says whether the range has a budget. One that ran backwards has no duration to hold against that.
    ///
    /// @relation(DATA-10, DET-1, DET-23, scope=function)
    #[inline(never)]
    fn submit_range(&mut self, sample: &Sample, ran_backwards: bool) -> bool {
        let recorder = self.recorder;
        recorder.health.add(Health::ClockBackwards, ran_backwards.into());
        self.lane.submit(sample);
        let has_budget = recorder.names.rules.supervises(sample.tag.row());
        if has_budget && ran_backwards {
            recorder.heartbeat.degrade_for_a_while(status::CLOCK_STEPPED);
        } else if has_budget {
            let limit = recorder.limit_of(sample.tag.row()).filter(|_| !sample.tag.is_in_nanos());
            if !limit.is_some_and(|it| it.admits(sample.duration_ticks)) {
                recorder.supervise(sample);
            }
        }
        has_budget
    }
}
