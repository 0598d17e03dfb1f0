//! The calls that most examples make: on one thread, in the default domain, without a payload.

use super::rig::Rig;
use rangekeeper_core::limits::{INBOX_SLOTS, QUEUE_SLOTS};
use rangekeeper_core::model::{DomainId, Kind, Named, RangeId, Ticks, Value, mix};
use rangekeeper_core::record::{Origin, Recorder};

pub const MAIN: u32 = 1;
pub const OTHER: u32 = 2;
pub const DEFAULT: DomainId = DomainId::DEFAULT;
/// Samples that a lane's queue holds.
pub const QUEUED: usize = QUEUE_SLOTS - 1;

impl Rig {
    pub fn plain(&mut self, kind: Kind, name: &str) -> RangeId {
        self.row(MAIN, self.key(kind, DEFAULT, 0), name)
    }

    pub fn push_in(&mut self, domain: DomainId, name: &str) -> i32 {
        let row = self.row(MAIN, self.key(Kind::PushPop, domain, 0), name);
        self.push(MAIN, domain, row, Value::None)
    }

    /// A push and a pop in this domain, `ticks` apart.
    pub fn range_in(&mut self, domain: DomainId, name: &str, ticks: u64) {
        self.push_in(domain, name);
        self.ticks += ticks;
        self.pop(MAIN, domain);
    }

    pub fn start_named(&mut self, name: &str) -> u64 {
        let row = self.plain(Kind::StartEnd, name);
        self.start(MAIN, row, Value::None)
    }

    /// A push and a pop, `ticks` apart.
    pub fn time(&mut self, thread: u32, row: impl Into<Named>, ticks: u64) {
        self.push(thread, DEFAULT, row, Value::None);
        self.ticks = self.ticks.wrapping_add(ticks);
        self.pop(thread, DEFAULT);
    }

    pub fn range(&mut self, name: &str, ticks: u64) {
        self.ranges(name, 1, ticks);
    }

    pub fn ranges(&mut self, name: &str, times: usize, ticks: u64) {
        let row = self.named(MAIN, self.key(Kind::PushPop, DEFAULT, 0), name);
        (0..times).for_each(|_| self.time(MAIN, row, ticks));
    }

    /// One range for each of the first `count` names that [`word`] gives.
    pub fn distinct_ranges(&mut self, count: usize) {
        (0..count).for_each(|number| self.range(&word(number), 1));
    }

    pub fn kernel(&self, symbol: &str) -> RangeId {
        let Recorder { names, health, .. } = &*self.recorder;
        let hash = symbol.bytes().fold(0, |hash, byte| mix(hash ^ u64::from(byte)));
        names.add_kernel(symbol.as_bytes(), hash, health)
    }

    /// What the CUDA backend does at a launch.
    pub fn launch(&mut self, row: RangeId, bytes: u64) -> Origin {
        let (mut origin, now) = (Origin::EMPTY, Ticks(self.ticks));
        let row = self.recorder.names.current_row(row, true, &self.recorder.health);
        if self.recorder.names.rules.supervises(row) {
            self.recorder.launches.await_time();
        }
        self.recorder.launches.count(row, bytes);
        self.thread(MAIN).launched(row, bytes, now, &mut origin);
        origin
    }

    /// A launch, and its harvest.
    pub fn run_on_gpu(&mut self, row: RangeId, nanos: u64) {
        let origin = self.launch(row, 0);
        self.thread(MAIN).harvested(&origin, nanos);
    }

    pub fn mark(&mut self, kind: Kind, name: &str) {
        let row = self.plain(kind, name);
        self.instant(MAIN, row, Value::None);
    }

    /// Until the next poll, no sample finds a slot in the inbox. It takes the budget [`hog`].
    pub fn fill_inbox(&mut self) {
        let row = self.plain(Kind::Counter, "hog");
        (0..INBOX_SLOTS).for_each(|_| self.instant(MAIN, row, Value::Unsigned(0)));
    }

    /// Until the next poll, every sample of the main thread goes into a tally.
    pub fn fill_queue(&mut self) {
        self.ranges("filler", QUEUED, 1);
    }
}

/// A name of its own for each number, with no digit to fold.
pub fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// A file of the repository.
pub fn text_of(file: &str) -> String {
    std::fs::read_to_string(format!("{}/../{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A page of the manual, on one line and without commas.
pub fn manual(file: &str) -> String {
    text_of(file).replace('\n', " ").replace(',', "")
}
