//! A budget that is set late opens a second row for a name, and every command shows the two as one.

use crate::export::parquet;
use crate::gate::checks;
use crate::logs::{Writer, row};
use crate::supervised::{MS, at, found, incident, incidents, max, rule};
use crate::{assert_says, column, fields, json, report, unwrapped};
use rangekeeper_core::model::{Budget, Findings, Rule, alarm, row_kind};
use serde_json::json;

/// `plan` runs three times without a budget, and in the same window twice with one.
fn budgeted_late() -> Writer {
    let mut log = Writer::new(1);
    log.range(1, "plan").samples(1, &[50 * MS; 3]).rule(rule(1, max(10)), "plan");
    log.range(2, "plan")
        .samples(2, &[MS, 12 * MS])
        .findings(2, Findings { overruns: 1, ..found(1) });
    log
}

#[test]
fn only_what_ran_under_the_budget_is_supervised() {
    let log = budgeted_late().finish();
    let ranges = &json(&log, &[])["ranges"];
    assert_eq!(column(ranges, "count"), json!([5]));
    let names = ["supervised_count", "misses", "headroom_ns", "budgets_differ"];
    assert_eq!(fields(&ranges[0], names), json!([2, 1, -2_000_000, false]));
    assert_eq!(parquet(&log, &[], "name count misses").0, ["\"plan\" 5 1"]);
}

#[test]
fn a_gate_judges_the_earlier_instances_too() {
    let toml = "range = {name = 'plan', max = '20 ms'}";
    assert_eq!(checks(&budgeted_late().finish(), toml, &[]), ["plan max failed"]);
}

#[test]
fn a_budget_that_was_replaced_before_anything_ran_is_not_shown() {
    let mut log = budgeted_late();
    log.rule(Rule { is_pattern: true, ..rule(2, max(99)) }, "p*")
        .range(3, "plan")
        .findings(3, found(2));
    assert_eq!(json(&log.kill(), &[])["ranges"][0]["budget"]["max_ns"], 10 * MS);
    let out = unwrapped(&report(&log.samples(3, &[MS]).finish(), &[]).out);
    assert_says(&out, &["plan mixed -2.00 ms 1 3"]);
}

#[test]
fn a_name_that_came_twice_or_has_its_own_budget_does_not_fold() {
    let mut log = Writer::new(1);
    for id in 1..=30 {
        log.usual(id, &format!("zone {id}"), 1, 1);
    }
    log.rule(rule(1, max(10)), "zone 7").usual(31, "zone 7", 1, 1).findings(31, found(1));
    let depth = Budget { max_value: Some(1.0), ..Budget::default() };
    log.rule(rule(2, depth), "depth 70");
    for id in 51..=80 {
        log.describe(row(id, row_kind::COUNTER), format!("depth {id}")).values(id, &[0]);
    }
    let all = json(&log.findings(70, Findings { value_rule: 2, ..found(0) }).finish(), &[]);
    let figures = ["name", "count", "supervised_count"].map(|field| column(&all["ranges"], field));
    assert_eq!(json!(figures), json!([["zone #", "zone 7"], [29, 2], [0, 1]]));
    assert_eq!(column(&all["counters"], "name"), json!(["depth #", "depth 70"]));
}

#[test]
fn an_incident_counts_the_spans_of_both_rows_as_one_stage() {
    let mut log = Writer::new(1);
    log.usual(1, "cycle", 9, 2).usual(2, "step", 2, 3).usual(3, "step", 7, 3);
    let steps = [(2, at(7, 100, 3)), (2, at(7, 103, 3)), (3, at(7, 106, 3)), (3, at(7, 109, 3))];
    let log = log.incident(incident(1, alarm::OVERRUN, at(7, 100, 13)), &steps).finish();
    assert_says(&unwrapped(&incidents(&log, &[]).out), &["step ×4", "It ran 4 times"]);
}
