//! Runs `programs/steady.c` against a sink, and knows what its report must say.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rangekeeper_core::model::checksum;

use crate::{Launch, Outcome, Range, Report, Running, scenario, wait_until};

pub const FRAME: usize = 1024;
/// Enough for several frames a window.
pub const ROWS: usize = 100;
/// Far more windows' worth than the frame queue and a pipe hold together.
pub const OUTAGE_CYCLES: u64 = 600;

/// Has a program close a window at each poll, so that a second holds what minutes otherwise would.
pub fn with_short_windows(launch: Launch) -> Launch {
    static COMPILED: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let unstarted = Launch::new("true").configured("window = \"5 ms\"");
        fs::read(unstarted.path("budgets.rkc")).unwrap()
    });
    fs::write(launch.path("short.rkc"), &*COMPILED).unwrap();
    launch.env("RANGEKEEPER_CONFIG", "short.rkc")
}

pub fn launch() -> Launch {
    with_short_windows(scenario("steady.c", "steady").arg(ROWS.to_string()))
}

pub struct Steady {
    pub running: Running,
    folder: PathBuf,
}

impl Steady {
    pub fn start(launch: Launch) -> Self {
        let steady = Self { folder: launch.path(""), running: launch.spawn() };
        steady.run_for(1);
        steady
    }

    /// Cycles that are complete.
    pub fn cycles(&self) -> u64 {
        size(self.folder.join("cycles"))
    }

    pub fn run_for(&self, cycles: u64) {
        let goal = self.cycles() + cycles;
        wait_until("the program's progress", || self.cycles() >= goal);
    }

    /// Half of the rows get no further sample.
    pub fn idle_odd_rows(&self) {
        fs::write(self.folder.join("idle"), "").unwrap();
        self.run_for(2);
    }

    /// Returns once `log` has totals of this moment or a later one.
    pub fn wait_for_news(&self, log: &Path) {
        let now = self.cycles();
        wait_until("new totals in the log", || {
            last_lifetime_counts(&fs::read(log).unwrap_or_default()).iter().any(|it| it.1 >= now)
        });
    }

    fn ask_to_stop(&self) {
        fs::write(self.folder.join("stop"), "").unwrap();
    }

    /// Ends the program in good order, after so many lines from the library.
    #[track_caller]
    pub fn stop(self, warnings: usize) -> Outcome {
        let outcome = self.stop_with_any_warning();
        assert_eq!(outcome.stderr.lines().count(), warnings, "{outcome:#?}");
        outcome
    }

    #[track_caller]
    pub fn stop_with_any_warning(self) -> Outcome {
        self.ask_to_stop();
        let outcome = self.running.wait();
        assert!(outcome.status.success(), "{outcome:#?}");
        outcome
    }
}

/// Ends programs at one time, without a warning.
pub fn stop_all<const N: usize>(programs: [Steady; N]) -> [Outcome; N] {
    programs.iter().for_each(Steady::ask_to_stop);
    programs.map(|program| program.stop(0))
}

/// 0 for a file that is not there.
pub fn size(path: impl AsRef<Path>) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// The count, total, minimum and maximum of a row's first instances.
fn figures(row: u64, count: u64) -> [u64; 4] {
    let base = 1000 * (row + 1);
    [count, (0..count).map(|k| base + k % 7).sum(), base, base + (count - 1).min(6)]
}

fn sorted_figures(report: &Report) -> Vec<[u64; 4]> {
    let mut all: Vec<_> = report.ranges.iter().map(Range::exact).collect();
    all.sort_by_key(|figures| figures[2]);
    all
}

/// The report has all that the program says it did, under the right names.
#[track_caller]
pub fn assert_whole(report: &Report, outcome: &Outcome) {
    let counts = [outcome.printed("cycles"), outcome.printed("odd_cycles")];
    let expected: Vec<_> = (0..ROWS).map(|row| figures(row as u64, counts[row % 2])).collect();
    assert_eq!(sorted_figures(report), expected);
    assert_eq!(report.range(":aab").exact(), expected[1]);
    assert_eq!(report.run().end.as_deref(), Some("finished"));
}

/// Each row that has a lifetime record in `log` is reported as of the last one. Returns the report.
#[track_caller]
pub fn assert_exact_as_far_as_written(log: &Path) -> Report {
    let (report, counts) = (Report::read(&[log]), last_lifetime_counts(&fs::read(log).unwrap()));
    assert!(!counts.is_empty(), "the log has no totals");
    let mut reported = sorted_figures(&report);
    reported.retain(|figures| counts.iter().any(|(row, _)| figures[2] / 1000 == row + 1));
    let expected: Vec<_> = counts.iter().map(|&(row, count)| figures(row, count)).collect();
    assert_eq!(reported, expected);
    report
}

/// The frames in any bytes, found by the wire format alone.
pub fn frames(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = bytes;
    std::iter::from_fn(move || {
        let is_frame = |it: &[u8]| {
            it[0] == 0x89
                && it.starts_with(b"\x89RKF")
                && it.ends_with(&checksum(&it[..FRAME - 4]).to_le_bytes())
        };
        let frame;
        (frame, rest) = rest[rest.windows(FRAME).position(is_frame)?..].split_at(FRAME);
        Some(frame)
    })
}

/// Of one run, each of the program's rows with its count. It shares no code with the decoder.
fn last_lifetime_counts(log: &[u8]) -> Vec<(u64, u64)> {
    const LIFETIME: u8 = 7;
    let mut counts = BTreeMap::new();
    for frame in frames(log) {
        let mut records = &frame[8..FRAME - 4];
        while let [kind @ 1..=u8::MAX, length, rest @ ..] = records {
            let body;
            (body, records) = rest.split_at(usize::from(*length));
            if *kind == LIFETIME {
                let mut varints = body.split_inclusive(|byte| *byte < 0x80).map(|bytes| {
                    bytes.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7F))
                });
                let [_id, count, _total, _self, min] = [(); 5].map(|()| varints.next().unwrap());
                let known = counts.entry(min / 1000 - 1).or_insert(0);
                *known = count.max(*known);
            }
        }
    }
    counts.into_iter().collect()
}
