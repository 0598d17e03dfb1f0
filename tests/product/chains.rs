//! A chain across three processes, against the program's own measure.

use rangekeeper_tests::{LOG, parsed, scenario, sorted};
use serde_json::json;

const CONFIGURATION: &str = "
    [[chain]]
    name = 'camera to brake'
    stages = ['capture frame #', 'detect #', 'actuate']
    max = '1 ms'

    [[range]]
    name = 'use'
    max_age = '1 ms'
    clock = 'monotonic'
    unit = 'ns'";

/// @relation(DATA-35, scope=function)
#[test]
fn the_latency_of_a_growing_queue_is_the_programs_own_and_its_data_is_stale() {
    let outcome = scenario("chain.c", "stack").configured(CONFIGURATION).succeed();
    let report = parsed("report", outcome.path(LOG));
    let chain = &report["chains"][0];
    assert_eq!(json!([chain["count"], chain["dropped"], chain["misses"]]), json!([59, 1, 59]));
    let [least, most] = ["least", "most"].map(|key| sorted(outcome.printed_all(key)));
    for (field, rank) in [("p50_ns", 29), ("max_ns", 58)] {
        let within = least[rank] / 100 * 98..most[rank] / 100 * 102;
        assert!(within.contains(&chain[field].as_u64().unwrap()), "{field} {within:?}: {chain}");
    }
    let used = report["ranges"].as_array().unwrap().iter().find(|it| it["name"] == "use").unwrap();
    assert_eq!(used["stale"], 59);
}
