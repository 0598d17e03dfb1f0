//! Each usual form of call has a short way, in any build: it takes fewer instructions than the general one. The tests of
//! the bounds hold the shipped library to absolute counts.
#![cfg(target_arch = "x86_64")]

use rangekeeper_tests::strict_scenario;

#[test]
fn a_known_name_takes_the_short_way_in_each_form_of_call() {
    let outcome = strict_scenario("short_ways.c", "known_names").succeed();
    for (call, percent, other) in [
        ("narrow", 60, "general"),
        ("wide", 70, "general"),
        ("text", 60, "general"),
        ("string", 60, "general"),
        ("text-with-number", 65, "general"),
        ("string-with-number", 65, "general"),
        ("narrow-in-turn", 100, "narrow"),
        ("other-in-turn", 100, "narrow"),
        ("wide-in-turn", 100, "wide"),
        ("string", 97, "string-with-number"),
        ("reused", 75, "reused-general"),
        ("pop-of-null", 120, "pop"),
        ("sample", 90, "sample-general"),
    ] {
        assert!(
            100 * outcome.printed(call) <= percent * outcome.printed(other),
            "{call}:\n{}",
            outcome.stdout
        );
    }
}
