//! Logs outlive versions. `logs/` holds a log of `stored.c` for each format version; none is ever
//! changed or removed.

use std::fs;

use rangekeeper_tests::{Build, Library, Report};

const MS: u64 = 1_000_000;

/// The expected values follow from the program: 1 + 2 + … + 100 is 5050.
fn check(report: &Report) {
    let long_name = format!(":{}", "x".repeat(255));
    report.assert_ranges(&[
        (":cycle", 100),
        (":latency", 100),
        (":plan", 100),
        ("vision:détect [left]", 100),
        (&long_name, 1),
        (":burst", 100_000),
    ]);
    let (cycle, plan, burst) =
        (report.range(":cycle"), report.range(":plan"), report.range(":burst"));
    assert_eq!(cycle.exact(), [100, 5250 * MS, 3 * MS, 102 * MS]);
    assert_eq!(cycle.self_ns, 200 * MS);
    assert_eq!(report.range(":latency").exact(), cycle.exact());
    assert_eq!([&cycle.kind, &report.range(":latency").kind], ["push_pop", "start_end"]);
    assert_eq!(plan.exact(), [100, 5050 * MS, MS, 100 * MS]);
    assert!((plan.stddev_ns - 29_011_491.976).abs() < 0.01, "{plan:?}");
    for (percentile, expected) in [(plan.p50_ns, 50e6), (plan.p99_ns, 99e6)] {
        assert!((percentile.unwrap() / expected - 1.0).abs() <= 0.032, "{plan:?}");
    }
    let worst = plan.worst();
    assert_eq!(worst.parent.as_deref(), Some("cycle"));
    assert_eq!(worst.thread_name.as_deref(), Some("control"));
    assert_eq!((worst.payload.as_i64(), worst.monotonic_ns), (Some(-100), 6148 * MS));
    assert!(report.range(&long_name).cut);
    assert_eq!(burst.exact(), [100_000, 10_000_000, 100, 100]);
    assert_ne!(report.health["samples_tallied"], 0);
    assert_eq!(burst.percentile_samples + report.health["samples_tallied"], 100_000);

    report.assert_marks(&[(":tenth", 10)]);
    assert_eq!(report.counter(":volts").values(), [25.0, 0.25, 25.0, 12.625]);
    report.assert_health(&[("names_cut", 1), ("unmatched_pops", 1)]);
    let run = report.run();
    assert_eq!(run.labels["vehicle"], "test mule 7");
    assert_eq!(run.clock.as_deref(), Some("application"));
    assert_eq!(run.end.as_deref(), Some("finished"));
    assert_eq!((run.covered_ns, run.windows), (5260 * MS + 7, 6));
}

#[test]
fn every_stored_log_reads_whole() {
    let logs: Vec<_> = fs::read_dir(xtask::root().join("tests/logs")).unwrap().flatten().collect();
    assert!(!logs.is_empty());
    for log in logs {
        println!("{}", log.path().display());
        check(&Report::read(&[&log.path()]));
    }
}

#[test]
fn this_version_writes_a_log_that_says_the_same() {
    let build = Build::new("stored.c").library(Library::Strict);
    check(&build.launch().arg("drive").succeed().report());
}
