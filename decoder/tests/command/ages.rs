//! The age of timestamps, which the target has judged.

use crate::gate::checks;
use crate::logs::Writer;
use crate::supervised::{MS, found, rule};
use crate::{among, assert_says, fields, json, report, unwrapped};
use rangekeeper_core::model::{AgeLimit, Budget, Findings, stamp_clock};
use serde_json::json;

/// Two of five instances were older than 100 ms, and the oldest 880.
pub fn dated(incomplete: u64) -> Vec<u8> {
    let age = AgeLimit { max_ns: 100 * MS, clock: stamp_clock::REALTIME, unit_ns: 1000 };
    let mut log = Writer::new(1);
    log.rule(rule(1, Budget { age, ..Budget::default() }), "plan").usual(1, "plan", 5, 1);
    log.findings(1, Findings { stale: 2, oldest_ns: 880 * MS, incomplete, ..found(1) }).finish()
}

#[test]
fn stale_data_is_in_every_format() {
    let log = dated(0);
    let range = &json(&log, &[])["ranges"][0];
    assert_eq!(fields(range, ["stale", "oldest_ns", "misses"]), json!([2, 880 * MS, 0]));
    let said = [
        "Data age max_age oldest stale of",
        "plan 100 ms 880 ms 2 5",
        "max_age 100 ms by timestamps in µs on the realtime clock",
    ];
    assert_says(&unwrapped(&report(&log, &[]).out), &said);
    assert_says(&unwrapped(&report(&dated(1), &[]).out), &["880 ms ?2", "no usable timestamp"]);
    assert!(report(&log, &["-fcsv"]).out.ends_with(",100000000,2,880000000\n"));
    assert_says(
        &report(&log, &["-fhtml"]).out,
        &["had data older than its max_age of 100 ms 2 times. The oldest was 880 ms old."],
    );
    assert_eq!(crate::export::parquet(&log, &[], "stale oldest_ns").0, ["2 880000000"]);

    let export = |format| {
        let (_, folder) = among(&[("log", &log)], &["export", "log", "--to", format, "--out=it"]);
        std::fs::read(folder.path().join("it")).unwrap()
    };
    assert_says(&String::from_utf8_lossy(&export("perfetto")), &["plan stale", "plan oldest"]);
    let bag = export("mcap");
    let first = mcap::MessageStream::new(&bag).unwrap().next().unwrap().unwrap();
    let first = serde_json::from_slice(&first.data).unwrap();
    assert_eq!(
        fields(&first, ["stale", "oldest_ns", "max_age_ns"]),
        json!([2, 880 * MS, 100 * MS])
    );
}

#[test]
fn the_gate_judges_only_ages_that_were_measured_its_way() {
    let undated = Writer::new(2).usual(1, "plan", 5, 1).finish();
    for (log, limit, clock, unit, outcome) in [
        (dated(0), "880 ms", "realtime", "us", "passed"),
        (dated(0), "879 ms", "realtime", "us", "failed"),
        (dated(1), "879 ms", "realtime", "us", "failed"),
        (dated(1), "880 ms", "realtime", "us", "undecided"),
        (dated(0), "880 ms", "monotonic", "us", "undecided"),
        (dated(0), "1 ms", "realtime", "ns", "undecided"),
        ([dated(0), undated.clone()].concat(), "880 ms", "realtime", "us", "undecided"),
        (undated, "880 ms", "realtime", "us", "undecided"),
    ] {
        let toml = format!(
            "range = {{name = 'plan', max_age = '{limit}', clock = '{clock}', unit = '{unit}'}}"
        );
        assert_eq!(checks(&log, &toml, &[]), [format!("plan max_age {outcome}")], "{toml}");
    }
}
