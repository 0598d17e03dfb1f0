//! The strict library on a simulation of an x86-64 processor with an old or a faulty counter.

#![cfg(target_arch = "x86_64")]

use rangekeeper_tests::{Launch, strict_scenario};

fn scenario(name: &str) -> Launch {
    strict_scenario("processor.c", name)
}

/// @relation(DATA-7, scope=function)
#[test]
fn the_counter_is_the_default_clock_only_if_it_is_known_to_be_invariant() {
    let is_default = |answers| {
        let report = scenario("the_default_clock").args(answers).succeed().report();
        report.run().clock.as_deref() != Some("monotonic")
    };
    assert_eq!([["4", "1"], ["8", "0"], ["8", "1"]].map(is_default), [false, false, true]);
}

/// @relation(DATA-10, scope=function)
#[test]
fn an_end_that_reads_the_counter_before_the_start_reads_it_again_behind_a_fence() {
    let report = scenario("an_end_that_reads_the_counter_too_early").succeed().report();
    assert!(report.range(":handed over").total_ns > 1_900_000);
    report.assert_clean();
}

/// @relation(DATA-7, DET-23, scope=function)
#[test]
fn a_counter_that_jumps_while_its_rate_is_measured_is_counted_and_spoils_no_later_duration() {
    for jump in ["back", "200"] {
        let outcome =
            scenario("a_counter_that_jumps_while_its_rate_is_measured").arg(jump).succeed();
        let report = outcome.report();
        let (after, most) = (report.range(":after").total_ns, outcome.printed("after"));
        assert!((19_000_000..most + most / 20).contains(&after), "{after} of {most}");
        report.assert_health(&[("clock_steps", 1)]);
    }
}
