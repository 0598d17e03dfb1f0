//! What the collector does with the library's recorder, for a model that plays the collector's part.

use crate::collect::{Beginning, Progress};
use crate::collecting::COLLECTING;
use crate::frame::queue::Frame;
use crate::model::clock::MONOTONIC;
use crate::model::{
    Launches, Miss, Moment, Name, Nanos, RangeId, Rate, Reading, Sample, Ticks, Value,
};
use crate::process::{self, frames};
use crate::record::heartbeat::Beat;
use crate::record::lane::Visit;
use crate::record::tally::Tally;
use crate::state::RECORDER;
use std::iter::successors;

/// A range, open or ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    pub row: RangeId,
    pub payload: Value,
    pub start: Ticks,
    pub thread: u32,
}

fn seen(sample: Sample) -> Seen {
    let Sample { start, thread, tag, .. } = sample;
    Seen { row: tag.row(), payload: sample.value(), start, thread }
}

pub fn open_ranges() -> Vec<Seen> {
    let next = |(place, _): &(usize, _)| RECORDER.next_open(place + 1);
    successors(RECORDER.next_open(0), next).filter_map(|(_, it)| it.map(seen)).collect()
}

pub fn open_ranges_with_budgets() -> Vec<Seen> {
    let glances = crate::bound::Turns::allow::<{ usize::MAX }>();
    let next = |(place, _): &(usize, _)| RECORDER.next_open_with_budget(place + 1, &glances);
    let all = successors(RECORDER.next_open_with_budget(0, &glances), next);
    all.filter_map(|(_, it)| it.map(seen)).collect()
}

/// A row that has found the inbox full.
#[derive(Debug, PartialEq)]
pub struct Overflow {
    pub row: RangeId,
    /// The count of its overruns, and the duration of the worst that was kept.
    pub overruns: Option<(u64, u64)>,
    /// A thread was keeping an overrun, so they all wait.
    pub is_put_off: bool,
}

pub fn take_overflows() -> Vec<Overflow> {
    let (inbox, mut taken, mut from) = (&RECORDER.inbox, vec![], 0);
    while let Some(row) = inbox.take_overflow(from) {
        let misses = inbox.take_misses(row, Miss::Over);
        let is_put_off = misses.is_err();
        let overruns = misses.ok().flatten().map(|(count, worst)| (count, worst.duration_ticks));
        taken.push(Overflow { row, overruns, is_put_off });
        from = row.index() + 1;
    }
    taken
}

/// Loom's words are new in each execution, and this makes the plain memory beside them new too.
pub fn forget_last_execution() {
    fn zero<T>(place: *const T) {
        // SAFETY: zeros could be invalid, or someone could be reading. Both statics begin as zeros, and no
        // model has used them yet.
        unsafe { place.cast_mut().write_bytes(0, 1) }
    }
    zero(&raw const RECORDER);
    zero(&raw const COLLECTING);
}

fn visit_lanes(mut visitor: impl FnMut(&mut Visit<'_>)) {
    let lanes = (0..RECORDER.lanes.in_use()).filter_map(|index| RECORDER.lanes.get(index));
    lanes.for_each(|lane| lane.visit(&mut visitor).expect("there is one collector"));
}

pub fn has_lane(index: usize) -> bool {
    RECORDER.lanes.get(index).is_some()
}

pub fn take_queued() -> Vec<Seen> {
    let mut taken = vec![];
    visit_lanes(|lane| {
        lane.dequeue(usize::MAX, &crate::bound::Turns::allow::<{ usize::MAX }>(), |sample| {
            taken.push(seen(sample));
            true
        });
    });
    taken
}

/// How many ranges were tallied.
pub fn take_tallied() -> u64 {
    let (mut count, mut tally) = (0, Tally::Empty);
    visit_lanes(|lane| {
        lane.read_tallies(|bank| {
            while let (Some(_), Tally::Range(durations)) = (bank.take(&mut tally), tally) {
                count += durations.count;
            }
            true
        });
    });
    count
}

pub fn begin_run() {
    forget_last_execution();
    assert!(process::prepare().is_ok());
    let facts = [Name::EMPTY; _];
    let beginning =
        Beginning { run: 1, process_id: 1, window: Nanos::SECOND, now: Nanos(0), facts };
    COLLECTING
        .try_with(|it| it.collector.get_mut(0).unwrap().begin(&beginning, &RECORDER))
        .unwrap();
}

/// A round of the real collector, on a clock that counts nanoseconds. Returns the kinds of its alarms.
pub fn round_at(ticks: Ticks) -> Vec<u8> {
    let clock = Some(Reading { source: MONOTONIC, ticks, rate: Rate::ONE });
    let now = Moment {
        monotonic: Nanos(ticks.0),
        wall: Nanos(0),
        has_time_base: false,
        realtime: Nanos(0),
        clock,
    };
    let mut kinds = vec![];
    let progress = COLLECTING.try_with(|it| {
        it.collector
            .get_mut(0)
            .unwrap()
            .poll(&now, &RECORDER, frames(), &mut |alarm| kinds.push(alarm.kind))
    });
    assert!(progress == Some(Progress::Done));
    kinds
}

pub fn deliver_to_handlers() {
    crate::handlers::deliver();
}

pub fn launches(row: RangeId) -> Option<Launches> {
    RECORDER.launches.next(row.index()).filter(|(found, _)| *found == row).map(|(_, it)| it)
}

/// The end of a round that took over the threads' passing reasons when it began.
pub fn beat(began: Ticks, reasons: u32) {
    let taken_over = RECORDER.heartbeat.passing_reasons();
    let beat = Beat { reasons: reasons | taken_over, began, latest: began };
    RECORDER.heartbeat.beat(&beat, taken_over);
}

pub fn stop_beating() {
    RECORDER.heartbeat.stop();
}

pub fn rules_in_force() -> usize {
    RECORDER.names.rules.count()
}

/// The id of the row's budget for times, or 0.
pub fn rule_of(row: RangeId) -> u16 {
    RECORDER.names.rules.of_row(row).times()
}

/// What a recording thread compares durations with budgets by.
pub fn shared_rate() -> Rate {
    RECORDER.names.rules.rate()
}

pub fn prepare_for_budgets() {
    crate::clock::prepare_for_budgets();
}

pub fn is_cycle_counter() -> bool {
    crate::clock::is_cycle_counter()
}

pub fn name_of_thread(thread: u32) -> usize {
    RECORDER.names.threads.get(thread).0.into()
}

pub fn switches() -> u32 {
    RECORDER.names.epoch.switches()
}

pub fn free_frames() -> usize {
    frames().space()
}

pub fn push_frame(frame: &Frame) -> bool {
    frames().push(frame)
}
