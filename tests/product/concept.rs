//! The times of cert/concept.md, held against a simulation of its item on the strict library.

use rangekeeper_tests::strict_scenario;

/// A simulated round takes no time.
const BY_ALARM_MS: i64 = 5;
const BY_WATCHDOG_MS: i64 = 25 + 2 * 17;

/// @relation(DET-1, DET-2, DET-3, DET-8, DET-11, DET-22, DET-23, FM-13, FM-14, FM-17, FM-18, scope=function)
#[test]
fn each_fault_of_a_simulated_item_leads_to_the_safe_state_in_time_and_nothing_else_does() {
    let outcome = strict_scenario("concept.c", "every_fault_at_every_phase").succeed();
    let either = ["alarm", "watchdog"];
    // In the order of the program's faults.
    let ways: [&[&str]; 8] = [
        &["none"],
        &["alarm"],
        &["alarm"],
        &["alarm"],
        &["watchdog"],
        &either,
        &["watchdog"],
        &["watchdog"],
    ];
    let runs = Vec::from_iter(outcome.stdout.lines().map(|it| Vec::from_iter(it.split(' '))));
    assert_eq!(runs.len(), 5 * ways.len());
    for run in runs {
        let (fault, way, ms): (usize, _, i64) =
            (run[0].parse().unwrap(), run[1], run[2].parse().unwrap());
        assert!(ways[fault].contains(&way), "{run:?}");
        match way {
            "alarm" => assert!((1..=BY_ALARM_MS).contains(&ms), "{run:?}"),
            "watchdog" => assert!((1..=BY_WATCHDOG_MS).contains(&ms), "{run:?}"),
            _ => {}
        }
    }
}
