//! Limits on the values of counters and marks.

use crate::export::parquet;
use crate::gate::{checks, gate};
use crate::logs::{self, Writer, row};
use crate::supervised::{MS, at, found, incident, incidents, incidents_json, max, rule};
use crate::{among, assert_says, column, feed, fields, json, rangekeeper, report, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Budget, Findings, Instance, Value, alarm, row_kind};
use serde_json::json;

fn counter(windows: &[&[i64]]) -> Writer {
    let mut log = Writer::new(1);
    log.describe(row(1, row_kind::COUNTER), "depth").values(1, windows[0]);
    windows[1..].iter().for_each(|values| _ = log.next_window().values(1, values));
    log
}

/// `depth` has a period, and may be from -1 to 8 in all but one of four samples. It was not, in three.
pub fn supervised(breaches: u64) -> Vec<u8> {
    let (min_value, max_value) = (Some(-1.0), Some(8.0));
    let limits = Budget { min_value, max_value, tolerated: 1, of_last: 4, ..Budget::default() };
    let mut log = counter(&[&[-2, 0, 0, 0, 9, 0, 0, 0, 0, 12]]);
    log.rule(rule(1, Budget { period_ns: 100 * MS, ..Budget::default() }), "depth");
    let all = Findings { value_rule: 2, overruns: 2, underruns: 1, breaches, ..found(1) };
    log.rule(rule(2, limits), "depth").findings(1, all).usual(2, "consume", 9, 1);
    let sample = |at_ms, value| Instance { payload: Value::Signed(value), ..at(7, at_ms, 0) };
    let of =
        |number, kind, sample| Incident { rule: 2, limit_ns: 0, ..incident(number, kind, sample) };
    log.incident(of(1, alarm::ABOVE, sample(900, 12)), &[(2, at(8, 750, 140))]);
    log.incident(of(2, alarm::BELOW, sample(300, -2)), &[]).finish()
}

fn of_depth(limits: &str) -> String {
    format!("[[value]]\nname = 'depth'\n{limits}")
}

#[test]
fn a_counter_has_one_budget_from_its_two_rules_in_every_format() {
    let log = supervised(1);
    let all = json(&log, &[]);
    let depth = &all["counters"][0];
    let limits = fields(&depth["budget"], ["period_ns", "min_value", "max_value", "of_last"]);
    assert_eq!(limits, json!([100 * MS, -1.0, 8.0, 4]));
    assert_eq!(fields(depth, ["misses", "judged_count", "breaches"]), json!([3, 10, 1]));
    assert_eq!(all["unmatched"], json!([]));
    let table = "\
Value budget  min  max  below  above  misses  of  tolerate  breaches
────────────────────────────────────────────────────────────────────
depth          -1    8      1      2       3  10    1 of 4         1
";
    assert_says(&report(&log, &[]).out, &[table, "values of \"depth\": max 8, min -1"]);
    assert_says(&report(&log, &["-fcsv"]).out, &[",,-1.0,8.0,10,0,,0,\n"]);
    assert_says(&report(&log, &["-fhtml"]).out, &["missed its budget of -1…8 in 3 of 10 values"]);
    let columns = "count total_ns misses min_value mean_value max_value last_value";
    assert_eq!(parquet(&log, &["--name=depth"], columns).0, ["10 null 3 -2E0 1.9 12.0 12.0"]);
    let tails =
        [r#""min_value":-1.0,"max_value":8.0"#, r#""value_rule":2,"early":0,"overdue_ns":0"#];
    assert_says(&feed(&mut rangekeeper(&["dump"]), &log).out, &tails);
}

#[test]
fn an_incident_has_the_value_its_limit_and_what_was_slow_before_it() {
    let out = unwrapped(&incidents(&supervised(1), &[]).out);
    let headings = [
        "1. Below: \"depth\" was -2, under its minimum of -1",
        "2. Above: \"depth\" was 12, over its maximum of 8",
    ];
    assert_says(&out, &[&headings[..], &["Likely culprit: \"consume\", on thread 8"]].concat());
    let above = &incidents_json(&supervised(1), &["--alarm=above"])["incidents"][0];
    assert_eq!(fields(above, ["alarm", "payload", "limit_value"]), json!(["above", 12, 8.0]));
}

#[test]
fn mcap_and_perfetto_have_the_limits_the_misses_and_the_incidents() {
    let exported = |format| {
        let arguments = ["export", "log", "--name=depth", "--out=out", "--to", format];
        std::fs::read(among(&[("log", &supervised(1))], &arguments).1.path().join("out")).unwrap()
    };
    let bag = exported("mcap");
    let messages = mcap::MessageStream::new(&bag).unwrap();
    let messages: Vec<serde_json::Value> =
        messages.map(|it| serde_json::from_slice(&it.unwrap().data).unwrap()).collect();
    assert_eq!(fields(&messages[0], ["budget_min", "budget_max", "misses"]), json!([-1.0, 8.0, 3]));
    assert_eq!(fields(&messages[1], ["alarm", "value", "limit_value"]), json!(["above", 12, 8.0]));
    let names = ["(counter) budget max", "(counter) misses", "Above: ", "limit_value"];
    assert_says(&String::from_utf8_lossy(&exported("perfetto")), &names);
}

#[test]
fn limits_that_were_not_recorded_are_held_against_the_extremes() {
    let log = counter(&[&[0, 5], &[-3, 7]]).finish();
    for (limit, expected) in [
        ("max = 7", "depth max passed"),
        ("max = 6.999", "depth max failed"),
        ("min = -3", "depth min passed"),
        ("min = 0", "depth min failed"),
    ] {
        assert_eq!(checks(&log, &of_depth(limit), &[]), [expected]);
    }
    let out = unwrapped(&gate(&log, &of_depth("max = 6.999"), &[]).out);
    assert_says(&out, &["max 6.999 7 FAILED", "1 to 3 of 4 were above 6.999. The greatest was 7."]);
}

#[test]
fn a_streak_of_values_is_decided_by_the_target_or_else_by_the_windows() {
    let toml = of_depth("min = -1\nmax = 8\ntolerate = '1 of 4'");
    for (log, outcome) in [
        (supervised(0), "passed"),
        (supervised(1), "failed"),
        (counter(&[&[9], &[0, 0, 0], &[9]]).finish(), "passed"),
        (counter(&[&[9], &[0, 0], &[-9]]).finish(), "failed"),
        (counter(&[&[9, 0, 0, 0, 9]]).finish(), "undecided"),
    ] {
        assert_eq!(checks(&log, &toml, &[]), [format!("depth tolerate {outcome}")]);
    }
}

#[test]
fn times_and_values_find_their_entries_apart_and_ignoring_competes_in_both() {
    let log = counter(&[&[9]]).finish();
    let both = "range = {name = 'depth', min_period = '1 s'}\nvalue = {name = 'd*', max = 1}";
    assert_eq!(checks(&log, both, &[]), ["depth max failed", "depth min_period passed"]);
    let left_out = "value = {name = 'd*', max = 1}\nignore = {name = 'depth'}";
    assert_eq!(checks(&log, left_out, &[]), ["d* missing failed"]);
    let kept = "value = {name = 'depth', max = 1}\nignore = {name = 'd*'}";
    assert_eq!(checks(&log, kept, &[]), ["depth max failed"]);
}

#[test]
fn a_limit_on_values_that_meets_no_value_is_missing() {
    for (name, cause) in
        [("plan", "\"plan\" is a range"), ("brake", "no instance of it had a value")]
    {
        let outcome = gate(&logs::robot(), &format!("value = {{name = '{name}', max = 1}}"), &[]);
        assert_eq!(outcome.status, Some(1));
        assert_says(&outcome.out, &[cause]);
    }
}

#[test]
fn a_limit_on_the_duration_of_a_counter_is_said_to_judge_nothing() {
    for (budget, rule_of_row) in
        [(max(10), 0), (max(10), 1), (Budget { period_ns: MS, ..max(10) }, 1)]
    {
        let log = counter(&[&[1]])
            .rule(rule(1, budget), "depth")
            .findings(1, found(rule_of_row))
            .finish();
        let out = unwrapped(&report(&log, &[]).out);
        assert_says(&out, &["judges nothing: \"depth\" is a counter", "[[value]]", "`period`"]);
        assert!(
            !out.contains("misses") && out.contains("Period") == (budget.period_ns > 0),
            "{out}"
        );
    }
}

#[test]
fn a_counter_with_findings_and_no_sample_has_a_row() {
    let mut log = Writer::new(1);
    log.describe(row(1, row_kind::COUNTER), "depth")
        .findings(1, Findings { missing: 1, ..found(1) });
    assert_eq!(column(&json(&log.finish(), &[])["counters"], "missing"), json!([1]));
}
