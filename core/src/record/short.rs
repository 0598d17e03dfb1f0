//! The short way through a call, for the usual range: one whose name the lane knows, and which
//! ends in order and within its limit. Each function changes nothing unless it succeeds, and then does what the
//! general one in `thread.rs` would. It has no rare case in it, and so needs few registers.

use super::cache::{Call, Known, Place, Tables, Text};
use super::limit::Limit;
use super::scope_list::State;
use super::stack::Newest;
use super::thread::Thread;
use crate::model::{
    Described, DomainId, Id, Kind, Named, Queued, RangeId, RowKey, Tag, Ticks, Value,
};
use crate::names::Site;
use crate::sync::ring::Space;
use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

impl Thread {
    /// It comes before the row, or its category, is looked up. `domain` is the handle, and the kind is that of a
    /// range or a mark.
    #[inline(always)]
    pub fn site(&self, kind: Kind, domain: usize, category: u32) -> Site {
        self.recorder.names.epoch.site(kind, domain, category)
    }

    #[inline(always)]
    pub fn known_text(&self, site: Site, text: impl Text) -> Result<&Known, Place> {
        self.lane.known().text(site, text)
    }

    /// Any number is safe as a handle.
    #[inline(always)]
    pub fn known_string(&self, site: Site, handle: usize) -> Option<&Known> {
        self.lane.known().string(site, handle)
    }

    /// @relation(TIME-11, FLOW-12, scope=function)
    #[inline(always)]
    pub fn push_if_free(
        &self,
        known: &Known,
        payload: Value,
        now: impl FnOnce() -> Ticks,
    ) -> Option<i32> {
        let range = Described::new(known.row.into(), payload);
        self.lane.stack().push(known.domain, (&range, known.limit), now)
    }

    /// For a text that the lane knows, but not at its address, where another of its site is. Or else it has an id.
    ///
    /// @relation(TIME-11, DATA-30, scope=function)
    #[inline(always)]
    pub fn push_by_text(
        &self,
        site: Site,
        key: RowKey,
        (text, place): (&[u8], Place),
        now: impl FnOnce() -> Ticks,
    ) -> Option<i32> {
        let (stack, cache, mut id) = (self.lane.stack(), self.lane.known(), Id::NONE);
        (!stack.is_full()).then_some(())?;
        let known =
            &cache.by_text(&Call { recorder: self.recorder, site, key }, text, &mut id)?.known;
        if id.is_none() {
            return (place == Place::Contended)
                .then(|| self.push_if_free(known, Value::None, now))?;
        }
        stack.push(
            known.domain,
            (&Described::new(Named { row: known.row, id }, Value::None), Limit::NEVER),
            now,
        )
    }

    /// @relation(TIME-11, DET-1, scope=function)
    #[inline(always)]
    pub fn pop_if_usual(&mut self, domain: DomainId, now: Ticks) -> Option<i32> {
        let stack = self.lane.stack();
        let range = stack.newest(domain).filter(|_| stack.scopes(domain) == 0)?;
        let (start, limit) = (range.start(), range.limit());
        let duration_ticks = Some(now.0.wrapping_sub(start.0)).filter(|it| limit.admits(*it))?;
        let (space, _) = self.lane.space()?;
        Some(Self::finish_pop(space, &range, (start, duration_ticks, limit), u32::MAX))
    }

    /// The same where the queue is full, for a range that is no extreme of its tally.
    ///
    /// @relation(DATA-2, DET-1, scope=function)
    #[inline(always)]
    pub fn pop_into_tally(&mut self, domain: DomainId, now: Ticks) -> Option<i32> {
        let stack = self.lane.stack();
        let range = stack.newest(domain).filter(|_| stack.scopes(domain) == 0)?;
        let duration =
            Some(now.0.wrapping_sub(range.start().0)).filter(|it| range.limit().admits(*it))?;
        let (row, self_ticks) =
            (range.tag().row(), duration.saturating_sub(range.children().get()));
        let is_full = self.lane.is_queue_full();
        (is_full && self.lane.tally(|bank| bank.add_if_usual(row, duration, self_ticks))).then(
            || {
                range.note_limit(range.limit());
                range.below().credit(duration);
                range.close(&range.below())
            },
        )
    }

    /// The same for a range with an id.
    ///
    /// @relation(DATA-30, DET-1, scope=function)
    #[inline(always)]
    pub fn pop_with_id(&mut self, domain: DomainId, now: Ticks) -> Option<i32> {
        let stack = self.lane.stack();
        let range =
            stack.newest(domain).filter(|it| stack.scopes(domain) == 0 && !it.is_covered())?;
        let (tag, start) = (range.tag(), range.start());
        let limit = (tag.0 & Tag::HAS_ID != 0).then(|| self.recorder.limit_of(tag.row()))??;
        let duration_ticks = Some(now.0.wrapping_sub(start.0)).filter(|it| limit.admits(*it))?;
        let space = self.lane.space()?.0.write_before_another(|slot| slot.hold_id(&range.id()))?;
        Some(Self::finish_pop(space, &range, (start, duration_ticks, limit), !Tag::HAS_ID))
    }

    /// @relation(FLOW-12, DATA-1, scope=function)
    #[inline(always)]
    fn finish_pop(
        space: Space<'_, Queued>,
        range: &Newest<'_>,
        (start, duration_ticks, limit): (Ticks, u64, Limit),
        tag_mask: u32,
    ) -> i32 {
        range.note_limit(limit);
        let below = range.below();
        // Field by field, so that few values are in registers at one time.
        space.write(
            #[inline(always)]
            |sample| {
                (sample.start, sample.duration_ticks) = (start, duration_ticks);
                // Admitted times of one range's children cannot add up to a wrap.
                below.children().update(|it| it.wrapping_add(duration_ticks));
                sample.children_ticks = range.children().get();
                sample.payload = range.payload();
                sample.tag = Tag(range.tag().0 & tag_mask).inside_open(below.tag());
                sample.thread = range.thread();
            },
        );
        range.close(&below)
    }

    /// @relation(TIME-11, DATA-16, scope=function)
    #[inline(always)]
    pub fn start_if_usual(&mut self, known: &Known, now: impl FnOnce() -> Ticks) -> Option<u64> {
        let (stack, starts, Known { row, limit, domain, .. }) =
            (self.lane.stack(), &self.recorder.starts, *known);
        let (word, list) = (self.lane.index(), self.lane.scopes());
        let place =
            list.scopes.get_mut(list.count).filter(|_| self.recorder.thread_changes.stays(row))?;
        // It is in the list only once that is counted up.
        (place.limit, place.row, place.domain, place.state) = (limit, row, domain, State::Nested);
        (place.children_ticks, place.depth) = (0, stack.depth(domain));
        let slot = starts.claim_in(word).ok()?;
        let id = starts.next_id(slot);
        (place.id, list.count) = (id, list.count.wrapping_add(1));
        stack.count_scopes(domain, 1);
        starts.open(
            (slot, id),
            &Described::new(row.into(), Value::None),
            stack.thread.load(Relaxed),
            now,
        );
        Some(id)
    }

    /// For the thread's latest start, directly inside a push, its domain's latest other start, or nothing.
    ///
    /// @relation(TIME-11, DATA-16, DATA-31, DET-1, scope=function)
    #[inline(always)]
    pub fn end_if_usual(&mut self, id: u64, now: impl FnOnce() -> Ticks) -> Option<()> {
        let (stack, starts) = (self.lane.stack(), &self.recorder.starts);
        let (mut space, list) = self.lane.space()?;
        let (place, count) = (list.count.wrapping_sub(1), &mut list.count);
        let (earlier, [scope, ..]) = list.scopes.split_at_mut_checked(place)? else { return None };
        (scope.id == id).then_some(())?;
        let (now, start) = (now(), starts.latest_start(id));
        let duration_ticks =
            Some(now.0.wrapping_sub(start.0)).filter(|it| scope.limit.admits(*it))?;
        // The sample is in the queue only once that is written.
        space.prepare(|sample| {
            (sample.start, sample.duration_ticks) = (start, duration_ticks);
            (sample.children_ticks, sample.thread) =
                (scope.children_ticks, stack.thread.load(Relaxed));
        });
        let push =
            stack.newest(scope.domain).filter(|_| scope.depth == stack.depth(scope.domain))?;
        let (parent, children_ticks) = if stack.scopes(scope.domain) == 1 {
            let row = Some(push.tag().row()).filter(|_| !push.is_covered())?;
            (if row == RangeId::NONE { Tag::OUTERMOST } else { row }, push.children())
        } else {
            let outer = earlier.last_mut().filter(|it| {
                (it.domain, it.depth, it.state) == (scope.domain, scope.depth, State::Nested)
                    && starts.start_of(it.id).is_some()
            })?;
            (outer.row, Cell::from_mut(&mut outer.children_ticks))
        };
        let is_open = starts.close_own(
            id,
            #[inline(always)]
            |(tag, payload)| {
                space.write(|sample| (sample.tag, sample.payload) = (tag.inside(parent), payload))
            },
        );
        is_open.then(|| {
            children_ticks.update(|it| it.wrapping_add(duration_ticks));
            push.count_scope_out();
            *count = count.wrapping_sub(1);
        })
    }
}
