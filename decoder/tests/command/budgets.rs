//! What a report says of budgets, periods and the configuration.

use crate::logs::{self, Writer, row, timing};
use crate::supervised::{MS, at, found, max, rule};
use crate::{assert_says, column, fields, findings, json, report, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::status;
use rangekeeper_core::model::{
    Budget, Configuration, Findings, Rule, Settings, Timeouts, Values, row_kind, scope,
};
use serde_json::json;

fn plan(run: u64, budget: Budget, findings: Findings) -> Writer {
    let mut log = Writer::new(run);
    log.rule(rule(1, budget), "plan").range(1, "plan").samples(1, &[MS, 50 * MS, 90 * MS]);
    log.findings(1, findings);
    log
}

fn periodic(incomplete: u64) -> Vec<u8> {
    let (min_ns, period_ns, tolerance_ns) = (2 * MS, 100 * MS, 5 * MS);
    let budget = Budget { min_ns, period_ns, tolerance_ns, tolerated: 1, of_last: 4, ..max(60) };
    let all = Findings {
        overruns: 1,
        underruns: 1,
        breaches: 1,
        stalls: 3,
        late: 4,
        missing: 5,
        incomplete,
        ..found(1)
    };
    let periods = Record::LifetimePeriods(1, timing(&[90 * MS, 100 * MS, 110 * MS]));
    plan(1, budget, all).record(periods).finish()
}

#[test]
fn a_row_has_its_budget_misses_headroom_and_periods() {
    let report = json(&periodic(0), &[]);
    let range = &report["ranges"][0];
    let budget = json!({
        "max_ns": 60 * MS, "min_ns": 2 * MS, "period_ns": 100 * MS, "tolerance_ns": 5 * MS,
        "tolerated_misses": 1, "of_last": 4, "min_period_ns": null, "min_value": null, "max_value": null, "max_age_ns": null,
    });
    assert_eq!(fields(range, ["budget", "misses", "headroom_ns"]), json!([budget, 2, -30_000_000]));
    assert_eq!(fields(range, ["breaches", "stalls", "late", "missing"]), json!([1, 3, 4, 5]));
    let periods = fields(&range["periods"], ["count", "mean_ns", "min_ns", "max_ns", "jitter_ns"]);
    assert_eq!(periods, json!([3, 100e6, 90 * MS, 110 * MS, 10e6]));
    assert_eq!(findings(&report), json!({}));

    let cells = ",60000000,2000000,100000000,5000000,1,4,false,3,2,1,1,1,3,4,5,0,-30000000,\
        3,100000000.0,90000000,110000000,10000000.0,,,,3,0,,0,\n";
    let csv = crate::report(&periodic(0), &["-fcsv"]).out;
    assert!(csv.ends_with(cells), "{csv}");
}

#[test]
fn the_table_has_budgets_only_if_there_are_any() {
    let expected = "\
Budget   min    max  headroom  misses  of  tolerate  breaches  stalls
─────────────────────────────────────────────────────────────────────
plan    2 ms  60 ms  -30.0 ms       2   3    1 of 4         1       3

Period  period    mean  shortest  longest   jitter  late  missing
─────────────────────────────────────────────────────────────────
plan    100 ms  100 ms   90.0 ms   110 ms  10.0 ms     4        5
";
    let out = report(&periodic(0), &[]).out;
    assert!(out.contains(expected), "{out}");
    let plain = report(&logs::robot(), &[]).out;
    assert!(!["Budget", "Period", "Configuration", "Open"].iter().any(|it| plain.contains(it)));
}

#[test]
fn what_tallies_left_unknown_is_marked_and_misses_are_not() {
    let out = unwrapped(&report(&periodic(1), &[]).out);
    assert_says(&out, &["-30.0 ms 2 3 1 of 4 ?1 3", "?10.0 ms ?4 ?5", "? A burst, a switch"]);
    assert_says(&report(&periodic(1), &["-fcsv"]).err, &["\"plan\": A burst, a switch"]);
}

#[test]
fn runs_with_different_budgets_are_each_judged_by_their_own() {
    let strict = plan(1, max(40), Findings { overruns: 2, ..found(1) }).finish();
    let (lax, without) = (plan(2, max(100), found(1)).finish(), logs::single(3, "plan", 500 * MS));
    let names = ["count", "supervised_count", "misses", "headroom_ns", "budgets_differ"];
    let all = [&strict[..], &lax, &without].concat();
    let range = &json(&all, &[])["ranges"][0];
    assert_eq!(fields(range, names), json!([7, 6, 2, -50_000_000, true]));
    assert_eq!(range["budget"], json!(null));
    let out = unwrapped(&report(&all, &[]).out);
    assert!(out.contains("plan mixed -50.0 ms 2 6") && out.contains("in 1 of 3 runs"), "{out}");

    let range = &json(&[lax, without].concat(), &[])["ranges"][0];
    assert_eq!(fields(range, names), json!([4, 3, 0, 10 * MS, false]));
}

#[test]
fn a_lost_frame_hides_no_miss_and_a_lost_rule_is_not_guessed() {
    let mut log = Writer::new(1);
    log.range(1, "plan").samples(1, &[MS]);
    log.record(Record::WindowFindings(1, Findings { overruns: 1, ..found(1) }));
    let log = log.record(Record::LifetimeFindings(1, Findings { overruns: 9, ..found(1) })).kill();
    let range = &json(&log.repeat(2), &[])["ranges"][0];
    assert_eq!(fields(range, ["misses", "budget", "headroom_ns"]), json!([9, null, null]));
}

#[test]
fn a_range_that_hangs_the_first_time_has_a_row_and_no_headroom_left() {
    let mut log = Writer::new(1);
    log.rule(rule(1, max(60)), "plan").range(1, "plan");
    log.findings(1, Findings { stalls: 1, ..found(1) }).open(&[(1, at(7, 0, 1000))], 0);
    let range = &json(&log.kill(), &[])["ranges"][0];
    assert_eq!(fields(range, ["count", "stalls", "headroom_ns"]), json!([0, 1, -940_000_000]));
}

#[test]
fn gpu_work_and_marks_have_budgets_and_triggers_have_a_list() {
    let (mut log, once) = (Writer::new(1), Values { count: 1, ..Values::EMPTY });
    log.rule(Rule { scope: scope::GPU, ..rule(1, max(2)) }, "scale");
    log.work(row(1, row_kind::KERNEL), "_Z5scalePfi", 1, &[3 * MS]);
    log.findings(1, Findings { overruns: 1, ..found(1) });
    log.rule(rule(2, Budget { period_ns: MS, ..max(0) }), "beat")
        .findings(2, Findings { late: 6, ..found(2) });
    log.describe(row(2, row_kind::MARK), "beat").record(Record::LifetimeValues(2, once));
    log.describe(row(3, row_kind::TRIGGER), "brake").record(Record::LifetimeValues(3, once));
    let log = log.finish();
    let all = json(&log, &[]);
    assert_eq!(fields(&all["gpu"][0], ["misses", "headroom_ns"]), json!([1, -1_000_000]));
    assert_eq!(column(&all["marks"], "late"), json!([6]));
    let trigger = fields(&all["triggers"][0], ["kind", "name", "count"]);
    assert_eq!(trigger, json!(["trigger", "brake", 1]));
    assert!(report(&log, &[]).out.contains("Trigger  count"));
}

#[test]
fn a_budget_that_matched_nothing_gets_the_nearest_name() {
    let mut log = plan(1, max(60), found(1));
    log.range(2, "track").work(row(3, row_kind::KERNEL), "_ZN2nn4gemmIfEEvPT_", 1, &[]);
    log.rule(rule(2, max(1)), "Trakc")
        .rule(Rule { scope: scope::GPU, ..rule(3, max(1)) }, "nn::gemm");
    log.rule(Rule { scope: scope::DOMAIN, domain: 1, ..rule(4, max(1)) }, "track");
    log.text(space::DOMAIN, 1, "vision").rule(Rule { is_pattern: true, ..rule(5, max(1)) }, "pl*");
    let log = log.rule(rule(6, Budget { is_ignored: true, ..max(0) }), "noise").finish();
    let err = report(&log, &["-fjson"]).err;
    let expected = [
        "\"Trakc\" matched nothing in this log. The nearest name seen is \"track\".",
        "\"nn::gemm\" matched nothing in this log. The nearest name seen is \"gemm\".",
        "seen is \"track\" in the default domain.",
        "It matches \"plan\", but that has another budget",
    ];
    assert_eq!(err.lines().count(), expected.len(), "{err}");
    let out = unwrapped(&report(&log, &[]).out);
    assert!(expected.iter().all(|it| err.contains(it) && out.contains(it)), "{err}{out}");
}

#[test]
fn a_budget_that_another_process_used_is_no_slip() {
    let other = Writer::new(2).rule(rule(1, max(60)), "plan").usual(1, "sense", 1, 1).finish();
    let log = [plan(1, max(60), found(1)).finish(), other].concat();
    assert_eq!(json(&log, &[])["unmatched"], json!([]));
    assert_eq!(column(&json(&log, &["--split"])["unmatched"], "run"), json!(["0000000000000002"]));
}

#[test]
fn a_periodic_budget_that_one_run_of_a_program_never_used_names_that_run() {
    let runs = [(1, "/car", true), (2, "/car", false), (3, "/camera", false)];
    let log =
        runs.map(|(run, program, is_alive)| crate::gate::with_planner(run, program, 11, is_alive));
    let outcome = report(&log.concat(), &["-fjson"]);
    assert_eq!(column(&outcome.json()["unmatched"], "absent_runs"), json!([["0000000000000002"]]));
    assert!(outcome.err.contains("matched nothing in run 0000000000000002"), "{}", outcome.err);
}

#[test]
fn a_run_has_the_latest_timeouts_and_the_reasons_that_a_clock_gives() {
    let timeouts = |startup_ns| Timeouts { startup_ns, poll_gap_ns: 100 * MS, hold_ns: 3000 * MS };
    let degraded = status::CLOCK_STEPPED
        | status::CLOCK_STOPPED
        | status::UNMATCHED_POP
        | status::HARVEST_LATE;
    let mut log = plan(1, max(60), found(1));
    log.record(Record::Timeouts(timeouts(MS)))
        .next_window()
        .record(Record::Timeouts(timeouts(7 * MS)));
    log.record(Record::State(State { degraded, ..State::default() }));
    let log =
        logs::reversed(&log.record(Record::Health(Counter { number: 35, value: 2 })).finish());
    let all = json(&log, &[]);
    let run = &all["runs"][0];
    let expected = json!({ "startup_ns": 7 * MS, "poll_gap_ns": 100 * MS, "hold_ns": 3000 * MS });
    assert_eq!((&run["timeouts"], findings(&all)), (&expected, json!({ "clock_steps": 2 })));
    let reasons = ["clock_stepped", "clock_stopped", "unmatched_pop", "harvest_late"];
    assert_eq!(run["degraded"], json!(reasons));
    assert_says(&report(&log, &[]).out, &["by calls: 1 budget\n  startup 7 ms, hold 3 s\n"]);
}

#[test]
fn a_run_has_its_configuration_and_every_reason_for_which_it_was_degraded() {
    let settings = Settings { window_ns: 250 * MS, one_in: 10, ..Settings::default() };
    let state = |degraded| Record::State(State { degraded, ..State::default() });
    let mut log = plan(1, max(60), found(1));
    log.record(Record::Configuration(Configuration { checksum: 0xabc, kernels: 1, settings }));
    log.text(space::STRING, 1, "a*,b").record(state(status::COLLECTOR_LATE)).next_window();
    let log = log.record(state(status::RANGE_EVICTED | 1 << 20)).finish();
    let run = &json(&log, &[])["runs"][0];
    assert_eq!(run["degraded"], json!(["collector_late", "range_evicted", "reason_20"]));
    let configuration = &run["configuration"];
    assert_eq!(fields(configuration, ["checksum", "window_ns"]), json!(["00000abc", 250 * MS]));
    assert_eq!(fields(&configuration["kernels"], ["names", "one_in"]), json!([["a*", "b"], 10]));
    assert_eq!(fields(&configuration["rules"][0], ["name", "domain"]), json!(["plan", null]));
    let out = unwrapped(&report(&log, &[]).out);
    assert!(out.contains("Configuration 00000abc: 1 budget window 250 ms"), "{out}");
    assert!(out.contains("degraded") && out.contains("an open range was evicted"), "{out}");
}
