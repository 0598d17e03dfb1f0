//! Logs outlive versions. `logs/` holds a log of ranges, one of GPU work and one of supervision for
//! each format version; none is ever changed or removed.

use std::fs;
use std::path::Path;

use rangekeeper_tests::{Build, Library, Report, gpu, parsed};

const US: u64 = 1_000;
const MS: u64 = 1_000_000;

/// The expected values follow from the program: 1 + 2 + … + 100 is 5050.
fn check(report: &Report) {
    let long_name = report.ranges.iter().find(|row| row.cut).unwrap().label();
    assert!(long_name.len() <= 256 && long_name.starts_with(&format!(":{}", "x".repeat(193))));
    report.assert_ranges(&[
        (":cycle", 100),
        (":latency", 100),
        (":plan", 100),
        ("vision:détect [left]", 100),
        (&long_name, 1),
        (":burst", 100_000),
    ]);
    let [cycle, plan, burst] = [":cycle", ":plan", ":burst"].map(|label| report.range(label));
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

/// 1 + 3 + … + 99 is 2500.
fn check_gpu(report: &Report) {
    let long_name = "x".repeat(300);
    report.assert_work(&[
        ("ns::gemm<float>", 100, 50),
        ("memcpy HtoD", 100, 100),
        ("planner", 100, 100),
        ("inference", 100, 100),
        (&long_name, 1, 0),
    ]);
    let [gemm, copy, graph, span] =
        ["ns::gemm<float>", "memcpy HtoD", "planner", "inference"].map(|name| report.work(name));
    assert_eq!([gemm, copy, graph, span].map(|row| &row.kind), ["kernel", "copy", "graph", "span"]);
    assert_eq!(gemm.symbol, "_ZN2ns4gemmIfEEvPT_");
    assert_eq!(gemm.timed(), [50, 2500 * US, US, 99 * US]);
    let worst = gemm.worst.as_ref().unwrap();
    assert_eq!((worst.parent.as_deref(), worst.monotonic_ns), (Some("cycle"), 3940 * MS));
    assert_eq!((copy.bytes, copy.total_ns), (8_000_000, MS));
    assert_eq!([graph.timed(), span.timed()], [[100, 5 * MS, 50 * US, 50 * US]; 2]);
    assert_eq!(report.range(":cycle").exact(), [100, 3000 * MS, 30 * MS, 30 * MS]);
    assert_eq!(report.range(":cycle").gpu(), [200, 150, 3500 * US]);
    report.assert_marks(&[(":CUDA error 700", 1)]);
    let counters = ["gpu_launches_captured", "gpu_driver_errors", "gpu_times_lost"];
    report.assert_health(&counters.map(|counter| (counter, 1)));
}

/// Of the scenario `every_alarm` in `supervision.c`.
fn check_supervision(log: &Path) {
    Report::read(&[log]).assert_health(&[("incidents_not_kept", 2), ("switched_off", 1)]);
    let (report, incidents) = (parsed("report", log), parsed("incidents", log));
    let (cycle, plan) = (&report["ranges"][0], &report["ranges"][2]);
    assert_eq!([&cycle["late"], &cycle["missing"], &cycle["periods"]["count"]], [1, 1, 1001]);
    assert_eq!([&plan["overruns"], &plan["underruns"], &plan["stalls"]], [1, 1, 1]);
    assert_eq!([&plan["budget"]["min_ns"], &plan["budget"]["max_ns"]], [2 * MS, 6 * MS]);
    let incident = &incidents["incidents"][0];
    assert_eq!([&incident["alarm"], &incident["domain"]], ["overrun", "arm"]);
    assert_eq!(incident["observed_ns"], 8 * MS);
}

#[test]
fn every_stored_log_reads_whole() {
    let logs: Vec<_> = fs::read_dir(xtask::root().join("tests/logs")).unwrap().flatten().collect();
    assert!(!logs.is_empty());
    for log in logs {
        println!("{}", log.path().display());
        match log.file_name().to_str().unwrap().split('-').next() {
            Some("gpu") => check_gpu(&Report::read(&[&log.path()])),
            Some("supervision") => check_supervision(&log.path()),
            _ => check(&Report::read(&[&log.path()])),
        }
    }
}

#[test]
fn this_version_writes_a_log_that_says_the_same() {
    let build = Build::new("stored.c").library(Library::Strict);
    check(&build.launch().arg("drive").succeed().report());
}

#[test]
fn this_version_writes_a_log_of_gpu_work_that_says_the_same() {
    check_gpu(&gpu::strict_scenario("stored.c", "drive").succeed().report());
}
