//! The JSON report, as a user's script sees it. No type is shared with the decoder.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::{rangekeeper, sorted};

#[derive(Debug, Deserialize)]
pub struct Report {
    pub ranges: Vec<Range>,
    pub gpu: Vec<GpuWork>,
    pub marks: Vec<Series>,
    pub counters: Vec<Series>,
    pub runs: Vec<Run>,
    pub health: BTreeMap<String, u64>,
}

#[derive(Debug, Deserialize)]
pub struct Range {
    pub kind: String,
    pub domain: String,
    pub category: Option<String>,
    pub name: String,
    pub cut: bool,
    pub count: u64,
    pub total_ns: u64,
    pub self_ns: u64,
    pub mean_ns: f64,
    pub stddev_ns: f64,
    pub min_ns: u64,
    pub max_ns: u64,
    pub p50_ns: Option<f64>,
    pub p90_ns: Option<f64>,
    pub p99_ns: Option<f64>,
    pub percentile_samples: u64,
    pub saturated: bool,
    pub worst: Option<Worst>,
    pub gpu_launches: u64,
    pub gpu_timed_launches: u64,
    pub gpu_ns: u64,
    pub misses: Option<u64>,
}

/// A kernel, a graph, a direction of copies, or a span.
#[derive(Debug, Deserialize)]
pub struct GpuWork {
    pub kind: String,
    pub name: String,
    pub symbol: String,
    pub cut: bool,
    pub launches: u64,
    pub bytes: u64,
    pub misses: Option<u64>,
    pub count: u64,
    pub total_ns: u64,
    pub min_ns: Option<u64>,
    pub max_ns: Option<u64>,
    pub worst: Option<Worst>,
}

#[derive(Debug, Deserialize)]
pub struct Worst {
    pub duration_ns: u64,
    pub monotonic_ns: u64,
    pub wall_ns: Option<u64>,
    pub thread: u64,
    pub thread_name: Option<String>,
    pub parent: Option<String>,
    pub payload: Value,
    pub id: Option<String>,
}

/// A mark or a counter.
#[derive(Debug, Deserialize)]
pub struct Series {
    pub domain: String,
    pub category: Option<String>,
    pub name: String,
    pub count: u64,
    pub last: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub mean: Option<f64>,
}

#[derive(Debug, Deserialize)]
pub struct Run {
    pub id: Value,
    pub process_id: Option<u32>,
    pub executable: Option<String>,
    pub build_id: Option<String>,
    pub boot_id: Option<String>,
    pub clock: Option<String>,
    pub ticks_per_second: Option<u64>,
    pub labels: BTreeMap<String, String>,
    pub frames: u64,
    pub windows: u64,
    pub covered_ns: u64,
    pub end: Option<String>,
    pub incidents: u64,
}

/// Tests name a row `domain:name`, or `domain:name [category]`.
fn label(domain: &str, name: &str, category: Option<&str>) -> String {
    match category {
        None | Some("") => format!("{domain}:{name}"),
        Some(category) => format!("{domain}:{name} [{category}]"),
    }
}

impl Range {
    pub fn label(&self) -> String {
        label(&self.domain, &self.name, self.category.as_deref())
    }

    /// Count, total, minimum and maximum: what is promised to be exact.
    pub fn exact(&self) -> [u64; 4] {
        [self.count, self.total_ns, self.min_ns, self.max_ns]
    }

    /// Launches inside it, those of them that were timed, and their time.
    pub fn gpu(&self) -> [u64; 3] {
        [self.gpu_launches, self.gpu_timed_launches, self.gpu_ns]
    }

    #[track_caller]
    pub fn worst(&self) -> &Worst {
        self.worst.as_ref().expect("the range has no worst instance")
    }
}

impl GpuWork {
    /// Count, total, minimum and maximum of the launches that were timed.
    pub fn timed(&self) -> [u64; 4] {
        [self.count, self.total_ns, self.min_ns.unwrap_or(0), self.max_ns.unwrap_or(0)]
    }
}

impl Series {
    pub fn label(&self) -> String {
        label(&self.domain, &self.name, self.category.as_deref())
    }

    /// Last, minimum, maximum and mean.
    #[track_caller]
    pub fn values(&self) -> [f64; 4] {
        let values = [self.last, self.min, self.max, self.mean];
        values.map(|value| value.unwrap_or_else(|| panic!("a value is missing: {self:?}")))
    }
}

impl Report {
    pub fn read(logs: &[&Path]) -> Self {
        let outcome = rangekeeper(&["report", "--format=json"]).args(logs).run();
        assert!(outcome.status.success(), "{outcome:#?}");
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}: {outcome:?}"))
    }

    #[track_caller]
    pub fn range(&self, label: &str) -> &Range {
        only(&self.ranges, Range::label, label)
    }

    #[track_caller]
    pub fn mark(&self, label: &str) -> &Series {
        only(&self.marks, Series::label, label)
    }

    #[track_caller]
    pub fn counter(&self, label: &str) -> &Series {
        only(&self.counters, Series::label, label)
    }

    #[track_caller]
    pub fn work(&self, name: &str) -> &GpuWork {
        only(&self.gpu, |work| work.name.clone(), name)
    }

    /// The only run.
    #[track_caller]
    pub fn run(&self) -> &Run {
        let [run] = &self.runs[..] else { panic!("not one run: {:#?}", self.runs) };
        run
    }

    /// The samples of a range, which may have no row.
    pub fn count(&self, label: &str) -> u64 {
        self.ranges.iter().filter(|range| range.label() == label).map(|range| range.count).sum()
    }

    /// These ranges have samples, and no others do.
    #[track_caller]
    pub fn assert_ranges(&self, expected: &[(impl AsRef<str>, u64)]) {
        assert_counts("ranges", self.ranges.iter().map(|row| (row.label(), row.count)), expected);
    }

    /// There is one run, and it is [clean](Self::assert_clean).
    #[track_caller]
    pub fn assert_one_clean_run(&self) {
        self.run();
        self.assert_clean();
    }

    /// These ranges have samples and no others do, and the runs are [clean](Self::assert_clean).
    #[track_caller]
    pub fn assert_clean_ranges(&self, expected: &[(impl AsRef<str>, u64)]) {
        self.assert_ranges(expected);
        self.assert_clean();
    }

    /// This is all of the GPU work, and the runs are [clean](Self::assert_clean).
    #[track_caller]
    pub fn assert_clean_work(&self, expected: &[(impl AsRef<str>, u64, u64)]) {
        self.assert_work(expected);
        self.assert_clean();
    }

    /// This GPU work has so many launches, and so many timed ones. There is no other.
    #[track_caller]
    pub fn assert_work(&self, expected: &[(impl AsRef<str>, u64, u64)]) {
        let actual = self.gpu.iter().map(|row| (row.name.as_str(), row.launches, row.count));
        let expected = expected.iter().map(|row| (row.0.as_ref(), row.1, row.2));
        let (actual, expected) = (sorted(actual), sorted(expected));
        assert_eq!(actual, expected, "GPU work: reported on the left, expected on the right");
    }

    /// These marks have samples, and no others do.
    #[track_caller]
    pub fn assert_marks(&self, expected: &[(&str, u64)]) {
        assert_counts("marks", self.marks.iter().map(|row| (row.label(), row.count)), expected);
    }

    /// These counters have samples, and no others do.
    #[track_caller]
    pub fn assert_counters(&self, expected: &[(impl AsRef<str>, u64)]) {
        let counts = self.counters.iter().map(|row| (row.label(), row.count));
        assert_counts("counters", counts, expected);
    }

    /// These health counters have these values, and all others are zero. `samples_tallied` is left
    /// out, because it depends on when the collector happened to run.
    #[track_caller]
    pub fn assert_health(&self, expected: &[(&str, u64)]) {
        let mut counters = self.health.clone();
        counters.remove("samples_tallied");
        // The programs' virtual clock has a time for each thread. So it steps whenever the library's
        // thread happens to poll after one of the program's has, or before it.
        let is_by_thread =
            |run: &Run| run.clock.as_deref() == Some("application") && run.boot_id.is_some();
        if self.runs.iter().any(is_by_thread) && expected.iter().all(|it| it.0 != "clock_steps") {
            counters.remove("clock_steps");
        }
        assert_counts("health", counters.into_iter(), expected);
    }

    /// Nothing was lost or misused, and every run reached its end.
    #[track_caller]
    pub fn assert_clean(&self) {
        self.assert_health(&[]);
        assert!(!self.runs.is_empty());
        for run in &self.runs {
            assert_eq!(run.end.as_deref(), Some("finished"), "{run:#?}");
        }
    }
}

#[track_caller]
fn only<'a, T>(rows: &'a [T], label_of: fn(&T) -> String, label: &str) -> &'a T {
    let matches: Vec<_> = rows.iter().filter(|row| label_of(row) == label).collect();
    let [row] = matches[..] else {
        panic!("not one {label:?} in {:?}", rows.iter().map(label_of).collect::<Vec<_>>())
    };
    row
}

#[track_caller]
fn assert_counts(
    what: &str,
    actual: impl Iterator<Item = (String, u64)>,
    expected: &[(impl AsRef<str>, u64)],
) {
    let expected = expected.iter().map(|(label, count)| (label.as_ref().to_owned(), *count));
    let has_samples = |(_, count): &(String, u64)| *count > 0;
    let (actual, expected) =
        (sorted(actual.filter(has_samples)), sorted(expected.filter(has_samples)));
    assert_eq!(actual, expected, "{what}: reported on the left, expected on the right");
}
