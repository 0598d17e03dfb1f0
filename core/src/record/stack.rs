//! A thread's open push/pop ranges: one stack for each domain, linked through shared slots.
//!
//! Only the lane's thread writes here. The fields are atomic so that the collector can look without
//! waiting; on x86-64 their loads and stores compile to plain moves.
//!
//! **States.** A push holds a slot, or has been evicted from it and counts only in its domain's depth. A
//! range with a budget outlives those above it, and then counts how many of them lie on it.
//!
//! **Invariant.** A domain's depth is its pushes less its pops, so every pop finds its own push or none.
//!
//! **Callers.** The lane's thread. The collector only looks.

use crate::limits::{HAS_IDS, HAS_RULES, HAS_SCOPES, OPEN_PUSHES, rolled};
use crate::model::{Described, DomainId, Id, Queued, RangeId, Sample, Tag, Ticks};
use crate::names::SharedId;
use crate::sync::AtomicU64;
use core::num::NonZeroU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, fence};

const ALL_TAKEN: u64 = u64::MAX >> (64 - OPEN_PUSHES);
/// Slot 0 lies under every stack, so that a pop need not ask whether there is a parent.
const FLOOR: u8 = 0;
// A slot's flags.
const HAS_ID: u8 = 1;
/// Evicted pushes lie on it.
const IS_COVERED: u8 = 2;

/// All zeros is an empty stack.
#[repr(C)]
pub(super) struct Stack {
    /// Bit n is set while slot n + 1 holds a range.
    taken: AtomicU64,
    /// The operating system's id of the lane's thread.
    pub thread: AtomicU32,
    domains: [Top; DomainId::COUNT],
    slots: [Slot; OPEN_PUSHES + 1],
    /// Apart from the slots, because few ranges have one.
    ids: [SharedId; OPEN_PUSHES + 1],
    /// For a slot that is covered, by how many.
    covers: [AtomicU32; if HAS_RULES { OPEN_PUSHES + 1 } else { 0 }],
}

struct Top {
    /// Pushes not yet popped, evicted ones included.
    depth: AtomicU32,
    slot: AtomicU8,
    /// The domain's ranges in the lane's list of scopes.
    scopes: AtomicU8,
    /// A pop has closed a range with a budget, since the last one that was unmatched.
    has_closed_budget: AtomicBool,
}

#[cfg_attr(not(target_os = "none"), repr(align(32)))]
struct Slot {
    start: AtomicU64,
    payload: AtomicU64,
    children_ticks: AtomicU64,
    tag: AtomicU32,
    below: AtomicU8,
    flags: AtomicU8,
}

/// The newest range of a domain, which is still on its stack.
pub(super) struct Newest<'a> {
    stack: &'a Stack,
    top: &'a Top,
    slot: &'a Slot,
    parent: &'a Slot,
    index: u8,
    below: u8,
}

impl Newest<'_> {
    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn start(&self) -> Ticks {
        Ticks(self.slot.start.load(Relaxed))
    }

    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn row(&self) -> RangeId {
        Tag(self.slot.tag.load(Relaxed)).row()
    }

    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn self_ticks(&self, duration_ticks: u64) -> u64 {
        duration_ticks.saturating_sub(self.slot.children_ticks.load(Relaxed))
    }

    /// Whether it has no id, no evicted push lies on it, and no scope can be its parent or its child.
    ///
    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        let has_scopes = HAS_SCOPES && self.top.scopes.load(Relaxed) != 0;
        !(has_scopes | ((HAS_IDS || HAS_RULES) && self.slot.flags.load(Relaxed) != 0))
    }

    /// @relation(DET-22, scope=function)
    pub fn note_budget(&self) {
        self.top.has_closed_budget.store(true, Relaxed);
    }

    /// @relation(DATA-30, scope=function)
    #[inline(always)]
    pub fn id(&self) -> Id {
        self.stack.id(self.index)
    }

    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn sample(&self, duration_ticks: u64, parent: RangeId) -> Queued {
        Sample {
            start: self.start(),
            duration_ticks,
            self_ticks: self.self_ticks(duration_ticks),
            payload: self.slot.payload.load(Relaxed),
            tag: Tag(self.slot.tag.load(Relaxed)).inside(parent),
            thread: self.stack.thread.load(Relaxed),
            id: (),
        }
    }

    /// The row of the push below it.
    ///
    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn parent(&self) -> RangeId {
        self.parent.row()
    }

    /// Gives its time to the push below it.
    ///
    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn credit(&self, duration_ticks: u64) {
        self.parent.credit(duration_ticks);
    }

    /// @relation(DATA-12, scope=function)
    pub fn amend(&self, change: impl FnOnce(Described) -> Described) {
        let own = self.stack.described(self.slot, self.index);
        self.stack.describe(self.slot, self.index, &change(own));
    }

    /// Takes it off the stack, once its sample has been submitted, and returns its level.
    ///
    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn close(self) -> i32 {
        self.top.slot.store(self.below, Relaxed);
        self.stack.release(self.index);
        // The depth is never less than the slots in use.
        let level = self.top.depth.load(Relaxed).wrapping_sub(1);
        self.top.depth.store(level, Relaxed);
        level.cast_signed()
    }
}

impl Top {
    /// Returns the level of the push.
    #[inline(always)]
    fn deepen(&self) -> i32 {
        let level = self.depth.load(Relaxed);
        // Levels stop short of the sign bit: a push leaked for ever must not look like an error.
        self.depth.store(level.wrapping_add(1).min(i32::MAX.cast_unsigned()), Relaxed);
        level.cast_signed()
    }
}

impl Slot {
    #[inline(always)]
    fn row(&self) -> RangeId {
        Tag(self.tag.load(Relaxed)).row()
    }

    #[inline(always)]
    fn glance(&self) -> (Tag, u64) {
        (Tag(self.tag.load(Relaxed)), self.payload.load(Relaxed))
    }

    #[inline(always)]
    fn credit(&self, ticks: u64) {
        self.children_ticks.store(self.children_ticks.load(Relaxed).saturating_add(ticks), Relaxed);
    }
}

impl Stack {
    /// For the collector: a bit for each slot with a range.
    ///
    /// @relation(DET-2, scope=function)
    pub fn taken(&self) -> u64 {
        // Sync "slot-taken": pairs with the Release stores in `push`, `release` and `clear`.
        self.taken.load(Acquire)
    }

    /// For the collector: the range at a bit of `taken`, unless it has changed meanwhile.
    ///
    /// @relation(DET-2, scope=function)
    pub fn look(&self, bit: usize) -> Option<Sample> {
        let index = (bit as u8).wrapping_add(1);
        let slot = self.slot(index)?;
        // Sync "slot-start": pairs with the Release in `push`, so the fields are at least as new.
        let start = slot.start.load(Acquire);
        let found = self.described(slot, index).sample(Ticks(start), self.thread.load(Relaxed));
        // Sync "slot-reused": if a field is a later range's, the loads below see the slot free or restarted.
        fence(Acquire);
        // Sync "slot-start": whoever sees the slot restarted finds the sample of its last range.
        let is_same = self.taken() >> (bit % 64) & 1 == 1 && slot.start.load(Acquire) == start;
        is_same.then_some(found)
    }

    /// For the collector: the tag and payload at a bit of `taken`, which may be those of two ranges.
    ///
    /// @relation(DET-20, scope=function)
    #[inline(always)]
    pub fn glance(&self, bit: usize) -> (Tag, u64) {
        self.slot((bit as u8).wrapping_add(1)).map_or((Tag(0), 0), Slot::glance)
    }

    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.taken.load(Relaxed) == ALL_TAKEN
    }

    /// The row and start of each open range, in any domain.
    ///
    /// @relation(DATA-29, scope=function)
    #[inline(always)]
    pub fn open_ranges(&self) -> impl Iterator<Item = (RangeId, Ticks)> {
        let mut taken = self.taken.load(Relaxed);
        core::iter::from_fn(move || {
            let slot =
                self.slot((NonZeroU64::new(taken)?.trailing_zeros() as u8).wrapping_add(1))?;
            taken &= taken.wrapping_sub(1);
            Some((slot.row(), Ticks(slot.start.load(Relaxed))))
        })
    }

    /// Opens a range and returns its level. The clock is read last, so that our own work stays out
    /// of the duration. A full stack has no slot to give.
    ///
    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn push(
        &self,
        domain: DomainId,
        range: &Described,
        now: impl FnOnce() -> Ticks,
    ) -> Option<i32> {
        let taken = self.taken.load(Relaxed);
        let index = (taken.trailing_ones() as u8).wrapping_add(1);
        let (top, slot) = (self.domains.get(domain.handle())?, self.slot(index)?);
        // Sync "slot-reused": pairs with the fence in `look`.
        fence(Release);
        self.describe(slot, index, range);
        slot.children_ticks.store(0, Relaxed);
        slot.below.store(top.slot.load(Relaxed), Relaxed);
        top.slot.store(index, Relaxed);
        let level = top.deepen();
        // Sync "slot-start": pairs with the Acquire in `look`.
        slot.start.store(now().0, Release);
        // Sync "slot-taken": pairs with the Acquire in `taken`.
        self.taken.store(taken | taken.wrapping_add(1), Release);
        Some(level)
    }

    /// For a push that gets no slot. Returns its level.
    ///
    /// @relation(FLOW-12, DET-20, scope=function)
    pub fn push_evicted(&self, domain: DomainId) -> i32 {
        self.domains.get(domain.handle()).map_or(0, |top| {
            self.cover(top.slot.load(Relaxed), 1);
            top.deepen()
        })
    }

    /// The range that a pop would close, unless that has been evicted.
    ///
    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn last_pushed(&self, domain: DomainId) -> Option<Newest<'_>> {
        self.newest(domain).filter(|range| self.covered_by(range.index) == 0)
    }

    /// @relation(FLOW-12, scope=function)
    #[inline(always)]
    pub fn newest(&self, domain: DomainId) -> Option<Newest<'_>> {
        let top = self.domains.get(domain.handle())?;
        let index = Some(top.slot.load(Relaxed)).filter(|index| *index != FLOOR)?;
        let slot = self.slot(index)?;
        let below = slot.below.load(Relaxed);
        Some(Newest { stack: self, top, slot, parent: self.slot(below)?, index, below })
    }

    /// The domain's pushes that have not been popped.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn depth(&self, domain: DomainId) -> u32 {
        self.domains.get(domain.handle()).map_or(0, |top| top.depth.load(Relaxed))
    }

    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn has_scopes(&self, domain: DomainId) -> bool {
        HAS_SCOPES
            && self.domains.get(domain.handle()).is_some_and(|it| it.scopes.load(Relaxed) != 0)
    }

    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn count_scopes(&self, domain: DomainId, more: i8) {
        if let Some(Top { scopes, .. }) = self.domains.get(domain.handle()) {
            scopes.store(scopes.load(Relaxed).wrapping_add_signed(more), Relaxed);
        }
    }

    /// Adds to the children of the push that took its domain to this depth.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn credit(&self, domain: DomainId, depth: u32, ticks: u64) {
        if let Some(slot) = self.push_at(domain, depth) {
            slot.credit(ticks);
        }
    }

    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn row_at(&self, domain: DomainId, depth: u32) -> RangeId {
        self.push_at(domain, depth).map_or(RangeId::NONE, Slot::row)
    }

    /// A stack has no more links than there are slots.
    #[inline(never)]
    fn push_at(&self, domain: DomainId, depth: u32) -> Option<&Slot> {
        let top = self.domains.get(domain.handle())?;
        let (mut above, mut link) = (top.depth.load(Relaxed).saturating_sub(depth), &top.slot);
        for _ in 0..rolled(OPEN_PUSHES) {
            let slot = self.linked(link)?;
            above = above.checked_sub(self.covered_by(link.load(Relaxed)))?;
            if above == 0 {
                return Some(slot);
            }
            (above, link) = (above.wrapping_sub(1), &slot.below);
        }
        None
    }

    /// For a domain whose last push has no slot: pops that, and returns its level.
    ///
    /// @relation(FLOW-12, scope=function)
    pub fn pop_evicted(&self, domain: DomainId) -> Option<i32> {
        let top = self.domains.get(domain.handle())?;
        let level = top.depth.load(Relaxed).checked_sub(1)?;
        top.depth.store(level, Relaxed);
        self.cover(top.slot.load(Relaxed), -1);
        Some(level.cast_signed())
    }

    /// For an unmatched pop: whether an earlier one too many may have cut a range with a budget short.
    ///
    /// @relation(DET-22, scope=function)
    pub fn may_have_cut_budget(&self, domain: DomainId) -> bool {
        let top = self.domains.get(domain.handle());
        HAS_RULES && top.is_some_and(|top| top.has_closed_budget.swap(false, Relaxed))
    }

    /// Gives up the oldest range of the domain that holds most slots. A domain that leaks thus pays for it,
    /// and a long range in another domain survives. Ranges that are to be kept do not count. Says whether
    /// there was any other.
    ///
    /// @relation(MEM-4, DATA-17, DET-20, scope=function)
    #[cold]
    #[inline(never)]
    pub fn evict(&self, is_kept: impl Fn(Tag, u64) -> bool) -> bool {
        let mut victim = (0, None);
        for top in self.domains.iter().take(rolled(DomainId::COUNT)) {
            let (mut held, mut links, mut link) = (0_usize, 0..OPEN_PUSHES, &top.slot);
            // The stacks share the slots, so this loop runs `OPEN_PUSHES` times over all domains.
            while let Some(slot) = self.linked(link).filter(|_| links.next().is_some()) {
                let (tag, payload) = slot.glance();
                held = held.wrapping_add((!is_kept(tag, payload)).into());
                if held > victim.0 {
                    victim = (held, Some((link, slot)));
                }
                link = &slot.below;
            }
        }
        let Some((link, slot)) = victim.1 else { return false };
        let (index, below) = (link.load(Relaxed), slot.below.load(Relaxed));
        self.cover(below, self.covered_by(index).wrapping_add(1).cast_signed());
        self.release(index);
        link.store(below, Relaxed);
        true
    }

    #[inline(always)]
    fn covered_by(&self, index: u8) -> u32 {
        let is_covered =
            self.slot(index).is_some_and(|it| it.flags.load(Relaxed) & IS_COVERED != 0);
        self.covers.get(usize::from(index)).filter(|_| is_covered).map_or(0, |it| it.load(Relaxed))
    }

    /// Those on the floor need no count: they are what is left of the depth.
    #[inline(never)]
    fn cover(&self, index: u8, more: i32) {
        let slot = self.slot(index).filter(|_| index != FLOOR);
        if let Some((slot, covers)) = slot.zip(self.covers.get(usize::from(index))) {
            covers.store(self.covered_by(index).saturating_add_signed(more), Relaxed);
            slot.flags.store(slot.flags.load(Relaxed) | IS_COVERED, Relaxed);
        }
    }

    /// Empties every stack, and says how many ranges were open.
    ///
    /// @relation(DATA-18, scope=function)
    pub fn clear(&self) -> u32 {
        let open = self.taken.load(Relaxed).count_ones();
        // Sync "slot-taken": whoever sees the stacks empty finds the samples of the ranges that ended.
        self.taken.store(0, Release);
        for top in &self.domains {
            top.depth.store(0, Relaxed);
            top.slot.store(FLOOR, Relaxed);
            top.scopes.store(0, Relaxed);
            top.has_closed_budget.store(false, Relaxed);
        }
        open
    }

    #[inline(always)]
    fn slot(&self, index: u8) -> Option<&Slot> {
        self.slots.get(usize::from(index))
    }

    #[inline(always)]
    fn describe(&self, slot: &Slot, index: u8, range: &Described) {
        slot.payload.store(range.payload, Relaxed);
        slot.tag.store(range.tag.0, Relaxed);
        if HAS_IDS || HAS_RULES {
            slot.flags.store(if range.id.is_none() { 0 } else { HAS_ID }, Relaxed);
        }
        if let Some(place) = self.ids.get(usize::from(index)).filter(|_| !range.id.is_none()) {
            place.store(&range.id);
        }
    }

    fn described(&self, slot: &Slot, index: u8) -> Described {
        let (tag, payload) = (Tag(slot.tag.load(Relaxed)), slot.payload.load(Relaxed));
        Described { payload, tag, id: self.id(index) }
    }

    #[inline(always)]
    fn id(&self, index: u8) -> Id {
        let has_id =
            HAS_IDS && self.slot(index).is_some_and(|slot| slot.flags.load(Relaxed) & HAS_ID != 0);
        self.ids.get(usize::from(index)).filter(|_| has_id).map_or(Id::NONE, SharedId::load)
    }

    #[inline(always)]
    fn linked(&self, link: &AtomicU8) -> Option<&Slot> {
        Some(link.load(Relaxed)).filter(|index| *index != FLOOR).and_then(|index| self.slot(index))
    }

    #[inline(always)]
    fn release(&self, index: u8) {
        let bit = 1_u64.wrapping_shl(u32::from(index).wrapping_sub(1));
        // Sync "slot-taken": whoever sees the slot free finds its sample.
        self.taken.store(self.taken.load(Relaxed) & !bit, Release);
    }
}
