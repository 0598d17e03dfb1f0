//! Twenty million ranges from four threads stay exact, whenever the collector runs.

use rangekeeper_tests::{Build, Library, Report};

const RANGES: u64 = 20_000_000;

fn strict() -> Build {
    Build::new("burst.c").library(Library::Strict).args(["-DSTRICT"])
}

fn assert_exact(build: &Build, scenario: &str) -> Report {
    // Each thread's 5,000 sweeps from 100 + t to 1,099 + t, with steps 567 and 789 of one sweep
    // replaced by its shortest and its longest range.
    let sweeps = |t: u64| 5000 * (100 + t..1100 + t).sum::<u64>();
    let total = (0..4).map(|t| sweeps(t) - (667 + t) - (889 + t) + (10 + t) + (900_000 + t)).sum();

    let report = build.launch().arg(scenario).succeed().report();
    let burst = report.range(":burst");
    assert_eq!(burst.exact(), [RANGES, total, 10, 900_003]);
    assert_eq!((burst.self_ns, burst.worst().duration_ns), (total, 900_003));
    assert_eq!(burst.percentile_samples + report.health["samples_tallied"], RANGES);
    report.assert_clean();
    report
}

#[test]
fn a_burst_is_exact_under_the_self_starters_collector() {
    assert_exact(&Build::new("burst.c"), "self_started");
}

#[test]
fn a_burst_is_exact_under_a_periodic_collector() {
    assert_exact(&strict(), "periodic");
}

/// @relation(DATA-2, scope=function)
#[test]
fn a_burst_is_exact_under_a_spinning_collector() {
    assert_exact(&strict(), "spinning");
}

/// @relation(DATA-2, FM-12, scope=function)
#[test]
fn a_burst_is_exact_when_the_collector_is_stopped_until_the_end() {
    let report = assert_exact(&strict(), "stopped");
    assert!(report.health["samples_tallied"] >= RANGES - 4 * 4095, "{:?}", report.health);
}

/// @relation(DET-14, DET-20, scope=function)
#[test]
fn no_number_of_changes_brings_back_a_cached_row_without_its_budget() {
    let outcome = strict().launch().arg("changes_until_the_number_comes_round").succeed();
    assert_eq!(outcome.report().range(":plan").misses, Some(1));
}
