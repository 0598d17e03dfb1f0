//! A whole process on one thread: simulated threads, a collector, a sink, and both clocks.

use super::log::{Log, records};
use super::zeroed::Zeroed;
use rangekeeper_core::collect::{Beginning, Collector, Progress};
use rangekeeper_core::frame::queue::{Frame, FrameQueue};
use rangekeeper_core::frame::records::Record;
use rangekeeper_core::model::{
    Alarm, DomainId, Kind, Moment, Name, Named, Nanos, RangeId, Rate, Reading, RowKey, StringId,
    Ticks, Value, alarm, clock,
};
use rangekeeper_core::names::Source;
use rangekeeper_core::record::{Recorder, Spelling, Text, Thread};
use std::collections::BTreeMap;

pub const WINDOW_NS: u64 = 1_000_000_000;
pub const EXECUTABLE: &str = "/opt/robot/planner";
/// The wall clock is this far ahead of the monotonic one.
pub const WALL_OFFSET_NS: u64 = 1_700_000_000_000_000_000;
/// A collector that needs more polls than this for one job is taken to hang.
const MOST_POLLS: usize = 10_000;

pub struct Rig {
    /// The clock that times ranges.
    pub ticks: u64,
    /// `None` while the collector is told of no clock.
    pub rate: Option<Rate>,
    pub monotonic_ns: u64,
    pub sink_is_stuck: bool,
    /// What the sink has taken.
    pub frames: Vec<Frame>,
    pub alarms: Vec<Alarm>,
    /// The ids of the budgets that have recovered.
    pub recovered: Vec<u16>,
    window_ns: u64,
    threads: BTreeMap<u32, Thread>,
    pub recorder: Zeroed<Recorder>,
    pub collector: Zeroed<Collector>,
    pub queue: Zeroed<FrameQueue>,
}

impl Rig {
    /// Run 1 has begun, and a tick is a nanosecond.
    pub fn new() -> Self {
        Self::with_window(WINDOW_NS)
    }

    /// 0 leaves the length to the configuration.
    pub fn with_window(window_ns: u64) -> Self {
        let mut rig = Self {
            ticks: 1 << 50,
            rate: Rate::new(1, Nanos(1)),
            monotonic_ns: 1000 * WINDOW_NS,
            window_ns,
            sink_is_stuck: false,
            frames: Vec::new(),
            alarms: Vec::new(),
            recovered: Vec::new(),
            threads: BTreeMap::new(),
            recorder: Zeroed::new(),
            collector: Zeroed::new(),
            queue: Zeroed::new(),
        };
        rig.begin(1);
        rig
    }

    /// Becomes the child of a fork, with an empty log.
    pub fn fork(&mut self, run: u64) {
        self.threads.clear();
        self.frames.clear();
        // SAFETY: nothing else runs, and every earlier thread is gone.
        unsafe { self.recorder.restart() };
        self.begin(run);
    }

    fn begin(&mut self, run: u64) {
        let facts = [Name::new(EXECUTABLE.as_bytes()), Name::EMPTY, Name::EMPTY];
        let (window, now) = (Nanos(self.window_ns), Nanos(self.monotonic_ns));
        let beginning = Beginning { run, process_id: 77, window, now, facts };
        self.collector.begin(&beginning, &self.recorder);
    }

    pub fn add_domain(&self, name: &str) -> DomainId {
        let Recorder { names, health, .. } = &*self.recorder;
        let handle = names.create_domain(&Name::new(name.as_bytes()), health);
        DomainId::from_handle(handle).or_else(|| names.domain_by_hash(handle)).unwrap()
    }

    pub fn add_string(&self, name: &str) -> StringId {
        self.recorder.names.add_string(&Name::new(name.as_bytes()), &self.recorder.health)
    }

    pub fn add_label(&self, label: &str) -> bool {
        self.recorder.names.add_label(&Name::new(label.as_bytes()))
    }

    pub fn name_category(&self, domain: DomainId, category: u32, name: &str) {
        let name = Name::new(name.as_bytes());
        self.recorder.names.name_category(domain, category, &name, &self.recorder.health);
    }

    pub fn name_thread(&self, thread: u32, name: &str) {
        let name = Name::new(name.as_bytes());
        self.recorder.names.name_thread(thread, &name, Source::Program, &self.recorder.health);
    }

    pub fn key(&self, kind: Kind, domain: DomainId, category: u32) -> RowKey {
        RowKey::new(kind, domain, self.recorder.names.category(domain, category))
    }

    /// Whether there was a lane.
    pub fn attach(&mut self, id: u32) -> bool {
        // SAFETY: the reference could outlive the recorder; only `threads` keeps it, beside that.
        let recorder = unsafe { &*std::ptr::from_ref::<Recorder>(&self.recorder) };
        recorder.attach(id).map(|thread| self.threads.insert(id, thread)).is_some()
    }

    pub fn detach(&mut self, id: u32) {
        if let Some(thread) = self.threads.remove(&id) {
            thread.detach();
        }
    }

    /// Takes the thread apart and puts it together again, as thread-local storage does.
    pub fn store_and_restore(&mut self, id: u32) {
        let raw = self.threads.remove(&id).unwrap().into_raw();
        // SAFETY: as in `attach`; and `raw` is this recorder's, and used once.
        let thread =
            unsafe { Thread::from_raw(&*std::ptr::from_ref::<Recorder>(&self.recorder), raw) };
        self.threads.insert(id, thread);
    }

    /// A thread attaches at its first call.
    pub fn thread(&mut self, id: u32) -> &mut Thread {
        assert!(self.threads.contains_key(&id) || self.attach(id), "no lane for thread {id}");
        self.threads.get_mut(&id).unwrap()
    }

    pub fn row(&mut self, thread: u32, key: RowKey, name: &str) -> RangeId {
        self.named(thread, key, name).row
    }

    pub fn named(&mut self, thread: u32, key: RowKey, name: &str) -> Named {
        self.thread(thread).plain_row(key, Buffer(name.as_bytes()))
    }

    pub fn push(&mut self, id: u32, domain: DomainId, row: impl Into<Named>, value: Value) -> i32 {
        let now = Ticks(self.ticks);
        self.thread(id).push(domain, row, value, || now)
    }

    pub fn pop(&mut self, thread: u32, domain: DomainId) -> i32 {
        let now = Ticks(self.ticks);
        let thread = self.thread(thread);
        let level = thread.pop_if_usual(domain, now).or_else(|| thread.pop_with_id(domain, now));
        level
            .or_else(|| thread.pop_into_tally(domain, now))
            .unwrap_or_else(|| thread.pop(domain, now))
    }

    pub fn start(&mut self, thread: u32, row: impl Into<Named>, payload: Value) -> u64 {
        let (now, row) = (Ticks(self.ticks), row.into());
        let domain = self.recorder.names.row(row.row).map_or(DomainId::DEFAULT, |it| it.0.domain());
        self.thread(thread).start(domain, row, payload, || now)
    }

    pub fn end(&mut self, thread: u32, id: u64) {
        let now = Ticks(self.ticks);
        let thread = self.thread(thread);
        thread.end_if_usual(id, || now).unwrap_or_else(|| thread.end(id, |_| now, None));
    }

    pub fn instant(&mut self, thread: u32, row: impl Into<Named>, value: Value) {
        let now = Ticks(self.ticks);
        self.thread(thread).instant(row, value, now);
    }

    pub fn status(&self) -> u32 {
        self.recorder.status(|| Ticks(self.ticks))
    }

    /// One poll, after which the sink takes all that it can.
    pub fn poll(&mut self) -> Progress {
        let now = self.now();
        let mut on_alarm = |alarm: &Alarm| match alarm.kind {
            alarm::RECOVERED => self.recovered.push(alarm.rule),
            _ => self.alarms.push(*alarm),
        };
        let progress = self.collector.poll(&now, &self.recorder, &self.queue, &mut on_alarm);
        while !self.sink_is_stuck && self.take_frame() {}
        progress
    }

    /// Whether a frame was waiting.
    pub fn take_frame(&mut self) -> bool {
        self.queue.offer(|frame| {
            self.frames.push(*frame);
            true
        })
    }

    /// Polls for as long as the collector says that there is more.
    pub fn settle(&mut self) -> Progress {
        let mut polls = (0..MOST_POLLS).map(|_| self.poll());
        polls.find(|progress| *progress != Progress::More).expect("the collector never settles")
    }

    pub fn now(&self) -> Moment {
        let ticks = Ticks(self.ticks);
        Moment {
            monotonic: Nanos(self.monotonic_ns),
            wall: Nanos(self.monotonic_ns + WALL_OFFSET_NS),
            realtime: Nanos(self.monotonic_ns + WALL_OFFSET_NS),
            has_time_base: false,
            clock: self.rate.map(|rate| Reading { source: clock::APPLICATION, ticks, rate }),
        }
    }

    /// Both clocks go on.
    pub fn pass(&mut self, nanos: u64) {
        self.ticks += nanos;
        self.monotonic_ns += nanos;
    }

    pub fn close_window(&mut self) -> Progress {
        self.monotonic_ns += WINDOW_NS;
        self.settle()
    }

    /// How many polls it takes to settle.
    pub fn polls(&mut self) -> usize {
        (1..MOST_POLLS).find(|_| self.poll() != Progress::More).expect("it never settles")
    }

    /// Ends the run with a working sink, and reads its log.
    pub fn finish(&mut self) -> Log {
        self.sink_is_stuck = false;
        while self.take_frame() {}
        self.collector.finish();
        assert_eq!(self.settle(), Progress::Stopped);
        self.log()
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.frames.iter().flat_map(records)
    }

    pub fn log(&self) -> Log {
        Log::read(&self.frames)
    }
}

/// A name in a buffer that the application reuses: all names of one length share an address.
#[derive(Clone, Copy)]
pub struct Buffer<'a>(pub &'a [u8]);

impl Text for Buffer<'_> {
    fn address(self) -> usize {
        self.0.len()
    }

    fn to_name(self) -> Name {
        Name::new(self.0)
    }

    fn bytes(&self) -> &[u8] {
        &self.0[..self.0.len().min(rangekeeper_core::limits::NAME_BYTES + 1)]
    }

    fn spells(self, name: Spelling<'_>) -> bool {
        self.0 == name.bytes()
    }
}
