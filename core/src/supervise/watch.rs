//! What supervision remembers of one name under one rule: its last start, and its last misses. The rows of
//! the name's categories and kinds share it.
//!
//! **States.** The last start is none, exact, or known only to lie before some time. From either of the last two
//! the watch may become missing, which the next start ends.
//!
//! **Invariant.** A period is measured only between two exact starts, and each gap raises "missing" once.
//! `misses` has only instances that are known to have followed each other.
//!
//! **Callers.** The judge, which brings starts and ends in the order of their times.

use crate::bound::at_most;
use crate::limits::{HAS_RULES, ROWS};
use crate::memory::{Array, Table, slots_for, zeroed};
use crate::model::{Budget, RangeId, Rule, Sample, Ticks};
use crate::names::Names;

pub(super) const WATCHES: usize = if HAS_RULES { ROWS } else { 0 };

/// A new one is all zeros. Ids run from 1.
pub(super) struct Watches {
    /// Their hashes.
    keys: Table<u64, WATCHES, { slots_for(WATCHES) }>,
    watches: Array<Watch, WATCHES, 64>,
    /// For each row, the ids of its watches for times and for values, once they have been asked for.
    of_rows: Array<[u16; 2], WATCHES, 16>,
}

#[derive(Default)]
pub(super) struct Watch {
    /// A bit for each of the last instances, set for a miss. The newest is the lowest.
    misses: u64,
    /// The same for the instances that are not known.
    unknown: u64,
    /// Rounds before this one lack some of its instances.
    pub whole_from: u64,
    /// The last round that took one of its ends.
    last_end_in: u64,
    pub last_start: LastStart,
    /// Those of the last start, which a "missing" alarm names.
    pub row: u16,
    pub thread: u32,
    /// The number of rules that have been asked whether they take it over.
    pub rules_seen: u16,
    /// One has, and no more starts are due.
    pub is_taken_over: bool,
    /// The present gap has been reported.
    pub is_missing: bool,
    /// A range has started. From then on, marks of its name are not its starts.
    has_ranges: bool,
    /// A range has started, or a mark under a budget that does not speak of ranges, or a second mark.
    pub is_due: bool,
    /// The last start has been seen with its end, so another on the same tick is another instance.
    is_finished: bool,
}

zeroed!(Watch);

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(u8)]
pub(super) enum LastStart {
    #[default]
    None = 0,
    At(Ticks),
    /// It is known only not to have been later.
    By(Ticks),
    /// The rule has taken the name over at this time.
    Since(Ticks),
}

/// What an instance is, after those before it.
#[derive(PartialEq)]
pub(super) enum Streak {
    Tolerable,
    Breach,
    /// It is a breach or not, by instances that are not known.
    Unknown,
}

impl Watches {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const NEW: Self = Self { keys: Table::new(), watches: Array::new(), of_rows: Array::new() };

    /// They keep their ids.
    ///
    /// @relation(DET-3, scope=function)
    pub fn clear(&mut self) {
        for id in at_most!(WATCHES, 1..=self.keys.claimed().min(WATCHES)) {
            if let Some(watch) = self.get(id) {
                *watch = Watch::default();
            }
        }
    }

    /// @relation(DET-3, scope=function)
    pub fn get(&mut self, id: usize) -> Option<&mut Watch> {
        self.watches.claim_mut(id.wrapping_sub(1))
    }

    /// The id of the watch that one of the row's rules has for its name.
    ///
    /// @relation(DET-3, DET-5, scope=function)
    #[inline(never)]
    pub fn id(&mut self, row: RangeId, rule: &Rule, names: &Names) -> Option<usize> {
        let both = self.of_rows.claim_mut(row.place())?;
        let id = both.get_mut(usize::from(rule.budget.limits_values()))?;
        if *id == 0 {
            let (key, name) = names.row(row)?;
            // The categories of a name go together, but a kernel has its long name in that place.
            let place = if key.is_gpu() { key.category().0 } else { key.domain().handle() as u16 };
            let hash = name.to_name().hash(u32::from(place) << 16 | u32::from(rule.id));
            *id = self.keys.add(hash, &hash)?.id.get();
        }
        Some(usize::from(*id))
    }
}

impl LastStart {
    /// @relation(DET-3, scope=function)
    pub fn time(self) -> Option<Ticks> {
        match self {
            Self::None => None,
            Self::At(time) | Self::By(time) | Self::Since(time) => Some(time),
        }
    }
}

impl Watch {
    /// Takes the next end in order, in this round. Ends may have been lost in any round before `whole_from`.
    /// Forgotten misses can hide a breach, but never make one up.
    ///
    /// @relation(DET-1, DET-11, scope=function)
    pub fn ended(&mut self, budget: &Budget, is_miss: bool, round: u64, whole_from: u64) -> Streak {
        if core::mem::replace(&mut self.last_end_in, round) < whole_from {
            (self.misses, self.unknown) = (0, u64::MAX);
        }
        (self.misses, self.unknown) = (self.misses << 1 | u64::from(is_miss), self.unknown << 1);
        let last = u64::MAX.wrapping_shr(64_u32.wrapping_sub(budget.of_last.max(1).into()));
        let is_breach =
            |misses: u64| is_miss && (misses & last).count_ones() > budget.tolerated.into();
        if is_breach(self.misses) {
            Streak::Breach
        } else if is_breach(self.misses | self.unknown) {
            Streak::Unknown
        } else {
            Streak::Tolerable
        }
    }

    /// Takes the next start in order, and returns the one before. `None` if it is no new start of this watch: a
    /// range comes in each round while it is open, and once more when it has ended.
    ///
    /// @relation(DET-3, DET-5, scope=function)
    pub fn started(
        &mut self,
        sample: &Sample,
        is_open: bool,
        budget: &Budget,
    ) -> Option<LastStart> {
        let is_range = !sample.tag.is_instant();
        if is_range
            && !self.has_ranges
            && !matches!(self.last_start, LastStart::Since(_) | LastStart::By(_))
        {
            self.last_start = LastStart::None;
        }
        self.has_ranges |= is_range;
        let before = self.last_start;
        if self.is_taken_over
            || is_range != self.has_ranges
            || before.time().is_some_and(|last| sample.start.since(last).is_none())
        {
            return None;
        }
        let is_same_tick = before == LastStart::At(sample.start);
        if is_same_tick && (is_open || !core::mem::replace(&mut self.is_finished, true)) {
            return None;
        }
        self.is_due |= is_range || !budget.limits_durations() || before != LastStart::None;
        (self.last_start, self.row, self.thread) =
            (LastStart::At(sample.start), sample.tag.row().0, sample.thread);
        (self.is_finished, self.is_missing) = (!is_open, self.is_missing && is_same_tick);
        Some(before)
    }
}
