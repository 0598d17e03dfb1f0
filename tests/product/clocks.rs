//! Clocks, and the accuracy of times and percentiles.

use rangekeeper_tests::{
    Outcome, Report, Running, for_both_libraries, on_both_libraries, scenario, sorted,
};

const PROGRAM: &str = "clocks.c";
const CLOCK: &str = "RANGEKEEPER_CLOCK";

#[track_caller]
fn assert_between(reported: f64, [low, high]: [u64; 2], error: f64) {
    let bounds = low as f64 * (1.0 - error)..=high as f64 * (1.0 + error);
    assert!(bounds.contains(&reported), "{reported} is not within {error} of {low}..={high}");
}

/// A range is no shorter than the program measured inside it, and no longer than around it.
fn assert_agrees_with_the_monotonic_clock(outcome: &Outcome) -> Report {
    let report = outcome.report();
    let sleep = report.range(":sleep");
    let own = ["inside", "outside"].map(|key| outcome.printed_all(key));
    let each = |statistic: fn(&Vec<u64>) -> u64| own.each_ref().map(statistic);
    assert_eq!(sleep.count, own[0].len() as u64);
    assert_between(sleep.total_ns as f64, each(|times| times.iter().sum()), 0.005);
    assert_between(sleep.min_ns as f64, each(|times| *times.iter().min().unwrap()), 0.005);
    assert_between(sleep.max_ns as f64, each(|times| *times.iter().max().unwrap()), 0.005);
    report
}

/// @relation(DATA-7, scope=function)
#[test]
fn times_over_several_windows_agree_with_the_monotonic_clock() {
    let running = for_both_libraries(PROGRAM, "milliseconds").map(|it| it.arg("300").spawn());
    for outcome in running.map(Running::wait) {
        assert!(outcome.status.success(), "{outcome:#?}");
        assert_agrees_with_the_monotonic_clock(&outcome);
    }
}

#[test]
fn the_cycle_counters_rate_is_right_in_a_process_that_lives_for_milliseconds() {
    let outcome = scenario(PROGRAM, "milliseconds").arg("1").env(CLOCK, "cycle-counter").succeed();
    let report = assert_agrees_with_the_monotonic_clock(&outcome);
    assert_eq!(report.run().clock.as_deref(), Some("cycle_counter"));
}

#[test]
fn the_monotonic_clock_can_be_chosen_by_the_environment() {
    let outcome = scenario(PROGRAM, "milliseconds").arg("10").env(CLOCK, "monotonic").succeed();
    let report = assert_agrees_with_the_monotonic_clock(&outcome);
    assert_eq!(report.run().clock.as_deref(), Some("monotonic"));
    assert_eq!(report.run().ticks_per_second, Some(1_000_000_000));
}

#[test]
fn the_worst_instance_is_dated_by_the_systems_clocks() {
    const MILLISECOND: u64 = 1_000_000;
    let outcome = scenario(PROGRAM, "milliseconds").arg("10").succeed();
    let report = outcome.report();
    let worst = report.range(":sleep").worst();
    for (key, time) in [("monotonic", worst.monotonic_ns), ("wall", worst.wall_ns.unwrap())] {
        let [begin, end] = outcome.printed_all(key)[..] else { panic!("{outcome:?}") };
        let span = begin - MILLISECOND..end + MILLISECOND;
        assert!(span.contains(&time), "{key} time {time} is outside {span:?}");
    }
}

/// @relation(DATA-4, scope=function)
#[test]
fn percentiles_lie_within_the_stated_error_of_the_sorted_samples() {
    let outcome = scenario(PROGRAM, "distributions").succeed();
    let report = outcome.report();
    for name in ["nanoseconds", "long-tail", "two-peaks", "hour"] {
        println!("{name}");
        let samples = sorted(outcome.printed_all(name));
        let range = report.range(&format!(":{name}"));
        assert_eq!(range.exact(), [1000, samples.iter().sum(), samples[0], samples[999]]);
        assert_eq!(range.percentile_samples, 1000);
        // Every definition of a percentile lies between these two neighbours.
        for (reported, rank) in [(range.p50_ns, 500), (range.p90_ns, 900), (range.p99_ns, 990)] {
            assert_between(reported.unwrap(), [samples[rank - 1], samples[rank]], 0.032);
        }
    }
}

/// @relation(DATA-6, scope=function)
#[test]
fn the_applications_ticks_are_converted_at_its_rate() {
    on_both_libraries(PROGRAM, "slow_clock", |report| {
        assert_eq!(report.range(":work").exact(), [2, 2_000_031_250, 31_250, 2_000_000_000]);
        assert_eq!(report.run().clock.as_deref(), Some("application"));
        assert_eq!(report.run().ticks_per_second, Some(32_000));
    });
}

/// @relation(DATA-10, FM-14, scope=function)
#[test]
fn time_that_runs_backwards_is_counted_and_gives_no_huge_sample() {
    on_both_libraries(PROGRAM, "backwards", |report| {
        assert_eq!(report.range(":push").exact(), [2, 500, 0, 500]);
        assert_eq!(report.range(":start").exact(), [1, 0, 0, 0]);
        report.assert_health(&[("clock_backwards", 2)]);
    });
}

#[test]
fn the_monotonic_clock_can_be_chosen_by_a_call() {
    let report = scenario(PROGRAM, "chosen_by_call").succeed().report();
    assert_eq!(report.run().clock.as_deref(), Some("monotonic"));
}

/// @relation(DATA-8, scope=function)
#[test]
fn the_clock_cannot_change_after_the_first_range() {
    on_both_libraries(PROGRAM, "chosen_too_late", |report| {
        assert!(matches!(report.run().clock.as_deref(), Some("cycle_counter" | "monotonic")));
    });
}

#[test]
fn a_refused_clock_leaves_the_choice_open() {
    assert_eq!(scenario(PROGRAM, "bad_clocks").succeed().report().range(":work").total_ns, 123);
}
