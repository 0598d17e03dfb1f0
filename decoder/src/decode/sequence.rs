//! Which of a run's frames have come, and which are lost.

use super::span::Place;
use crate::input::Frame;
use rangemap::RangeInclusiveSet;
use std::ops::RangeInclusive;

/// Numbers, as intervals.
#[derive(Clone, Default)]
pub struct Numbers(RangeInclusiveSet<u64>);

impl Numbers {
    /// Says whether `number` is new.
    pub fn insert(&mut self, number: u64) -> bool {
        let is_new = !self.0.contains(&number);
        if is_new {
            self.0.insert(number..=number);
        }
        is_new
    }

    /// Says whether `number` was there.
    pub fn remove(&mut self, number: u64) -> bool {
        let was_there = self.contains(number);
        self.0.remove(number..=number);
        was_there
    }

    pub fn contains(&self, number: u64) -> bool {
        self.0.contains(&number)
    }

    pub fn joined(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub fn meets(&self, numbers: &RangeInclusive<u64>) -> bool {
        self.0.overlaps(numbers)
    }

    /// `numbers`, widened to the nearest of these on each side that has one.
    pub fn around(&self, numbers: &RangeInclusive<u64>) -> RangeInclusive<u64> {
        let (first, last) = (*numbers.start(), *numbers.end());
        let before = first
            .checked_sub(1)
            .and_then(|below| Some(below.min(*self.0.overlapping(0..=below).next_back()?.end())));
        let after = last.checked_add(1).and_then(|above| {
            Some(above.max(*self.0.overlapping(above..=u64::MAX).next()?.start()))
        });
        before.unwrap_or(first)..=after.unwrap_or(last)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|numbers| numbers.end() - numbers.start() + 1).sum()
    }

    pub fn first_and_last(&self) -> Option<(u64, u64)> {
        Some((*self.0.first()?.start(), *self.0.last()?.end()))
    }

    pub fn intervals(&self) -> usize {
        self.0.len()
    }
}

#[derive(Clone, Default)]
pub struct Sequence {
    pub seen: Numbers,
    /// The checksums of frames 0, 1, 2, 4, 8 and so on: few, and enough to tell two runs with one id apart.
    samples: Vec<(u64, u32)>,
    /// Frames that have the number of one of those, and other contents.
    pub conflicts: u64,
    /// The last before the span, the first and last inside it, and the first after it.
    before: Option<u64>,
    inside: Option<(u64, u64)>,
    after: Option<u64>,
}

impl Sequence {
    /// Says whether the frame is new.
    pub fn insert(&mut self, frame: &Frame<'_>) -> bool {
        let (number, checksum) = (frame.header.sequence, frame.checksum);
        if number.count_ones() <= 1 {
            match self.samples.iter().find(|(known, _)| *known == number) {
                Some((_, known)) => self.conflicts += u64::from(*known != checksum),
                None => self.samples.push((number, checksum)),
            }
        }
        self.seen.insert(number)
    }

    pub fn place(&mut self, number: u64, place: Place) {
        match place {
            Place::Before => self.before = self.before.max(Some(number)),
            Place::After => self.after = Some(self.after.unwrap_or(number).min(number)),
            Place::Inside | Place::Unknown => {
                let (first, last) = self.inside.unwrap_or((number, number));
                self.inside = Some((first.min(number), last.max(number)));
            }
        }
    }

    /// The numbers missing below the highest one, of frames that may have been in the span.
    pub fn lost(&self) -> u64 {
        // A clock that has stepped puts frames from before the span among those inside it.
        let (first, last) = match (self.inside, self.before, self.after) {
            (Some((first, last)), before, after) => {
                (before.unwrap_or(0).min(first), after.unwrap_or(last).max(last))
            }
            (None, Some(before), Some(after)) if before < after => (before, after),
            _ => return 0,
        };
        self.seen.0.gaps(&(first..=last)).map(|gap| gap.end() - gap.start() + 1).sum()
    }
}
