//! What the collector does with the library's recorder, for a model that plays the collector's part.

use crate::collect::{Beginning, Progress};
use crate::collecting::COLLECTING;
use crate::frame::queue::Frame;
use crate::model::clock::MONOTONIC;
use crate::model::{Launches, Moment, Name, Nanos, RangeId, Rate, Reading, Sample, Ticks, Value};
use crate::process::{self, frames};
use crate::record::lane::Visit;
use crate::record::tally::Tally;
use crate::rules::RankedRule;
use crate::state::RECORDER;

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
    std::iter::successors(RECORDER.next_open(0), next).filter_map(|(_, it)| it.map(seen)).collect()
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
    visit_lanes(|lane| taken.extend((0..lane.queued()).map(|_| seen(lane.dequeue().unwrap()))));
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
    let now = Moment { monotonic: Nanos(ticks.0), wall: Nanos(0), has_time_base: false, clock };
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

pub fn beat(began: Ticks, reasons: u32) {
    RECORDER.heartbeat.beat(began, reasons);
}

pub fn stop_beating() {
    RECORDER.heartbeat.stop();
}

pub fn rules_in_force() -> usize {
    RECORDER.names.rules.count()
}

pub fn rules_applied() -> usize {
    RECORDER.names.rules.applied()
}

/// `None` if the row has no rule, and otherwise whether its rule can be read.
pub fn has_readable_rule(row: RangeId) -> Option<bool> {
    let ranked = RECORDER.names.rules.of_row(row);
    (!ranked.is_plain()).then(|| RECORDER.names.rules.rule(ranked).is_some())
}

/// A thread that finds such a row uses it without asking the rules.
pub fn is_known_to_have_no_rule(row: RangeId) -> bool {
    RECORDER.names.rules.of_row(row) == RankedRule::NONE
}

/// What a tally compares durations with budgets by.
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
    RECORDER.switch.count()
}

pub fn free_frames() -> usize {
    frames().space()
}

pub fn push_frame(frame: &Frame) -> bool {
    frames().push(frame)
}
