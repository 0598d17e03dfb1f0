//! The collector's view of the ranges that are open, in every lane and in the table of starts.
//!
//! A range stays visible here until its sample has been submitted. Whoever looks here first and in the
//! queues afterwards therefore finds every range that had begun.

use super::Recorder;
use crate::bound::{Turns, at_most, here};
use crate::limits::{HAS_RULES, LANES, OPEN_STARTS};
use crate::model::{Sample, Tag};
use crate::sync::places::number_of;
use core::ops::Range;
use core::sync::atomic::Ordering::Acquire;
use core::sync::atomic::fence;

/// Places below this are on stacks, 64 for each lane.
pub(crate) const FIRST_START: usize = LANES * 64;
pub(crate) const PLACES: usize = FIRST_START + OPEN_STARTS.next_multiple_of(64);

/// The turns in which a poll glances at open ranges.
pub(crate) const GLANCES: u32 = here!();

impl Recorder {
    /// The first place from `from` on that holds a range, and the range as a sample without a duration.
    /// The sample is `None` if the range changed while it was read.
    ///
    /// @relation(DET-18, scope=function)
    pub(crate) fn next_open(&self, from: usize) -> Option<(usize, Option<Sample>)> {
        let (word, taken) = self.taken_places(from..PLACES).find(|(_, taken)| *taken != 0)?;
        let place = number_of(word, taken.trailing_zeros());
        Some((place, self.look(place)))
    }

    /// The same for the ranges that have a budget. Any other costs only a glance.
    ///
    /// @relation(DET-2, DET-20, scope=function)
    #[inline(never)]
    pub(crate) fn next_open_with_budget(
        &self,
        from: usize,
        glances: &Turns<GLANCES>,
    ) -> Option<(usize, Option<Sample>)> {
        let place = self.taken_places(from..PLACES).find_map(|(word, mut taken)| {
            let stack = self.lanes.get(word).map(|lane| lane.stack());
            while taken != 0 {
                glances.take();
                let place = number_of(word, taken.trailing_zeros());
                let (tag, payload) = match stack {
                    Some(stack) => stack.glance(place % 64),
                    None => self.starts.glance(place.wrapping_sub(FIRST_START)),
                };
                if self.has_budget(tag, payload) {
                    return Some(place);
                }
                taken &= taken.wrapping_sub(1);
            }
            None
        });
        // Sync "slot-reused": if a glance has met a later range, the sample of the one before is found.
        fence(Acquire);
        place.map(|place| (place, self.look(place)))
    }

    /// For an open range, also one that began while recording was off.
    #[inline(always)]
    pub(super) fn has_budget(&self, tag: Tag, payload: u64) -> bool {
        HAS_RULES && (self.names.rules.supervises(tag.row()) || tag.is_unsupervised(payload))
    }

    #[inline(never)]
    fn look(&self, place: usize) -> Option<Sample> {
        match place.checked_sub(FIRST_START) {
            None => self.lanes.get(place / 64)?.stack().look(place % 64),
            Some(index) => self.starts.look(index),
        }
    }

    /// `places` ends at a multiple of 64.
    pub(crate) fn count_open(&self, places: Range<usize>) -> u32 {
        self.taken_places(places).fold(0, |open, (_, taken)| open.wrapping_add(taken.count_ones()))
    }

    /// Whether any range is open.
    pub fn has_open(&self) -> bool {
        self.count_open(0..PLACES) != 0
    }

    pub(crate) fn taken_words(&self) -> impl Iterator<Item = u64> {
        self.taken_places(0..PLACES).map(|(_, taken)| taken)
    }

    /// Each word of 64 places, with a bit for each that is taken.
    #[inline(always)]
    fn taken_places(&self, places: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
        let (first, end) = (places.start / 64, places.end / 64);
        let in_use = self.lanes.in_use();
        // The words of lanes that have never been used are passed over.
        let used = move |word: usize| {
            Some(if word < in_use { word } else { word.max(LANES) }).filter(|it| *it < end)
        };
        let words = core::iter::successors(used(first), move |word| used(word.wrapping_add(1)));
        at_most!(PLACES / 64, words).map(move |word| {
            let taken = match word.checked_sub(LANES) {
                None => self.lanes.get(word).map_or(0, |lane| lane.stack().taken()),
                Some(word) => self.starts.taken(word),
            };
            (word, if word == first { taken & u64::MAX << (places.start % 64) } else { taken })
        })
    }
}
