//! `rangekeeper export`. tests/third_party has other tools read each format.

use crate::logs::{self, Dice, FRAME, Writer, in_windows, without};
use crate::supervised::{MS, found, max, rule};
use crate::{Outcome, among, feed, rangekeeper};
use parquet::file::reader::{FileReader, SerializedFileReader};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Findings, Launches, row_kind};
use std::fs::{self, File};

/// The rows, each as its fields in text.
pub fn parquet(log: &[u8], options: &[&str], columns: &str) -> (Vec<String>, Outcome) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut command = rangekeeper(&["export", "--to=parquet", "--out"]);
    let outcome = feed(command.arg(file.path()).args(options), log).succeeded();
    let reader = SerializedFileReader::new(File::open(file.path()).unwrap()).unwrap();
    let rows = reader.get_row_iter(None).unwrap().map(|row| {
        let row = row.unwrap().into_columns();
        let field = |name: &str| row.iter().find(|(its, _)| its == name).unwrap().1.to_string();
        Vec::from_iter(columns.split(' ').map(field)).join(" ")
    });
    (rows.collect(), outcome)
}

/// Each window takes several frames, and many a histogram two.
fn busy(run: u64) -> Vec<u8> {
    let (mut log, mut dice) = (Writer::new(run), Dice(run));
    for _ in 0..12 {
        for id in 1..=15 {
            log.samples(id, &Vec::from_iter((0..60).map(|_| (1e6 * dice.normal().exp()) as u64)));
        }
        log.next_window();
    }
    // Names and labels come last, as in a log that starts in mid-run.
    for id in 1..=15 {
        log.range(id, format!("range {id}"));
    }
    log.text(space::LABEL, 1, format!("unit={run}")).finish()
}

#[test]
fn a_row_has_its_windows_figures_and_its_runs_labels() {
    let mut log = Writer::new(0xabc);
    log.text(space::LABEL, 1, "unit=7").range(1, "plan").samples(1, &[18, 20, 20]).next_window();
    let overrun = Findings { overruns: 1, ..found(1) };
    log.rule(rule(1, max(10)), "plan").samples(1, &[11 * MS]).findings(1, overrun);
    log.next_window().samples(1, &[1]).record(Record::LifetimeFindings(1, overrun));
    // The rotation repeats an idle row's totals.
    let log = log.next_window().record(Record::LifetimeFindings(1, found(1))).finish();
    let columns = "run labels window_number name count total_ns min_ns max_ns misses buckets";
    let expected = [
        "0 \"plan\" 3 58 18 20 null [{low_ns: 18, high_ns: 18, count: 1}, {low_ns: 20, high_ns: 20, count: 2}]",
        "1 \"plan\" 1 11000000 11000000 11000000 1 [{low_ns: 10485760, high_ns: 11010047, count: 1}]",
        "2 \"plan\" 1 1 1 1 0 [{low_ns: 1, high_ns: 1, count: 1}]",
    ];
    let expected = expected.map(|row| format!("\"0000000000000abc\" {{\"unit\" -> \"7\"}} {row}"));
    assert_eq!(parquet(&log, &[], columns).0, expected);
}

#[test]
fn repeated_shuffled_and_mixed_frames_give_each_row_once_and_whole() {
    let (log, columns) = ([busy(1), busy(2)].concat(), "labels window_number name count buckets");
    let sorted = |log: &[u8]| {
        let mut rows = parquet(log, &[], columns).0;
        rows.sort();
        rows
    };
    let expected = sorted(&log);
    assert_eq!(expected.len(), 2 * 12 * 15);
    assert!(log.len() > 2 * 12 * 2 * FRAME && expected.iter().all(|row| row.contains("\"range ")));
    for log in [logs::reversed(&log), Dice(1).shuffled(&log.repeat(2))] {
        assert!(sorted(&log) == expected);
    }
    let lossy = without(&log, &[3, 4, 10, 20, 21, 22, 23]);
    assert!(sorted(&Dice(2).shuffled(&lossy)) == sorted(&lossy));
}

#[test]
fn what_the_windows_lack_of_the_totals_is_said() {
    let log = without(&in_windows(1, "plan", &[vec![1], vec![2, 3], vec![4]]), &[1]);
    let (rows, outcome) = parquet(&log, &[], "max_ns");
    assert_eq!(rows, ["1", "4"]);
    assert!(outcome.err.contains("hold 2 of the 4 instances"), "{}", outcome.err);
}

#[test]
fn sums_whose_frame_is_lost_are_unknown_and_not_zero() {
    let mut log = Writer::new(1);
    let slice = Histogram { row: 1, precision: 4, total: 3, offset: 0, first_bucket: 20 };
    log.range(1, "plan").record(Record::Histogram(slice, &[3])).next_window();
    let log = log.samples(1, &[9]).finish();
    assert_eq!(parquet(&log, &[], "count max_ns").0, ["null null", "1 9"]);
    let (_, folder) = among(&[("log", &log)], &["export", "log", "--to=mcap", "--out=bag"]);
    let bag = fs::read(folder.path().join("bag")).unwrap();
    let first = mcap::MessageStream::new(&bag).unwrap().next().unwrap().unwrap();
    let first: serde_json::Value = serde_json::from_slice(&first.data).unwrap();
    assert_eq!((first.get("count"), &first["p50_ns"]), (None, &20.into()));
}

#[test]
fn rows_and_times_can_be_chosen() {
    let log =
        [in_windows(1, "other", &[vec![1], vec![2], vec![3], vec![4]]), logs::robot()].concat();
    let by_time = ["--name=other", "--from=@1700000001", "--until=@1700000003"];
    assert_eq!(parquet(&log, &by_time, "max_ns").0, ["2", "3"]);
    let by_label = ["--label=unit=7", "--domain=vision"];
    assert_eq!(parquet(&log, &by_label, "category").0, ["\"left\"", "\"right\""]);
}

#[test]
fn a_file_appears_whole_or_stays_as_it_was() {
    let log = logs::robot();
    for (arguments, cause) in [
        (["log", "log"], "this is a log"),
        (["notes", "kept"], "notes: "),
        (["log", "no/folder"], "no/folder: "),
    ] {
        let files = [("log", &log[..]), ("notes", b"no log"), ("kept", b"earlier")];
        let (outcome, folder) =
            among(&files, &["export", arguments[0], "--to=mcap", "--out", arguments[1]]);
        outcome.assert_refused(cause);
        assert!(
            files.iter().all(|(name, bytes)| fs::read(folder.path().join(name)).unwrap() == *bytes)
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), files.len());
    }
}

#[test]
fn a_full_disk_is_an_error_in_every_format() {
    for format in ["perfetto", "mcap", "parquet"] {
        let mut command = rangekeeper(&["export", "--to", format, "--out=/dev/full"]);
        feed(&mut command, &busy(1)).assert_refused("No space left");
    }
}

#[test]
fn sampled_gpu_work_is_pointed_out() {
    let (_, outcome) = parquet(&logs::sampled(), &[], "count");
    assert!(outcome.err.contains("2 of 20 launches"), "{}", outcome.err);
}

#[test]
fn parquet_has_launches_that_were_not_timed_and_marks_and_counters_without_a_budget() {
    let mut log = Writer::new(1);
    log.usual(1, "plan", 1, 1)
        .launches(1, Launches { count: 30, bytes: 0, timed: 3, timed_ns: 2100 });
    log.work(logs::row(2, row_kind::KERNEL), "gemm", 20, &[1000; 2]).work(
        logs::row(3, row_kind::KERNEL),
        "idle",
        9,
        &[],
    );
    log.describe(logs::row(4, row_kind::COPY), "copy")
        .samples(4, &[100])
        .launches(4, Launches { count: 1, bytes: 64, ..Launches::EMPTY });
    log.describe(logs::row(5, row_kind::COUNTER), "speed").values(5, &[1, 5]);
    let mut rows = parquet(
        &log.finish(),
        &[],
        "name count launches bytes gpu_launches gpu_timed_launches gpu_ns max_value",
    )
    .0;
    rows.sort();
    let expected = [
        "\"copy\" 1 1 64 null null null null",
        "\"gemm\" 2 20 null null null null null",
        "\"idle\" 0 9 null null null null null",
        "\"plan\" 1 null null 30 3 2100 null",
        "\"speed\" 2 null null null null null 5.0",
    ];
    assert_eq!(rows, expected);
}
