//! Each lane's readings: all of the last seconds, and ever fewer of those before.

use crate::sys::memory::List;
use rangekeeper_core::collect::Subject;
use rangekeeper_core::frame::records::{Scheduling, ThreadReading};
use rangekeeper_core::limits::INCIDENT_READINGS;
use rangekeeper_core::sync::lease::Lease;

const CAPACITY: usize = 256;
/// Thinning begins here, and spares the newest.
const NEARLY_FULL: usize = CAPACITY - 16;
const SPARED: usize = 128;
/// It also spares what is this close to the start or the end of an incident whose window is still open.
const EDGE_NS: u64 = 110_000_000;
/// An earlier instance is compared only if it began within this.
const LONGEST_LOOK_BACK_NS: u64 = 1_000_000_000;
/// Half of an incident's readings may be of its own thread, and the rest of so many others.
const OTHER_THREADS: usize = 2;

/// By lane. Whoever finds them taken does without.
pub static HISTORIES: Lease<List<History>> = Lease::new(List::EMPTY);

/// A lane outlives its threads, so its readings may be of several.
#[derive(Clone, Copy)]
pub struct History {
    readings: [ThreadReading; CAPACITY],
    length: usize,
    /// How many readings in a row have found that the thread had not run.
    pub still_for: u8,
}

impl History {
    /// Makes it if need be.
    #[inline(never)]
    pub fn of_lane(all: &mut List<Self>, lane: usize) -> Option<&mut Self> {
        while all.items().len() <= lane {
            // As a constant it would take its size in every program's file.
            let none = core::hint::black_box(ThreadReading::default());
            all.push(&Self { readings: [none; _], length: 0, still_for: 0 }).ok()?;
        }
        all.items_mut().get_mut(lane)
    }

    fn readings(&self) -> &[ThreadReading] {
        self.readings.get(..self.length).unwrap_or_default()
    }

    /// Whether its last reading is of this thread.
    pub fn is_of(&self, thread: u32) -> bool {
        self.readings().last().is_some_and(|it| it.thread == thread)
    }

    pub fn add(&mut self, reading: ThreadReading) {
        let is_same =
            |it: &ThreadReading| it.thread == reading.thread && it.running_ns == reading.running_ns;
        let has_run = !self.readings().last().is_some_and(is_same);
        self.still_for = if has_run { 0 } else { self.still_for.saturating_add(1) };
        // Between two others of a thread that has not run, a reading says nothing.
        if let [.., before, last] = self.readings()
            && is_same(before)
            && (last.scheduling.is_none()
                || (before.scheduling.is_some() && reading.scheduling.is_some()))
        {
            self.length = self.length.wrapping_sub(1);
        } else if self.length == CAPACITY {
            self.thin(&[]);
        }
        if let Some(place) = self.readings.get_mut(self.length) {
            (*place, self.length) = (reading, self.length.wrapping_add(1));
        }
    }

    pub fn make_space(&mut self, subjects: &[Option<Subject>]) {
        if self.length >= NEARLY_FULL {
            self.thin(subjects);
        }
    }

    /// Of two neighbours, it keeps the one that says more.
    fn thin(&mut self, subjects: &[Option<Subject>]) {
        let is_needed = |it: &ThreadReading| {
            let own = subjects.iter().flatten().filter(|subject| subject.thread == it.thread);
            own.flat_map(|it| [it.start_ns, it.end_ns])
                .any(|edge| edge.abs_diff(it.monotonic_ns) < EDGE_NS)
        };
        let (old, mut kept) = (self.length.saturating_sub(SPARED) & !1, 0_usize);
        for place in 0..self.length {
            let Some((it, other)) =
                self.readings.get(place).copied().zip(self.readings.get(place ^ 1))
            else {
                continue;
            };
            let worth = |it: &ThreadReading, place: usize| {
                (it.scheduling.is_some(), place.is_multiple_of(2))
            };
            let is_kept =
                place >= old || is_needed(&it) || worth(&it, place) > worth(other, place ^ 1);
            if let Some(to) = self.readings.get_mut(kept).filter(|_| is_kept) {
                (*to, kept) = (it, kept.wrapping_add(1));
            }
        }
        self.length = kept;
    }

    /// Its last thread, if that lacked a processor for a quarter of the subject's time.
    fn preempted_in(&self, subject: &Subject) -> Option<u32> {
        let (thread, mut before, mut after) = (self.readings().last()?.thread, None, 0);
        for it in self.readings().iter().filter(|it| it.thread == thread) {
            let Some(Scheduling { waiting_ns, .. }) = it.scheduling else { continue };
            after = waiting_ns;
            if before.is_none() || it.monotonic_ns <= subject.start_ns {
                before = Some(waiting_ns);
            } else if it.monotonic_ns >= subject.end_ns {
                break;
            }
        }
        let length_ns = subject.end_ns.wrapping_sub(subject.start_ns);
        (length_ns != 0 && after.wrapping_sub(before?) > length_ns / 4).then_some(thread)
    }

    /// From the third full reading before the subject, or from one before the earlier instance, to the first after it.
    /// Those before it show what is usual.
    #[inline(never)]
    fn give(&self, subject: &Subject, most: usize, take: &mut dyn FnMut(&ThreadReading)) {
        let own = || self.readings().iter().filter(|it| it.thread == subject.thread);
        let full = || own().filter(|it| it.scheduling.is_some()).map(|it| it.monotonic_ns);
        let Subject { earlier_ns, start_ns, end_ns, .. } = *subject;
        let (is_moment, is_near) =
            (start_ns == end_ns, start_ns.wrapping_sub(earlier_ns) < LONGEST_LOOK_BACK_NS);
        let first_ns = if is_near { earlier_ns } else { start_ns };
        let third_ns = full().rev().filter(|it| *it <= start_ns).take(3).last().unwrap_or(0);
        let is_first = |it: &&ThreadReading| {
            it.monotonic_ns <= first_ns
                && (is_moment || (it.scheduling.is_some() && it.monotonic_ns <= third_ns))
        };
        let from_ns = own().rfind(is_first).map_or(0, |it| it.monotonic_ns);
        let until_ns = full().find(|it| *it >= end_ns).unwrap_or(u64::MAX);
        let wanted = || own().filter(|it| (from_ns..=until_ns).contains(&it.monotonic_ns));
        let is_at_edge = |it: &ThreadReading| {
            [start_ns, end_ns].iter().any(|edge| edge.abs_diff(it.monotonic_ns) < EDGE_NS / 2)
        };
        let count = wanted().count();
        let stride = count.div_ceil((most / 3).max(1));
        let is_chosen = |(place, it): &(usize, &ThreadReading)| {
            let is_full_outside =
                it.scheduling.is_some() && !(start_ns..end_ns).contains(&it.monotonic_ns);
            count <= most || place.is_multiple_of(stride) || is_at_edge(it) || is_full_outside
        };
        wanted().enumerate().filter(is_chosen).take(most).for_each(|(_, it)| take(it));
    }
}

/// A [`ReadThread`](rangekeeper_core::collect::ReadThread).
pub fn readings_of(subject: &Subject, take: &mut dyn FnMut(&ThreadReading)) {
    HISTORIES.try_with(|all| {
        let (mut has_own, mut others) = (false, 0);
        for history in all.items() {
            if !has_own && history.readings().iter().any(|it| it.thread == subject.thread) {
                has_own = true;
                history.give(subject, INCIDENT_READINGS / 2, take);
            } else if let Some(thread) = history.preempted_in(subject)
                && others < OTHER_THREADS
            {
                others = others.wrapping_add(1);
                let most = INCIDENT_READINGS / 2 / OTHER_THREADS;
                history.give(&Subject { thread, ..*subject }, most, take);
            }
        }
    });
}
