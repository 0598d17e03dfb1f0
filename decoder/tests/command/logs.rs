//! Writes logs as the target does.

use rangekeeper_core::frame::buckets;
use rangekeeper_core::frame::records::*;
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::model::{Launches, Timing, Value, Values, clock, row_kind};
use std::collections::BTreeMap;

pub const FRAME: usize = 1024;
pub const SECOND: u64 = 1_000_000_000;
/// 2023-11-14 22:13:20 UTC, when every run's monotonic clock read zero.
pub const BOOT: u64 = 1_700_000_000 * SECOND;

pub struct Writer {
    pub precision: u8,
    pub header: Header,
    preview: Option<Preview>,
    frame: FrameBuilder<FRAME>,
    bytes: Vec<u8>,
    lifetimes: BTreeMap<u16, Timing>,
}

impl Writer {
    pub fn new(run: u64) -> Self {
        let (monotonic_ns, wall_ns, window_ns) = (SECOND, BOOT + SECOND, SECOND);
        let header = Header { run, sequence: 0, window: 0, monotonic_ns, wall_ns, window_ns };
        let (frame, bytes, lifetimes) = Default::default();
        Self { precision: 4, header, preview: None, frame, bytes, lifetimes }
    }

    pub fn record(&mut self, record: Record<'_>) -> &mut Self {
        if self.frame.is_empty() {
            let first = self
                .preview
                .map_or(Record::Header(self.header), |it| Record::Preview(self.header, it));
            self.frame.push(&first).unwrap();
        }
        match self.frame.push(&record) {
            Some(_) => self,
            None => self.next_frame().record(record),
        }
    }

    pub fn next_frame(&mut self) -> &mut Self {
        if !self.frame.is_empty() {
            self.bytes.extend(self.frame.finish());
            match &mut self.preview {
                Some(preview) => preview.index += 1,
                None => self.header.sequence += 1,
            }
        }
        self
    }

    pub fn next_window(&mut self) -> &mut Self {
        self.next_frame();
        self.header.window += 1;
        self.header.monotonic_ns += SECOND;
        self.header.wall_ns += SECOND;
        self
    }

    pub fn text(&mut self, space: u8, id: u16, text: impl AsRef<[u8]>) -> &mut Self {
        let total = text.as_ref().len() as u16;
        let cut = matches!(total, 255 | 4096);
        for (slice, offset) in text.as_ref().chunks(SLICE_BYTES).zip((0..).step_by(SLICE_BYTES)) {
            self.record(Record::Text(Text { space, id, cut, total, offset }, slice));
        }
        self
    }

    pub fn describe(&mut self, row: Row, name: impl AsRef<[u8]>) -> &mut Self {
        self.record(Record::Row(row)).text(space::ROW, row.row, name)
    }

    /// Describes a push/pop range of the default domain.
    pub fn range(&mut self, id: u16, name: impl AsRef<[u8]>) -> &mut Self {
        self.describe(row(id, row_kind::PUSH_POP), name)
    }

    /// A window's figures for a range, with its histogram.
    pub fn samples(&mut self, row: u16, durations: &[u64]) -> &mut Self {
        self.sums(row, timing(durations));
        let (precision, total) = (self.precision, durations.len() as u64);
        let mut counts = BTreeMap::<usize, u64>::new();
        for &duration in durations {
            *counts.entry(buckets::index(duration, precision)).or_default() += 1;
        }
        let mut offset = 0;
        for slice in Vec::from_iter(counts).chunks(16) {
            let first_bucket = slice[0].0 as u16;
            let histogram = Histogram { row, precision, total, offset, first_bucket };
            self.record(Record::Histogram(histogram, &encode_counts(slice)));
            offset += slice.iter().map(|(_, count)| count).sum::<u64>();
        }
        self
    }

    /// A window's figures for a range, without a histogram.
    pub fn sums(&mut self, row: u16, window: Timing) -> &mut Self {
        let lifetime = self.lifetimes.entry(row).or_default();
        lifetime.merge(&window);
        let lifetime = *lifetime;
        self.record(Record::Window(row, window)).record(Record::Lifetime(row, lifetime))
    }

    /// A row's launches in a run that has one window.
    pub fn launches(&mut self, row: u16, all: Launches) -> &mut Self {
        self.record(Record::WindowLaunches(row, all)).record(Record::LifetimeLaunches(row, all))
    }

    /// Describes GPU work, of whose launches some were timed.
    pub fn work(&mut self, row: Row, name: &str, count: u64, timed: &[u64]) -> &mut Self {
        self.describe(row, name).launches(row.row, Launches { count, ..Launches::EMPTY });
        if timed.is_empty() { self } else { self.samples(row.row, timed) }
    }

    /// The frames that `write` would add next, as those of a preview with this reason in its End.
    pub fn preview(&self, number: u64, reason: u8, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let (header, lifetimes) = (self.header, self.lifetimes.clone());
        let mut copy =
            Self { header, lifetimes, preview: Some(Preview { number, index: 0 }), ..Self::new(0) };
        write(&mut copy);
        copy.record(Record::End(reason)).kill()
    }

    pub fn finish(&mut self) -> Vec<u8> {
        self.record(Record::End(end::FINISHED)).kill()
    }

    pub fn kill(&mut self) -> Vec<u8> {
        self.next_frame().bytes.clone()
    }
}

pub fn row(row: u16, kind: u8) -> Row {
    Row { row, kind, domain: 0, category: 0 }
}

pub fn timing(durations: &[u64]) -> Timing {
    Timing {
        count: durations.len() as u64,
        total_ns: durations.iter().sum(),
        self_ns: durations.iter().sum(),
        min_ns: *durations.iter().min().unwrap(),
        max_ns: *durations.iter().max().unwrap(),
        squares_ns2: durations.iter().map(|&duration| u128::from(duration).pow(2)).sum(),
        tallied: 0,
    }
}

fn encode_counts(counts: &[(usize, u64)]) -> Vec<u8> {
    let (mut bytes, mut next) = (Vec::new(), counts[0].0);
    for &(bucket, count) in counts {
        let skip = [0, (bucket - next) as u64];
        for mut value in skip.into_iter().filter(|_| bucket > next).chain([count]) {
            while value >= 0x80 {
                bytes.push(value as u8 | 0x80);
                value >>= 7;
            }
            bytes.push(value as u8);
        }
        next = bucket + 1;
    }
    bytes
}

/// A frame around any bytes, made without the core.
pub fn sealed(version: u16, size: usize, contents: &[u8]) -> Vec<u8> {
    let (version, stated) = (version.to_le_bytes(), (size as u16).to_le_bytes());
    let mut frame = [&b"\x89RKF"[..], &version, &stated, contents].concat();
    frame.resize(size - 4, 0);
    frame.extend(crc32fast::hash(&frame).to_le_bytes());
    frame
}

/// A run with one range of one sample.
pub fn single(run: u64, name: impl AsRef<[u8]>, duration_ns: u64) -> Vec<u8> {
    Writer::new(run).range(1, name).samples(1, &[duration_ns]).finish()
}

/// A run with a kernel of whose 20 launches two were timed.
pub fn sampled() -> Vec<u8> {
    Writer::new(1).work(row(1, row_kind::KERNEL), "gemm", 20, &[1000; 2]).finish()
}

/// A run with something of everything.
pub fn robot() -> Vec<u8> {
    let (process_id, clock, ticks_per_second) = (42, clock::CYCLE_COUNTER, 2_500_000_000);
    let run = Run { process_id, clock, ticks_per_second, started_ns: 0, longest_poll_gap_ns: 7 };
    let [last, min, max] = [20.5, 19.0, 23.5].map(Value::Float);
    let speed = Values { count: 3, valued: 3, last_ns: 5, last, min, max, sum: 63.0 };
    let mut log = Writer::new(0xabc);
    log.record(Record::Run(run)).text(space::FACT, fact::EXECUTABLE, "/opt/robot");
    log.text(space::LABEL, 1, "unit=6").text(space::LABEL, 2, "unit=7");
    log.text(space::DOMAIN, 1, "vision").text(space::STRING, 1, "left");
    log.text(space::STRING, 2, "right");
    log.range(1, "plan").samples(1, &[60_000_000]);
    for (id, category, duration_ns) in [(2, 1, 10_000_000), (3, 2, 20_000_000)] {
        let row = Row { domain: 1, category, ..row(id, row_kind::PUSH_POP) };
        log.describe(row, "detect").samples(id, &[duration_ns]);
    }
    log.describe(row(4, row_kind::START_END), "upload").samples(4, &[5_000_000; 2]);
    log.describe(row(5, row_kind::MARK), "brake");
    log.record(Record::LifetimeValues(5, Values { count: 1200, ..Values::EMPTY }));
    log.describe(row(6, row_kind::COUNTER), "speed").record(Record::LifetimeValues(6, speed));
    log.finish()
}

/// A run of one range, with these durations in each window.
pub fn in_windows(run: u64, name: &str, windows: &[Vec<u64>]) -> Vec<u8> {
    let mut log = Writer::new(run);
    log.range(1, name);
    for (number, durations) in windows.iter().enumerate() {
        if number > 0 {
            log.next_window();
        }
        if durations.is_empty() {
            log.open(&[], 0)
        } else {
            log.samples(1, durations)
        };
    }
    log.finish()
}

/// The log without the frames of these numbers.
pub fn without(log: &[u8], lost: &[usize]) -> Vec<u8> {
    let kept = log.chunks(FRAME).enumerate().filter(|(number, _)| !lost.contains(number));
    kept.flat_map(|(_, frame)| frame.to_vec()).collect()
}

/// Its frames, the last first.
pub fn reversed(log: &[u8]) -> Vec<u8> {
    log.chunks(FRAME).rev().flatten().copied().collect()
}

/// Seeded.
pub struct Dice(pub u64);

impl Dice {
    /// From 0 to 1.
    pub fn even(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.even()).ln()).sqrt() * (std::f64::consts::TAU * self.even()).cos()
    }

    pub fn shuffled(&mut self, log: &[u8]) -> Vec<u8> {
        let mut frames: Vec<_> = log.chunks(FRAME).collect();
        frames.sort_by_cached_key(|_| self.even().to_bits());
        frames.concat()
    }
}
