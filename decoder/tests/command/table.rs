//! The report for people.

use crate::logs::{self, Writer, timing};
use crate::{feed, rangekeeper, report, unwrapped};
use rangekeeper_core::frame::records::{Counter, Record, end};
use rangekeeper_core::model::Timing;
use unicode_width::UnicodeWidthStr;

#[test]
fn the_table_groups_ranges_by_domain_in_readable_units() {
    let expected = "\
Range             count    total     self     mean      p50      p99  observed max
──────────────────────────────────────────────────────────────────────────────────
(default domain)
  plan                1  60.0 ms  60.0 ms  60.0 ms  60.0 ms  60.0 ms       60.0 ms
  upload              2  10.0 ms  10.0 ms  5.00 ms  5.00 ms  5.00 ms       5.00 ms
vision
  detect [right]      1  20.0 ms  20.0 ms  20.0 ms  20.0 ms  20.0 ms       20.0 ms
  detect [left]       1  10.0 ms  10.0 ms  10.0 ms  10.0 ms  10.0 ms       10.0 ms

Mark   count
────────────
brake  1,200

Counter  count  last  min  mean   max
─────────────────────────────────────
speed        3  20.5   19    21  23.5

Run: /opt/robot (process 42), unit=7
     1.00 s in 1 window from 2023-11-14 22:13:20 UTC, cycle counter at 2.5 GHz
";
    assert_eq!(report(&logs::robot(), &[]).out, expected);
}

#[test]
fn the_table_fits_the_columns_and_shortens_no_name() {
    let mut log = Writer::new(2);
    log.range(1, "経路".repeat(30)).samples(1, &[5]).record(Record::Health(UNMATCHED_POPS));
    let log = [logs::robot(), log.kill()].concat();
    for columns in [24, 40, 60, 80, 132] {
        let out = feed(rangekeeper(&["report"]).env("COLUMNS", columns.to_string()), &log).out;
        assert!(out.lines().all(|line| line.width() <= columns), "{columns}:\n{out}");
        assert_eq!(out.matches('経').count(), 30, "{out}");
        assert!(out.contains("max"), "{out}");
        assert!(columns < 80 || out.contains("self"), "{out}");
    }
}

#[test]
fn wide_characters_keep_the_columns_aligned() {
    let out =
        report(&[logs::single(1, "経路計画", 5), logs::single(2, "plan", 5)].concat(), &[]).out;
    let widths: Vec<_> = out.lines().take(4).map(str::width).collect();
    assert_eq!(widths, [widths[0]; 4], "{out}");
}

const UNMATCHED_POPS: Counter = Counter { number: 3, value: 1234 };

#[test]
fn the_table_ends_with_health_in_plain_words() {
    let out = report(&Writer::new(1).record(Record::Health(UNMATCHED_POPS)).finish(), &[]).out;
    let ending = unwrapped(out.rsplit("\n\n").next().unwrap());
    assert!(ending.starts_with("Health unmatched_pops: 1,234 Pops found no open range"), "{out}");
}

#[test]
fn thinned_percentiles_are_marked_with_their_share() {
    let mut log = Writer::new(1);
    log.range(1, "some").samples(1, &[9]).sums(1, Timing { tallied: 3, ..timing(&[9; 3]) });
    log.range(2, "none").sums(2, Timing { tallied: 1, ..timing(&[5]) });
    let out = unwrapped(&report(&log.finish(), &[]).out);
    assert!(out.contains("some 4 36 ns 36 ns 9 ns ~9 ns ~9 ns 9 ns 25.0%"), "{out}");
    assert!(out.contains("none 1 5 ns 5 ns 5 ns - - 5 ns 0%"), "{out}");
}

#[test]
fn runs_that_did_not_finish_are_pointed_out() {
    let capped = Writer::new(1).record(Record::End(end::SIZE_CAP)).kill();
    let killed = Writer::new(2).range(1, "plan").samples(1, &[5]).kill();
    let out = unwrapped(&report(&[capped, killed].concat(), &[]).out);
    assert!(out.contains("1 of 2 runs reached the log's size cap"), "{out}");
    assert!(out.contains("1 of 2 runs left no end marker"), "{out}");
}

#[test]
fn split_gives_each_run_its_own_table() {
    let log = [logs::single(1, "plan", 2), logs::single(2, "plan", 3)].concat();
    let out = unwrapped(&report(&log, &["--split"]).out);
    let (first, second) = out.split_once("Run 0000000000000002").unwrap();
    assert!(first.contains("plan 1 2 ns") && second.contains("plan 1 3 ns"), "{out}");
}

#[test]
fn a_row_is_chosen_by_its_name_as_any_table_prints_it() {
    let counts = |option: &str| {
        crate::column(&crate::json(&logs::robot(), &[option])["ranges"], "total_ns").to_string()
    };
    for name in ["detect [left]", "vision: detect [left]", "det* [l*]"] {
        assert_eq!(counts(&format!("--name={name}")), "[10000000]", "{name}");
    }
    assert_eq!(["--name=*left*", "--name=upload (start/end)"].map(counts), ["[]", "[10000000]"]);
    assert_eq!(counts("--domain=(default domain)"), counts("--domain="));

    let (mut log, kernel) =
        (logs::Writer::new(1), |id| logs::row(id, rangekeeper_core::model::row_kind::KERNEL));
    log.work(kernel(1), "_Z5scalePfi", 1, &[5]).work(kernel(2), "_Z5scalePdi", 1, &[7]);
    let report = crate::json(
        &log.range(3, "a\nb").samples(3, &[9]).finish(),
        &["--name=scale #2", "--name=a\\nb"],
    );
    assert_eq!(
        ["gpu", "ranges"].map(|list| crate::column(&report[list], "total_ns").to_string()),
        ["[5]", "[9]"]
    );
}
