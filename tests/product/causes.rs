//! The causes of planted faults, as the library reads them from the system.

use std::collections::{BTreeMap, BTreeSet};

use rangekeeper_tests::{LOG, rangekeeper, scenario};
use serde_json::Value;

/// Each fault has a window of its own.
const WINDOW: &str = "window = '200 ms'\n";
const BUDGET: &str = "[[range]]\nname = 'cycle'\nmax = '25 ms'";
/// A fault in which other programs took the processor for longer has two causes.
const DISTURBED_NS: u64 = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Right,
    NotKnown,
    NoIncident,
    Wrong,
}

/// Each fault's cause and verdict, and whether it was disturbed.
fn planted(seed: u32, count: u32, has_budget: bool) -> Vec<(String, Verdict, bool)> {
    let configuration = format!("{WINDOW}{}", if has_budget { BUDGET } else { "" });
    let launch = scenario("planted.c", "faults").args([seed, count].map(|it| it.to_string()));
    let outcome = launch.configured(&configuration).succeed();
    let all =
        rangekeeper(&["incidents", "-fjson", "-n9999"]).arg(outcome.path(LOG)).succeed().stdout;
    let all: Value = serde_json::from_str(&all).unwrap();
    let judge = |line: &str| {
        let ["fault", cycle, cause, stage, unplanted] = Vec::from_iter(line.split(' '))[..] else {
            panic!("{line}")
        };
        let is_it =
            |it: &&Value| it["name"] == "cycle" && it["payload"].as_u64() == cycle.parse().ok();
        let found = Vec::from_iter(all["incidents"].as_array().unwrap().iter().filter(is_it));
        let stage = if cause == "preempted" { Value::Null } else { stage.into() };
        let verdict = match found[..] {
            [] => Verdict::NoIncident,
            [it] if it["cause"].is_null() => Verdict::NotKnown,
            [it] if it["cause"] == cause && it["culprit"]["name"] == stage => Verdict::Right,
            _ => Verdict::Wrong,
        };
        if verdict != Verdict::Right {
            let fields = [
                "alarm",
                "cause",
                "observed_ns",
                "running_ns",
                "blocked_ns",
                "preempted_ns",
                "uncertain_ns",
            ];
            println!(
                "{line}: {:?}",
                Vec::from_iter(found.iter().map(|it| fields.map(|field| it[field].to_string())))
            );
        }
        (cause.to_owned(), verdict, unplanted.parse::<u64>().unwrap() > DISTURBED_NS)
    };
    outcome.stdout.lines().map(judge).collect()
}

/// Other tests disturb it, so it goes on until each cause has been found.
#[test]
fn each_planted_cause_is_found_with_its_stage() {
    let mut found = BTreeSet::new();
    for seed in 0..30 {
        let right = planted(seed, 5, seed % 2 == 0).into_iter().filter(|it| it.1 == Verdict::Right);
        found.extend(right.map(|it| it.0));
        if found.len() == 4 {
            return;
        }
    }
    panic!("only {found:?}");
}

#[test]
#[ignore = "a benchmark of a minute, for a quiet machine"]
fn the_score_on_two_hundred_planted_faults() {
    let mut scores = BTreeMap::<_, u32>::new();
    for has_budget in [true, false] {
        for (cause, verdict, is_disturbed) in planted(has_budget.into(), 100, has_budget) {
            *scores.entry((verdict, cause, has_budget, is_disturbed)).or_default() += 1;
        }
    }
    println!("verdict, cause, with a budget, disturbed: count");
    scores.iter().for_each(|(case, count)| println!("{case:?}: {count}"));
    let right: u32 =
        scores.iter().filter(|(case, _)| case.0 == Verdict::Right).map(|it| it.1).sum();
    assert!(right >= 190, "{right} of 200");
}

#[test]
fn the_readings_take_no_descriptor_from_the_host_and_hold_none_of_its_own() {
    assert!(scenario("planted.c", "descriptors").succeed().report().count(":reopen") > 0);
}

/// What the log has of the instance before the miss, and whether it has readings.
fn before_a_miss(arguments: [&str; 2]) -> (Vec<[u64; 2]>, bool) {
    use rangekeeper_core::frame::{envelope, read, records::Record};
    let outcome = rangekeeper_tests::scenario("earlier.c", "a_miss").args(arguments).succeed();
    let log = std::fs::read(outcome.path(rangekeeper_tests::LOG)).unwrap();
    let records = log.chunks(1024).filter_map(envelope::open).flat_map(read::records).flatten();
    let (mut earlier, mut has_readings) = (Vec::new(), false);
    for record in records {
        match record {
            Record::Earlier(it) if it.incident != 0 => {
                earlier.push([it.ago_ns, it.duration_ns].map(|it| it / 1_000_000))
            }
            Record::Reading(1.., _) => has_readings = true,
            _ => {}
        }
    }
    earlier.dedup();
    (earlier, has_readings)
}

#[test]
fn an_overrun_comes_with_readings_and_the_last_instance_of_its_row_and_thread() {
    assert_eq!(before_a_miss(["7", "20"]), (vec![[8 + 1 + 6, 8]], true));
}

#[test]
fn a_first_overrun_has_no_earlier_instance() {
    assert_eq!(before_a_miss(["0", "20"]), (vec![], true));
}

#[test]
fn an_underrun_has_no_time_to_explain() {
    assert_eq!(before_a_miss(["7", "1"]), (vec![], false));
}
