//! From a configuration in TOML, through a real program, to the stage that is to blame.

use std::path::Path;

use rangekeeper_tests::{
    Build, LOG, Launch, Library, Outcome, parsed, rangekeeper, scenario, starting,
};
use serde_json::{Value, json};

/// What `report` or `incidents` prints, with its lines joined.
fn table(command: &str, log: &Path) -> String {
    let out = rangekeeper(&[command]).arg(log).succeed().stdout;
    out.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn range<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["ranges"].as_array().unwrap().iter().find(|range| range["name"] == name).unwrap()
}

#[test]
fn the_demo_misses_its_budget_twice_and_names_the_planted_stage() {
    let [examples, programs] = ["examples", "tests/programs"].map(|it| xtask::root().join(it));
    let build = Build::new(examples.join("pipeline.cpp")).args(["-include"]);
    let program = build.args([programs.join("planner_time.h")]).output();
    let run = rangekeeper(&["run", "--out", LOG, "--config"]).arg(examples.join("pipeline.toml"));
    let outcome = run.arg("--").args(starting(program)).succeed();
    assert!(outcome.stdout.contains("headroom"), "{outcome:#?}");

    let log = outcome.path(LOG);
    let report = parsed("report", &log);
    assert_eq!(["cycle", "predict"].map(|name| &range(&report, name)["misses"]), [2, 0]);
    assert_eq!(report["unmatched"], json!([]));
    let worst = &parsed("incidents", &log)["incidents"][0];
    assert_eq!(json!([worst["name"], worst["culprit"]["name"]]), json!(["cycle", "replan route"]));
    assert!(table("incidents", &log).contains("Likely culprit: \"replan route\" in \"search\""));
}

/// Kills the program once `command` shows the hang.
fn hung_and_killed(launch: Launch, command: &str, shows_it: impl Fn(&Value) -> bool) -> Outcome {
    let log = launch.path(LOG);
    let running = launch.spawn();
    running.wait_for_report(|_| shows_it(&parsed(command, &log)));
    running.kill()
}

#[track_caller]
fn assert_shows_where(log: &Path) {
    let report = parsed("report", log);
    let open = report["open"].as_array().unwrap().iter().map(|it| json!([it["name"], it["depth"]]));
    assert_eq!(open.collect::<Value>(), json!([["cycle", 0], ["plan", 1], ["lock map", 2]]));
    let ending = json!([range(&report, "cycle")["count"], report["runs"][0]["end"]]);
    assert_eq!(ending, json!([5, null]));
    let out = table("report", log);
    assert!(out.split_once("Open when the log ended").unwrap().1.contains("lock map"), "{out}");
}

#[test]
fn a_hung_and_killed_program_shows_where_without_a_budget() {
    let is_hung = |report: &Value| report["open"][2]["age_ns"].as_u64() > Some(0);
    let outcome = hung_and_killed(scenario("hang.c", "deadlock"), "report", is_hung);
    assert_shows_where(&outcome.path(LOG));
    let out = table("incidents", &outcome.path(LOG));
    assert!(out.contains("no budget") && out.contains("lock map"), "{out}");
}

#[test]
fn a_hung_and_killed_program_with_a_budget_has_a_stall_that_names_the_place() {
    let budget = "[[range]]\nname = 'cycle'\nmax = '50 ms'";
    let launch = scenario("hang.c", "deadlock").configured(budget);
    let has_spans = |all: &Value| all["incidents"][0]["spans_lost"] == 0;
    let outcome = hung_and_killed(launch, "incidents", has_spans);
    let log = outcome.path(LOG);
    assert_shows_where(&log);
    assert_eq!(range(&parsed("report", &log), "cycle")["stalls"], 1);
    let out = table("incidents", &log);
    assert!(out.starts_with("1. Stall: \"cycle\""), "{out}");
    let culprit = "culprit: \"lock map\" in \"plan\". It was still open when the log";
    assert!(out.contains(culprit), "{out}");
}

#[test]
fn a_strict_program_links_the_stored_configuration_as_an_array() {
    let stored = xtask::root().join("tests/configurations/version-1.rkc");
    let header = xtask::work_dir("test-programs").unwrap().join("stored_budgets.h");
    rangekeeper(&["compile", "--c-array=budgets", "--out"]).arg(&header).arg(stored).succeed();
    let define = format!("-DBUDGETS=\"{}\"", header.display());
    let build = Build::new("linked_budgets.c").library(Library::Strict).args([define]);
    let outcome = build.launch().arg("plan").succeed();
    outcome.report().assert_ranges(&[(":plan", 3)]);
    let report = parsed("report", outcome.path(LOG));
    let plan = range(&report, "plan");
    let figures = json!([plan["misses"], plan["breaches"], plan["headroom_ns"]]);
    assert_eq!(figures, json!([1, 0, -1_000_000]));
    assert_eq!(report["runs"][0]["configuration"]["rules"].as_array().unwrap().len(), 6);
}
